// Which worker stopped the job. docs/hangs.md has the evidence in plain words.
#pragma once

#include <optional>
#include <vector>

#include "logs/worker_table.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// A piece of evidence that points at some workers.
struct Lead {
  /// The strongest first.
  enum class Kind {
    named,   ///< By the coordinator: for heartbeats, for an incarnation, or as absent from a named barrier.
    faulty,  ///< By a known fault, a crash, or the status of a process that was killed.
    alone,   ///< At the Shutdown barrier.
    raised,  ///< By a traceback that ends its log.
    ended,   ///< By a status that no victim ends with.
    absent,  ///< It has no log, and the others waited.
    quiet,   ///< It alone did not wait or stop.
    straggling,  ///< Most of the others reached the Shutdown barrier.
  };
  Kind kind;
  std::vector<LoggedWorker> workers;  ///< One with no log has no entries.
  bool identifies;                    ///< False if a victim could look the same.
  std::string_view sign = {};         ///< What the others saw of it.
  Saying witness = {};
};

/// None if nothing tells one worker from the rest. `has_all` is false if some logs were not read.
std::optional<Lead> find_culprit(const WorkerTable& table, bool has_all);

/// Its own fault: a known one before a crash, and a crash before an exception.
Saying fault_of(const LoggedWorker& worker, bool even_if_doubtful = false);
/// Whether it waits for another, or has stopped with the job.
bool is_held_up(const LoggedWorker& worker);

}  // namespace detail
TPUTOPO_END_NAMESPACE
