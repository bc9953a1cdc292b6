// The options that describe a job, all but its hosts.
#pragma once

#include "options/command.hpp"
#include "tputopo/toolkit.hpp"

namespace tputopo::cli {

/// The one of that name in the toolkit's table.
Option job_option(std::string_view name);

/// Whether a command takes the options that belong to particular hosts.
enum class Placed { no, too };

/// The slice's options are among them.
Options job_options(Placed placed);

/// What those of the options that were given say.
JobSpec job_from(const Arguments& arguments, const Slice& slice);

}  // namespace tputopo::cli
