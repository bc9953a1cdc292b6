// The options that put a job on hosts, and say which of its processes is meant. The rules are the toolkit's.
#pragma once

#include "options/command.hpp"
#include "tputopo/toolkit.hpp"

namespace tputopo::cli {

Options hosts_options();
Option worker_map_option();

/// Those, and the options that choose a process.
Options placement_options();

/// `runs_here` is for a job that this machine is about to start.
Placement placement_from(const Arguments& arguments, bool runs_here = false);

/// `remedy` is one more way out, for the message if no process is chosen.
ChosenProcess process_from(const Arguments& arguments, const Placement& job, bool needs_rank,
                           std::string_view remedy = {});

void tell_notes(const Plan& plan);

}  // namespace tputopo::cli
