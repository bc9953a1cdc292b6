// From the diagnostics of a file to its report.
#pragma once

#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "run/inputs.hpp"
#include "tputopo/toolkit/edits.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// The path, place and code of the findings that files have of their own.
using OwnFindings = std::set<std::tuple<std::string, int, int, std::string_view>>;

/// Fails on a code that does not exist.
void require_codes(const std::vector<std::string>& codes);

/// Adds a note to a file that has no result, to say why. False if it was only found, and has nothing to
/// report.
bool explain_result(InputFile& file, const CheckOptions& options);

/// Sorts the diagnostics, drops repeats and those that `ignore` or a comment names, and adds excerpts if the
/// file has a text. A fault in a sourced file is left to that file's report, if `reported` has it.
FileReport report_of(InputFile& file, const std::vector<std::string>& ignore, const OwnFindings& reported,
                     std::vector<Chore>* unmade_edits = nullptr);

}  // namespace detail
TPUTOPO_END_NAMESPACE
