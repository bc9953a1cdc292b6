// From expected values to edits and patches.
#pragma once

#include <string>
#include <string_view>

#include "tputopo/version.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// A unified diff. It has no `diff --git` line, so git takes its path from the current folder.
std::string patch_of(std::string_view path, std::string_view before, std::string_view after);

}  // namespace detail
TPUTOPO_END_NAMESPACE
