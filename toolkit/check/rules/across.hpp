// The rules across files. Only a name joins two of them: the nearest that has it, or else any.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "check/checked_file.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// Gives facts the values that they refer to by name. It comes before each file's own rules.
void link_names(const CheckedFiles& files);

using FolderRule = void(const CheckedFiles& files);

FolderRule check_demands, check_quotas;

/// These come after each file's own rules.
inline constexpr FolderRule* folder_rules[] = {check_demands, check_quotas};

/// The keys under which a name of some kind is found from a file, nearest first: its own, its folder's, and
/// the whole check's.
std::vector<std::string> keys_of_name(const CheckedFile& file, int kind, std::string_view name);

}  // namespace detail
TPUTOPO_END_NAMESPACE
