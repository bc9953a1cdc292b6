// Who has what open, as /proc shows it.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "tputopo/core/concat.hpp"
#include "tputopo/toolkit/doctor.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// One pass over the descriptors of every process. It reads links, and follows none.
class ProcessTable {
 public:
  /// `root` has no slash at its end. It keeps only the links that are among `wanted`.
  ProcessTable(std::string root, const std::set<std::string, std::less<>>& wanted);

  /// Unknown if nobody was found and some process was out of sight.
  [[nodiscard]] Holders holders_of(const Words& paths) const;
  /// Who has a POSIX lock on a file, which `path` names without the root.
  [[nodiscard]] Holders lockers_of(const std::string& path) const;
  [[nodiscard]] HostProcess holder(int pid) const;
  /// What it was started with, as NAME=VALUE with a NUL after each; none if this user may not read that.
  [[nodiscard]] std::optional<std::string> environment_of(int pid) const;

 private:
  void read_descriptors(int pid, const std::set<std::string, std::less<>>& wanted);

  std::string root_;
  std::map<std::string, std::set<int>, std::less<>> pids_;  ///< By what they have open.
  std::set<int> unread_;
  bool sees_all_pids_ = false;
};

/// Each is named as a descriptor's link names it.
struct TcpSockets {
  std::multimap<int, std::string> listening;  ///< By their own ports.
  std::multimap<int, std::string> connected;  ///< By the ports of their peers.
};
/// None if /proc does not list sockets.
std::optional<TcpSockets> tcp_sockets(const std::string& root);

}  // namespace detail
TPUTOPO_END_NAMESPACE
