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

/// What a Python interpreter runs. Every later word may be a secret, and so may the text after -c.
std::string script_in(std::string_view command_line) {
  Fields words{command_line, '\0'};
  const std::string_view program = words.next();
  if (!starts_with(program.substr(program.rfind('/') + 1), "python") || contains(program, ' ')) return {};
  while (!words.done()) {
    const std::string_view word = words.next();
    if (!starts_with(word, "-")) return printable(word.substr(word.rfind('/') + 1).substr(0, 48));
    const std::size_t option = word.find_first_of("cmWX");
    if (word == "-" || starts_with(word, "--") || (option != npos && word[option] == 'c')) return {};
    if (option == npos) continue;
    const std::string_view value = option + 1 < word.size() ? word.substr(option + 1) : words.next();
    if (word[option] == 'm') return printable(value.substr(0, 48));
  }
  return {};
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
  std::string folder = process + "/fd/";
  std::optional<std::vector<std::string>> descriptors = names_in(folder);
  // Once the main thread has ended, only the other threads list the files.
  if (!descriptors || descriptors->empty()) {
    for (const std::string& task : names_in(process + "/task").value_or(std::vector<std::string>{})) {
      const std::string of_task = concat({process, "/task/", task, "/fd/"});
      std::optional<std::vector<std::string>> own = names_in(of_task);
      if (!own || own->empty()) continue;
      folder = of_task;
      descriptors = std::move(own);
      break;
    }
  }
  if (!descriptors) {
    if (is_folder(process)) unread_.insert(pid);  // Else it has just ended.
    return;
  }
  for (const std::string& descriptor : *descriptors) {
    errno = 0;
    const std::string link = link_target(folder + descriptor);
    if (link.empty() && errno != ENOENT) unread_.insert(pid);
    std::string_view path = link;
    if (starts_with(path, root_ + "/") && wanted.count(path) == 0) path.remove_prefix(root_.size());
    if (starts_with(path, "/dev/")) strip_suffix(path, " (deleted)");
    if (wanted.count(path) != 0) pids_[std::string{path}].insert(pid);
  }
}

HostProcess ProcessTable::holder(int pid) const {
  const std::string folder = concat({root_, "/proc/", pid});
  HostProcess process{pid, printable(read_value(folder + "/comm")),
                      script_in(read_start(folder + "/cmdline"))};
  // The name, in brackets, may have blanks. The fields after it start with the third.
  const std::string stat = read_value(folder + "/stat");
  const Words fields = columns_of(std::string_view{stat}.substr(stat.rfind(')') + 1));
  constexpr std::size_t start_time = 22 - 3;
  if (fields.size() <= start_time) return process;
  process.state = printable(fields[0].substr(0, 1));
  if (read_natural(fields[1]) != not_a_number) process.parent = read_natural(fields[1]);
  const long long uptime = std::strtoll(read_value(root_ + "/proc/uptime").c_str(), nullptr, 10);
  const long long started =
      std::strtoll(std::string{fields[start_time]}.c_str(), nullptr, 10) / ::sysconf(_SC_CLK_TCK);
  if (uptime > 0 && started >= 0 && started <= uptime)
    process.age_seconds = static_cast<int>(std::min<long long>(uptime - started, huge_number));
  return process;
}

std::optional<std::string> ProcessTable::environment_of(int pid) const {
  Result<std::string> bytes = guarded([&] { return read_bytes(concat({root_, "/proc/", pid, "/environ"})); });
  return bytes && !bytes->empty() ? std::optional{*std::move(bytes)} : std::nullopt;
}

Holders ProcessTable::holders_of(const Words& paths) const {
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

std::optional<TcpSockets> tcp_sockets(const std::string& root) {
  std::optional<TcpSockets> sockets;
  for (const char* name : {"/proc/net/tcp", "/proc/net/tcp6"}) {
    const Result<std::string> table = guarded([&] { return read_bytes(root + name); });
    if (!table) continue;
    if (!sockets) sockets.emplace();
    for (Fields lines{*table, '\n'}; !lines.done();) {
      const Words columns = columns_of(lines.next());
      if (columns.size() < 4 || !is_one_of(columns[3], "0A,01")) continue;
      const bool is_listening = columns[3] == "0A";
      const std::string_view address = columns[is_listening ? 1 : 2];
      (is_listening ? sockets->listening : sockets->connected)
          .emplace(static_cast<int>(hex_at(address.substr(address.find(':') + 1))),
                   concat({"socket:[", columns.size() > 9 ? columns[9] : "", "]"}));
    }
  }
  return sockets;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
