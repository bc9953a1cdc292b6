// The options that describe a job, all but its hosts.
#pragma once

#include "options/command.hpp"
#include "tputopo/toolkit.hpp"

namespace tputopo::cli {

Option set_option();
/// The slice's options are among them.
Options job_options();

/// The variables of --set.
ExtraVariables variables_from(const Arguments& arguments);

JobSpec job_from(const Arguments& arguments, const Slice& slice);

/// A comma list of whole numbers.
std::vector<int> numbers_from(const Arguments& arguments, std::string_view option);

}  // namespace tputopo::cli
