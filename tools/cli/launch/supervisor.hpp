// Running several processes as one command.
#pragma once

#include <vector>

#include "io/words.hpp"
#include "tputopo/env/environment.hpp"

namespace tputopo::cli {

struct Launch {
  int local_rank;
  Environment environment;
};

struct Supervision {
  bool independent = false;  ///< The others outlive a failure.
  bool prefix_output = false;
  int grace_seconds = 0;  ///< Between TERM and KILL.
};

/// Runs `program` once for each launch, and returns when it and all that it started have ended: 0, or the
/// status of the first to fail.
int supervise(const Words& program, const std::vector<Launch>& launches, const Supervision& supervision);

}  // namespace tputopo::cli
