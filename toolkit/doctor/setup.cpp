// What Google's images set up, and others may lack. The source is Google's page on custom images.
#include <algorithm>

#include "doctor/host.hpp"
#include "tputopo/detect/pci_ids.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

std::pair<int, int> kernel_number(std::string_view release) {
  Fields parts{release.substr(0, release.find_first_not_of("0123456789.")), '.'};
  const int major = read_natural(parts.next());
  return {major, read_natural(parts.next())};
}

void check_locked_memory(const HostCase& it) {
  // No source says how much is enough. The limits under which jobs are reported to fail are a few MiB.
  constexpr long long doubtful_below_kib = 1 << 20;
  const long long limit = it.host.locked_memory_kib.value_or(-1);
  if (limit < 0) return;
  it.findings.add(
      limit < doubtful_below_kib ? Severity::warning : Severity::note, Code::locked_memory, it.where,
      {"the limit on locked memory is ", limit, " KiB"}, {"Google's images have none"},
      {"lift it with `ulimit -l unlimited`; give a container --ulimit memlock=-1, or IPC_LOCK and "
       "SYS_RESOURCE"});
}

void check_agent(const HostCase& it) {
  const std::optional<std::vector<OpenPort>>& ports = it.host.ports;
  if (!it.row->has(Feature::needs_agent) || it.host.variables.count("VBAR_CONTROL_SERVICE_URL") != 0) return;
  const Text<100> needed{"libtpu on ", it.row->name, " needs the host's agent on port ", agent_port};
  if (!ports) {
    return it.findings.incomplete(it.where, {needed}, {"/proc lists no sockets"},
                                  {"run the doctor on the host"});
  }
  if (std::any_of(ports->begin(), ports->end(), [](const OpenPort& open) { return open.port == agent_port; }))
    return;
  it.findings.warning(
      Code::no_agent, it.where, {needed}, {"nothing listens there"},
      {"give a container --network=host, and keep GKE's VBAR_CONTROL_SERVICE_URL; on a VM, start "
       "tpu-runtime.service"});
}

}  // namespace

void check_setup(const HostCase& it) {
  const HostSnapshot& host = it.host;
  check_locked_memory(it);
  if (host.log_folder == Access::denied) {
    it.findings.warning(Code::host_setup, it.where, {"libtpu's folder for logs is another user's"},
                        {"libtpu must write there"},
                        {"set TPU_LOG_DIR, or run `sudo chmod 1777 /tmp/tpu_logs`"});
  }
  if (it.row == nullptr) return;
  check_agent(it);
  if (!host.huge_pages.empty() && host.huge_pages != "always" && !it.row->has(Feature::accel_nodes)) {
    it.findings.add(Severity::note, Code::huge_pages, it.where,
                    {"transparent huge pages are ", Quoted{host.huge_pages}},
                    {"with 'always' the runtime starts and stops faster"},
                    {"as root, write always to /sys/kernel/mm/transparent_hugepage/enabled"});
  }
  const std::pair<int, int> kernel = kernel_number(host.kernel);
  if (kernel.first != not_a_number && kernel < kernel_number(it.row->oldest_kernel)) {
    it.findings.warning(Code::host_setup, it.where, {"the kernel is ", host.kernel},
                        {it.row->name, " needs ", it.row->oldest_kernel, " or later"},
                        {"use Google's image for the generation"});
  }
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
