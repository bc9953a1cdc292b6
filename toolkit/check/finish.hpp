// What happens to a file's findings after the rules have run.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "check/uses.hpp"
#include "tputopo/toolkit/checks.hpp"

namespace tputopo::detail {

/// Makes a warning of each error that `certain`, the report with no default trusted, does not have.
void soften_errors_of_defaults(Findings& findings, const Report& certain);

/// Sorts the findings, drops repeats and those that `ignore` or a comment in `text` names, and adds excerpts.
FileReport finish_report(const Findings& findings, std::string_view text, const Uses& uses,
                         const std::vector<std::string>& ignore);

/// A function that is called twice states its slice twice.
std::vector<SliceStatement> distinct_in_order(std::vector<SliceStatement> slices);

}  // namespace tputopo::detail
