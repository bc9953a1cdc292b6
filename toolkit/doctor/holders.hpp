// The processes that have what a job needs, in words.
#pragma once

#include <set>
#include <string>

#include "check/rules/context.hpp"
#include "tputopo/toolkit/doctor.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// What runs on one host.
struct Holdings {
  explicit Holdings(const HostSnapshot& host);

  std::optional<HostProcess> job;  ///< As HostSnapshot::job().
  std::set<int> pids;              ///< Of all that have a chip or the lock.
  std::vector<std::string> nodes;
  bool has_lock = false;
  bool is_known = true;  ///< False if a holder could be out of sight.
  /// One of them that is stopped, or whose main thread has ended.
  std::optional<HostProcess> frozen;

  /// It has a job that has opened no chip yet.
  [[nodiscard]] bool only_waits() const { return job && pids.empty(); }
  /// "python3 (pid 4711) holds /dev/vfio/0 and 3 more"
  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::string how_to_stop() const;
};

/// "python3 (pid 4711)"
std::string process_name(const HostProcess& holder);
/// "has run train.py for 2 h"; empty if neither is known.
std::string history_text(const HostProcess& holder);

/// That a new job cannot start, or that the one here only waits.
void report_holdings(const Holdings& own, Position where, Findings& findings);

}  // namespace detail
TPUTOPO_END_NAMESPACE
