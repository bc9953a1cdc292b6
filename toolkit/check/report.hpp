// From the diagnostics of a file to its report.
#pragma once

#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "check/checked_file.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// The path, place and code of the findings that files have of their own.
using OwnFindings = std::set<std::tuple<std::string, int, int, std::string_view>>;

/// Sorts the diagnostics, drops repeats and those that `ignore` or a comment names, and adds excerpts. A
/// fault in a sourced file is left to that file's report, if `reported` has it. If only some lines of a large
/// log were kept, `real_lines` has the number in the file of each.
FileReport report_of(CheckedFile& file, const std::vector<std::string>& ignore, const OwnFindings& reported,
                     const std::vector<int>& real_lines);

}  // namespace detail
TPUTOPO_END_NAMESPACE
