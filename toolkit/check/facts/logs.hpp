// What workers have logged.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "check/facts/log_messages.hpp"
#include "syntax/worker_names.hpp"
#include "tputopo/core/position.hpp"
#include "tputopo/slice/slice.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

struct LoggedMessage {
  const LogMessage* message;
  Position where;
  std::string time = {};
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

/// One worker's lines in one file.
struct WorkerLog {
  std::optional<WorkerName> name;  ///< None for the lines that nothing names.
  Position first;
  /// The first of each kind, in the order of their lines.
  std::vector<LoggedMessage> messages = {};
  std::optional<int> status = {};  ///< Of the first of its processes to fail.
  Position status_at = {};
  std::vector<JobEnd> ends = {};
  /// False if only the launcher of all workers has spoken of it.
  bool has_own_lines = false;

  static auto values() { return std::tuple{}; }
};

/// `logs` are those of one file, in the order of their names.
inline bool names_several_slices(const std::vector<WorkerLog>& logs) {
  const auto first = std::find_if(logs.begin(), logs.end(), [](const WorkerLog& log) { return log.name; });
  return first != logs.end() && first->name->slice != logs.back().name->slice;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
