// What workers have logged.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "check/diagnostic.hpp"
#include "logs/log_time.hpp"
#include "logs/messages.hpp"
#include "logs/worker_names.hpp"
#include "tputopo/core/position.hpp"
#include "tputopo/slice/devices.hpp"
#include "tputopo/slice/slice.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

struct LoggedMessage {
  enum class Standing {
    holds,
    /// A fault that may be only how a victim ends: it reports a timeout or a lost peer, or comes after a
    /// wait.
    doubtful,
    passed,  ///< The worker went on after it.
  };
  const LogMessage* message;
  Position where;
  std::optional<LogTime> time = {};
  Standing standing = Standing::holds;
  /// Only for a message with a detail: the text just before the fragment, and that from the fragment on, with
  /// the next lines less their prefixes.
  std::string before = {};
  std::string after = {};
};

/// What `tputopo exec` says when a worker's job has not ended well.
struct JobEnd {
  Position where;
  std::optional<Slice> slice;
  int slices;
  std::string host;
  std::string list_digest;
};

/// The last run of one worker, or of one of its processes or containers, in one file.
struct WorkerLog {
  std::optional<WorkerName> name;  ///< None for the lines that nothing names.
  Position first;
  int process = 0;  ///< On its host, if `exec` gave it a prefix.
  /// One of each kind, in the order of their lines.
  std::vector<LoggedMessage> messages = {};
  std::optional<int> status = {};  ///< Of the first of its processes to fail.
  Position status_at = {};
  std::optional<JobEnd> end = {};
  /// False if only the launcher of all workers has spoken of it.
  bool has_own_lines = false;
  bool is_rerun = false;    ///< A run that failed comes before it.
  std::size_t opening = 0;  ///< The shape of its first ordinary line, which another run starts with too.
  std::optional<LogTime> began = {};
  std::optional<LogTime> ended = {};
};

struct ListedDevice {
  Device device;
  int slice = 0;
  Position where;
  bool is_numbered = true;  ///< Pathways gives ids that say nothing of the place.
};

/// What jax.devices() printed.
struct Listing {
  StatementId id = npos;
  StatementId first_beside = npos;  ///< The statements from this one on stand in the same text.
  std::vector<ListedDevice>
      devices;                  ///< In order of slice. One may stand many times: every worker prints it.
  bool elided = false;          ///< It has a "..." in it.
  std::optional<Position> cpu;  ///< Where a CPU device stands.
};

/// All that one file has of logs.
struct LogFacts {
  std::vector<WorkerLog> workers;  ///< In the order of their names.
  std::vector<Listing> listings;
};

inline bool names_several_slices(const std::vector<WorkerLog>& logs) {
  const auto first = std::find_if(logs.begin(), logs.end(), [](const WorkerLog& log) { return log.name; });
  return first != logs.end() && first->name->slice != logs.back().name->slice;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
