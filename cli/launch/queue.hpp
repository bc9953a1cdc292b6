// Running many jobs on a few slots.
#pragma once

#include <string>
#include <vector>

#include "launch/supervisor.hpp"

namespace tputopo::cli {

struct QueuedJob {
  int index;  ///< Among the jobs of all hosts.
  int line;
  std::string argument;
  std::string prefix;  ///< For each line of its output; empty leaves the output alone.
};

/// Runs `program` once for each job, with its argument last, in the environment of the first slot that is
/// free. It returns 0, or the status of the first job in the list that failed.
int run_queue(const Words& program, std::vector<Launch> slots, const std::vector<QueuedJob>& jobs,
              Supervision supervision);

}  // namespace tputopo::cli
