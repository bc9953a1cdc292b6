// Taking the snapshot of a host. Nothing here judges, and nothing opens a path under /dev.
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>

#include "platform/files.hpp"
#include "platform/pci.hpp"
#include "platform/processes.hpp"
#include "tputopo/toolkit/doctor.hpp"
#include "tputopo/toolkit/platform.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

constexpr const char* lock_path = "/tmp/libtpu_lockfile";

enum class Wanted { any_file, device };

Access access_to(const std::string& path, Wanted expected) {
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) return errno == EACCES ? Access::denied : Access::missing;
  if (expected == Wanted::device && !S_ISCHR(status.st_mode)) return Access::missing;
  return ::access(path.c_str(), R_OK | W_OK) == 0 ? Access::usable : Access::denied;
}

/// The name of the one entry of a folder of sysfs; empty if there is none.
std::string only_name_in(const std::string& folder) {
  const std::optional<std::vector<std::string>> names = names_in(folder);
  return names && names->size() == 1 ? names->front() : "";
}

/// The variables that choose a framework's device. They are kept only if they have nothing but names of
/// those.
bool names_only_platforms(std::string_view value) {
  for (Fields names{value, ','}; !names.done();) {
    if (!is_one_of_any_case(trim(names.next()), "tpu,cpu,gpu,cuda,rocm,proxy,pathways")) return false;
  }
  return true;
}

/// A name such as RANK or TOPOLOGY is kept only where the rules take it for a TPU's.
std::map<std::string, std::string> tpu_variables(
    const std::function<std::string_view(const char* name)>& value_of, const std::optional<Slice>& slice) {
  Dump dump;
  for (const std::string_view name : checked_variables) dump.set(name, value_of(name.data()));
  Findings unused;
  const EnvironmentFacts facts = EnvironmentFacts::read(dump, slice, Parts::allowed, unused);
  std::map<std::string, std::string> kept;
  const auto keep = [&](const auto& stated) {
    if (!stated.absent() && !checked_variable(stated.name).empty())
      kept[std::string{stated.name}] = facts.find(stated.name).value.value_or("$");
  };
  for (const std::string_view name : checked_variables) {
    for (const std::string_view mark : {"TPU", "MEGASCALE", "XRT", "PJRT", "HOST_BOUNDS", "ICI"}) {
      if (contains(name, mark)) keep(facts.find(name));
    }
  }
  for (const StatedText& stated : {facts.accelerator, facts.topology, facts.wrap(), facts.twist()})
    keep(stated);
  for (const StatedNumber& stated : {facts.worker, facts.rank, facts.world_size}) keep(stated);
  if (const std::string_view agent = value_of("VBAR_CONTROL_SERVICE_URL"); !agent.empty())
    kept["VBAR_CONTROL_SERVICE_URL"] = agent;
  for (const char* name : {"JAX_PLATFORMS", "PJRT_DEVICE"}) {
    if (names_only_platforms(value_of(name))) kept[name] = value_of(name);
  }
  return kept;
}

std::string_view value_in(std::string_view environment, std::string_view name) {
  for (Fields records{environment, '\0'}; !records.done();) {
    if (std::string_view record = records.next(); strip_prefix(record, name) && strip_prefix(record, "="))
      return record;
  }
  return {};
}

class HostObserver {
 public:
  HostObserver(std::string root, HostSnapshot& host) : root_(std::move(root)), host_(host) {}

  void run() {
    host_.name = printable(read_value(root_ + "/proc/sys/kernel/hostname"));
    host_.kernel = printable(read_value(root_ + "/proc/sys/kernel/osrelease"));
    host_.variables = tpu_variables(variable, host_.given_slice);
    read_place();
    read_chips();
    read_ports();
    read_holders();
    read_limits();
    host_.lock_file = access_to_lock();
    host_.vfio_container = access_to(root_ + "/dev/vfio/vfio", wanted_node());
    const std::string_view logs = variable("TPU_LOG_DIR");
    host_.log_folder = access_to(concat({root_, logs.empty() ? "/tmp/tpu_logs" : logs}), Wanted::any_file);
  }

 private:
  /// Under fs.protected_regular, libtpu's O_CREAT fails on another user's file in /tmp, even for root.
  [[nodiscard]] Access access_to_lock() const {
    struct stat file {};
    struct stat folder {};
    const bool is_protected = ::stat((root_ + lock_path).c_str(), &file) == 0 &&
                              ::stat((root_ + "/tmp").c_str(), &folder) == 0 && file.st_uid != ::geteuid() &&
                              file.st_uid != folder.st_uid &&
                              read_natural(read_value(root_ + "/proc/sys/fs/protected_regular")) > 0;
    return is_protected ? Access::denied : access_to(root_ + lock_path, Wanted::any_file);
  }

  [[nodiscard]] Wanted wanted_node() const { return root_.empty() ? Wanted::device : Wanted::any_file; }

  void read_place() {
    const Result<Detection> found = detect();
    if (!found) {
      host_.detection_error = found.error().message();
      return;
    }
    host_.detected_slice = found->slice;
    host_.worker = found->worker;
    host_.num_slices = found->num_slices;
    if (found->num_slices) host_.slice_id = found->slice_id;
    if (host_.variables.count("TPU_WORKER_HOSTNAMES") == 0) host_.hosts = listed(found->hosts, ",");
  }

  void read_chips() {
    Words generations;
    const std::vector<PciFunction> functions = tpu_like_functions(root_ + "/sys");
    for (const PciFunction& function : functions) {
      if (function.tpu.generation.empty()) {
        host_.tpu_like.push_back(function.address);
        continue;
      }
      if (std::find(generations.begin(), generations.end(), function.tpu.generation) == generations.end())
        generations.emplace_back(function.tpu.generation);
      const std::string address = function.address.substr(0, function.address.rfind('.'));
      if (host_.chips.empty() || host_.chips.back().address != address) {
        const int numa_node = read_natural(read_value(function.folder + "/numa_node"));
        host_.chips.push_back({address, numa_node == not_a_number ? std::nullopt : std::optional{numa_node}});
      }
      host_.chips.back().functions.push_back(read_function(function));
    }
    host_.generation = listed(generations, " and ");
  }

  ChipFunction read_function(const PciFunction& pci) {
    ChipFunction function{pci.address};
    const std::string driver = link_target(pci.folder + "/driver");
    if (!driver.empty() || shows_drivers()) function.driver = printable(driver.substr(driver.rfind('/') + 1));
    if (pci.tpu.has_accel_nodes) {
      const std::string name = only_name_in(pci.folder + "/accel");
      function.node = name.empty() ? concat({"/dev/accel", host_.chips.size() - 1}) : "/dev/" + name;
    } else if (const int group = pci.group(); group >= 0) {
      function.node = concat({"/dev/vfio/", group});
    }
    const Wanted expected = wanted_node();
    function.access = function.node.empty() ? Access::missing : access_to(root_ + function.node, expected);
    // vfio also gives each device a node of its own.
    if (const std::string own = only_name_in(pci.folder + "/vfio-dev"); !own.empty()) {
      const std::string& node = own_nodes_[pci.address] = "/dev/vfio/devices/" + own;
      if (function.access == Access::missing && access_to(root_ + node, expected) == Access::usable) {
        function.node = node;
        function.access = Access::usable;
      }
    }
    return function;
  }

  /// gVisor mirrors no `driver` link, so there its absence proves nothing.
  [[nodiscard]] bool shows_drivers() const {
    const std::string bus = root_ + "/sys/bus/pci/";
    const std::vector<std::string> all = names_in(bus + "devices").value_or(std::vector<std::string>{});
    return is_folder(bus + "drivers") || std::any_of(all.begin(), all.end(), [&](const std::string& address) {
             return !link_target(concat({bus, "devices/", address, "/driver"})).empty();
           });
  }

  [[nodiscard]] static bool is_of_tpu_jobs(int port) {
    const auto is_from = [port](int first, int count) { return first <= port && port < first + count; };
    constexpr int most_ranks = maxima.chips_per_host;
    return port == agent_port || port == bare_host_port || port == jax_coordinator_port ||
           is_from(libtpu_port, most_ranks) || is_from(metrics_port, most_ranks) ||
           is_from(megascale_port, 2) || port == read_natural(variable("TPU_PROCESS_PORT")) ||
           port == read_natural(variable("MEGASCALE_PORT"));
  }

  void read_ports() {
    const std::optional<TcpSockets> sockets = tcp_sockets(root_);
    if (!sockets) return;
    host_.ports.emplace();
    for (const auto& [port, socket] : sockets->listening) {
      if (is_of_tpu_jobs(port) && sockets_.emplace(port, socket).second) host_.ports->push_back({port});
    }
    for (const auto& [port, socket] : sockets->connected) {
      if (is_coordinator_port(port)) to_coordinator_.push_back(socket);
    }
  }

  void read_holders() {
    std::set<std::string, std::less<>> wanted{lock_path};
    for (const HostChip& chip : host_.chips) {
      for (const ChipFunction& function : chip.functions)
        wanted.insert({function.node, own_nodes_[function.address]});
    }
    for (const auto& socket : sockets_) wanted.insert(socket.second);
    wanted.insert(to_coordinator_.begin(), to_coordinator_.end());
    wanted.erase("");
    const ProcessTable processes{root_, wanted};
    for (HostChip& chip : host_.chips) {
      for (ChipFunction& function : chip.functions) {
        function.holders = processes.holders_of({function.node, own_nodes_[function.address]});
        if (!function.holders || function.holders->empty()) ask_accel_driver(function, processes);
      }
    }
    host_.lock_holders = processes.lockers_of(lock_path);
    for (std::size_t i = 0; host_.ports && i < host_.ports->size(); ++i)
      (*host_.ports)[i].holders = processes.holders_of({sockets_[(*host_.ports)[i].port]});
    if (host_.ports) read_clients(processes);
    const HostProcess* job = host_.job();
    if (const std::optional<std::string> started =
            job == nullptr ? std::nullopt : processes.environment_of(job->pid))
      host_.job_variables =
          tpu_variables([&](const char* name) { return value_in(*started, name); }, host_.given_slice);
  }

  /// Any user sees the connection, even where its process is out of sight.
  void read_clients(const ProcessTable& processes) {
    std::vector<HostProcess>& clients = host_.coordinator_clients.emplace();
    if (to_coordinator_.empty()) return;
    clients = processes.holders_of({to_coordinator_.begin(), to_coordinator_.end()}).value_or(clients);
    if (clients.empty()) clients.emplace_back();
  }

  /// It knows the owner even where /proc does not show that.
  void ask_accel_driver(ChipFunction& function, const ProcessTable& processes) const {
    if (!starts_with(function.node, "/dev/accel")) return;
    const std::string folder = root_ + "/sys/class/accel" + function.node.substr(function.node.rfind('/'));
    const int is_owned = read_natural(read_value(folder + "/is_device_owned"));
    if (is_owned == not_a_number) return;
    function.holders.emplace();
    if (is_owned != 0)
      function.holders->push_back(
          processes.holder(std::max(0, read_natural(read_value(folder + "/device_owner")))));
  }

  void read_limits() {
    const std::string pages = read_value(root_ + "/sys/kernel/mm/transparent_hugepage/enabled");
    if (const std::size_t open = pages.find('['); open != npos)
      host_.huge_pages = printable(pages.substr(open + 1, pages.find(']') - open - 1));
    rlimit limit{};
    if (::getrlimit(RLIMIT_MEMLOCK, &limit) != 0) return;
    const bool is_unlimited = limit.rlim_cur == RLIM_INFINITY || may_lift_memory_limit();
    host_.locked_memory_kib = is_unlimited ? -1 : static_cast<long long>(limit.rlim_cur / 1024);
  }

  [[nodiscard]] bool may_lift_memory_limit() const {
    constexpr unsigned long long ipc_lock_and_sys_resource = 1ULL << 14U | 1ULL << 24U;
    constexpr std::string_view key = "CapEff:";
    const std::string status = read_start(root_ + "/proc/self/status");
    const std::size_t at = status.find(key);
    return at != npos && (std::strtoull(&status[at + key.size()], nullptr, 16) & ipc_lock_and_sys_resource) ==
                             ipc_lock_and_sys_resource;
  }

  const std::string root_;  ///< Empty for "/".
  HostSnapshot& host_;
  std::map<std::string, std::string> own_nodes_;  ///< By the functions' addresses.
  std::map<int, std::string> sockets_;            ///< By their ports, as a descriptor's link names them.
  std::vector<std::string> to_coordinator_;
};

}  // namespace
}  // namespace detail

std::optional<Slice> HostSnapshot::slice() const {
  const bool is_only_a_name = given_slice && *given_slice == *parse(given_slice->name());
  const bool is_same = is_only_a_name && detected_slice && detected_slice->name() == given_slice->name();
  return given_slice && !is_same ? given_slice : detected_slice;
}

const HostProcess* HostSnapshot::job() const {
  const HostProcess* oldest = nullptr;
  const auto consider = [&](const Holders& holders) {
    for (std::size_t i = 0; holders && i < holders->size(); ++i) {
      const HostProcess& one = (*holders)[i];
      if (oldest == nullptr || one.age_seconds > oldest->age_seconds || one.pid == oldest->parent)
        oldest = &one;
    }
  };
  for (const HostChip& chip : chips) {
    for (const ChipFunction& function : chip.functions) consider(function.holders);
  }
  consider(lock_holders);
  if (oldest == nullptr) consider(coordinator_clients);
  return oldest;
}

Result<HostSnapshot> observe_host(const std::optional<Slice>& slice, std::string_view root) {
  const std::string given{root};
  if (!detail::is_folder(given)) {
    return Error{
        ErrorCode::unreadable,
        {"the root ", detail::Quoted{root}, " is no folder; name the one that has sys, proc, dev and tmp"}};
  }
  const std::string real = detail::real_path(given);
  HostSnapshot host;
  host.given_slice = slice;
  detail::HostObserver{real == "/" ? "" : real, host}.run();
  return host;
}

TPUTOPO_END_NAMESPACE
