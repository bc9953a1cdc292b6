// The options that describe a job, and the plan that they give.
#pragma once

#include <string>
#include <vector>

#include "options/command.hpp"
#include "tputopo/env.hpp"

namespace tputopo::cli {

Option set_option();
/// Everything about a job but its hosts, the slice's options included.
Options job_options();
/// Its hosts, and which of its processes is meant.
Options placement_options();

/// The variables of --set, validated.
std::vector<Variable> variables_from(const Arguments& arguments);

/// --num-slices, validated; 1 if it is absent.
int num_slices_from(const Arguments& arguments);

/// The hosts of --hosts, --hosts-file or --host-pattern; none if no such option was given.
std::vector<std::string> hosts_from(const Arguments& arguments, const Slice& slice);

Plan plan_from(const Arguments& arguments, const Slice& slice, const std::vector<std::string>& hosts);

/// The host that --worker and --slice-id pick, as its process of local rank 0.
Process host_from(const Arguments& arguments, const Plan& plan, const std::vector<std::string>& hosts);

void tell_notes(const Plan& plan);

}  // namespace tputopo::cli
