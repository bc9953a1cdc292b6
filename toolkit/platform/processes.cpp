#include "platform/processes.hpp"

#include <sys/stat.h>

#include <cerrno>
#include <cstdlib>

#include "platform/files.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

Words columns_of(std::string_view line) {
  Words columns;
  for (Fields fields{line, ' '}; !fields.done();) {
    if (const std::string_view field = fields.next(); !field.empty()) columns.push_back(field);
  }
  return columns;
}

unsigned long hex_at(std::string_view text) { return std::strtoul(std::string{text}.c_str(), nullptr, 16); }

/// Whether "08:01:5678" of /proc/locks is on that device, which Linux packs as in makedev(3).
bool is_on_device(std::string_view file, unsigned long long device) {
  return hex_at(file) == (device >> 8U & 0xfffU) &&
         hex_at(file.substr(file.find(':') + 1)) == ((device & 0xffU) | (device >> 12U & 0xfff00U));
}

}  // namespace

ProcessTable::ProcessTable(std::string root, const std::set<std::string, std::less<>>& wanted)
    : root_(std::move(root)) {
  const std::optional<std::vector<std::string>> names = names_in(root_ + "/proc");
  if (!names) return;
  for (const std::string& name : *names) {
    if (const int pid = read_natural(name); pid != not_a_number) read_descriptors(pid, wanted);
  }
  // A container sees only its own processes, and with hidepid a user sees neither init nor any other's.
  constexpr std::string_view first_namespace = "pid:[4026531836]";
  const std::string own = link_target(root_ + "/proc/self/ns/pid");
  sees_all_pids_ = own.empty() || (own == first_namespace && is_folder(root_ + "/proc/1"));
}

void ProcessTable::read_descriptors(int pid, const std::set<std::string, std::less<>>& wanted) {
  const std::string process = concat({root_, "/proc/", pid});
  const std::optional<std::vector<std::string>> descriptors = names_in(process + "/fd");
  if (!descriptors) {
    if (is_folder(process)) unread_.insert(pid);  // Else it has just ended.
    return;
  }
  for (const std::string& descriptor : *descriptors) {
    errno = 0;
    const std::string link = link_target(concat({process, "/fd/", descriptor}));
    if (link.empty() && errno != ENOENT) unread_.insert(pid);
    std::string_view path = link;
    if (starts_with(path, root_ + "/") && wanted.count(path) == 0) path.remove_prefix(root_.size());
    if (starts_with(path, "/dev/")) strip_suffix(path, " (deleted)");
    if (wanted.count(path) != 0) pids_[std::string{path}].insert(pid);
  }
}

HostProcess ProcessTable::holder(int pid) const {
  return {pid, printable(read_value(concat({root_, "/proc/", pid, "/comm"})))};
}

Holders ProcessTable::holders_of(std::initializer_list<std::string_view> paths) const {
  std::set<int> pids;
  for (const std::string_view path : paths) {
    if (const auto found = pids_.find(path); found != pids_.end())
      pids.insert(found->second.begin(), found->second.end());
  }
  if (pids.empty() && !(sees_all_pids_ && unread_.empty())) return std::nullopt;
  std::vector<HostProcess> holders;
  holders.reserve(pids.size());
  for (const int pid : pids) holders.push_back(holder(pid));
  return holders;
}

Holders ProcessTable::lockers_of(const std::string& path) const {
  struct stat status {};
  if (::stat((root_ + path).c_str(), &status) != 0)
    return errno == ENOENT ? Holders{std::vector<HostProcess>{}} : std::nullopt;
  const Result<std::string> locks = guarded([&] { return read_bytes(root_ + "/proc/locks"); });
  // gVisor has no such file, and the holder keeps the lock file open.
  if (!locks) return holders_of({path});
  const auto open = pids_.find(path);
  std::vector<HostProcess> holders;
  for (Fields lines{*locks, '\n'}; !lines.done();) {
    const Words columns = columns_of(lines.next());  // 1: POSIX ADVISORY WRITE 1234 08:01:5678 0 EOF
    if (columns.size() < 6 || !ends_with(columns[5], ":" + std::to_string(status.st_ino))) continue;
    const int pid = read_natural(columns[4]);
    // On overlayfs and btrfs, stat gives another device than the lock has.
    const bool may_be_open = unread_.count(pid) != 0 || (open != pids_.end() && open->second.count(pid) != 0);
    if (pid != not_a_number && (may_be_open || is_on_device(columns[5], status.st_dev)))
      holders.push_back(holder(pid));
  }
  return holders.empty() && !sees_all_pids_ ? std::nullopt : Holders{holders};
}

std::optional<std::multimap<int, std::string>> listening_sockets(const std::string& root) {
  constexpr std::string_view listening = "0A";
  std::optional<std::multimap<int, std::string>> sockets;
  for (const char* name : {"/proc/net/tcp", "/proc/net/tcp6"}) {
    const Result<std::string> table = guarded([&] { return read_bytes(root + name); });
    if (!table) continue;
    if (!sockets) sockets.emplace();
    for (Fields lines{*table, '\n'}; !lines.done();) {
      const Words columns = columns_of(lines.next());
      if (columns.size() < 4 || columns[3] != listening) continue;
      sockets->emplace(static_cast<int>(hex_at(columns[1].substr(columns[1].find(':') + 1))),
                       columns.size() > 9 ? columns[9] : "");
    }
  }
  return sockets;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
