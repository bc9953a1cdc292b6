// The options of `env` and `exec` that put a job on hosts, and say which of its processes is meant.
#pragma once

#include <optional>

#include "options/command.hpp"
#include "tputopo/toolkit.hpp"

namespace tputopo::cli {

Options placement_options();
Options subslice_options();

struct PlacedJob {
  JobSpec spec;
  Plan plan;
  std::optional<Detection> detection;  ///< Set if SLICE was `auto`.
};

PlacedJob placed_job_from(const Arguments& arguments);

/// The host that --worker and --slice-id pick, as its process of local rank 0.
Process host_from(const Arguments& arguments, const PlacedJob& job);

/// --local-rank, or the one that the platform gave this container.
std::optional<int> local_rank_from(const Arguments& arguments, const PlacedJob& job);

void tell_notes(const Plan& plan);

}  // namespace tputopo::cli
