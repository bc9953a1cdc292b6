// Running several processes as one command.
#pragma once

#include <optional>
#include <vector>

#include <functional>
#include "io/words.hpp"
#include "tputopo/env/environment.hpp"

namespace tputopo::cli {

struct Launch {
  int local_rank;
  Environment environment;
  std::string title;   ///< What messages call it.
  std::string prefix;  ///< For each line of its output; empty leaves the output alone.
  /// Runs in place of the program, and gives the status. Its output is relayed by whole lines if
  /// `has_own_prefixes`.
  std::function<int()> body = {};
  bool has_own_prefixes = false;
};

struct Supervision {
  bool independent = false;  ///< The others outlive a failure.
  /// Between TERM and KILL. If it is not given, a signal from outside is waited for without limit.
  std::optional<int> grace_seconds;
  std::function<void(int signal)> before_stopping = {};
  std::function<int(int status)> at_end = {};  ///< It gives the final status.

  /// After a failure, or for what is left behind.
  [[nodiscard]] int grace() const { return grace_seconds.value_or(5); }
};

/// Standard error may be a pipe that nobody reads, and a launcher must not block on that.
void tell_if_possible(std::string_view kind, detail::Pieces message);

/// Runs `program` once for each launch, and returns when it and all that it started have ended: 0, or the
/// status of the first to fail.
int supervise(const Words& program, const std::vector<Launch>& launches, const Supervision& supervision);

}  // namespace tputopo::cli
