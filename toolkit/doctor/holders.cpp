// The processes that have what a new job needs.
#include <map>

#include "doctor/host.hpp"
#include "tputopo/detect/pci_ids.hpp"
#include "tputopo/env/profiles/common.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

/// "python3 (pid 4711)"
std::string process_name(const HostProcess& holder) {
  if (holder.pid == 0) return "a process that cannot be seen from here";
  return holder.program.empty() ? concat({"pid ", holder.pid})
                                : concat({holder.program, " (pid ", holder.pid, ")"});
}

struct Holdings {
  HostProcess holder;
  Words nodes = {};
  bool has_lock = false;
};

std::map<int, Holdings> holdings_by_pid(const HostSnapshot& host) {
  std::map<int, Holdings> all;
  const auto of = [&](const HostProcess& holder) -> Holdings& {
    return all.try_emplace(holder.pid, Holdings{holder}).first->second;
  };
  for (const HostChip& chip : host.chips) {
    for (const ChipFunction& function : chip.functions) {
      for (const HostProcess& holder : function.holders.value_or(std::vector<HostProcess>{}))
        of(holder).nodes.emplace_back(function.node);
    }
  }
  for (const HostProcess& holder : host.lock_holders.value_or(std::vector<HostProcess>{}))
    of(holder).has_lock = true;
  return all;
}

void report_holdings(const HostCase& it, const Holdings& own) {
  const std::string nodes = own.nodes.size() > 2
                                ? concat({own.nodes.front(), " and ", own.nodes.size() - 1, " more"})
                                : listed(own.nodes, " and ");
  it.findings.error(Code::chip_busy, it.where,
                    {process_name(own.holder), " holds ", nodes,
                     !nodes.empty() && own.has_lock ? ", and " : "", own.has_lock ? "libtpu's lock" : ""},
                    {"a new job cannot start until ",
                     own.holder.pid == 0 ? "it" : concat({"pid ", own.holder.pid}), " ends"},
                    {own.holder.pid == 0 ? "run the doctor as root on the host to name it"
                                         : concat({"unless it is the job that you want, stop it with `kill ",
                                                   own.holder.pid, "`"}),
                     own.has_lock ? "; deleting the lock file frees no chip" : ""});
}

void check_ports(const HostCase& it, const std::map<int, Holdings>& running) {
  const bool is_multislice = it.host.num_slices > 1 || it.variables.slices.value > 1;
  for (const OpenPort& open : it.host.ports.value_or(std::vector<OpenPort>{})) {
    const HostProcess* holder = open.holders && !open.holders->empty() ? &open.holders->front() : nullptr;
    // The job that has the chips has its ports too, and that has been said.
    if (open.port == agent_port || (holder != nullptr && running.count(holder->pid) != 0)) continue;
    const bool is_unused = !is_multislice && (open.port == megascale_port || open.port == megascale_port + 1);
    it.findings.add(is_unused ? Severity::note : Severity::warning, Code::port_taken, it.where,
                    {holder != nullptr ? process_name(*holder) : "a process", " listens on port ", open.port},
                    {is_unused ? "a multislice job" : "a TPU job", " may need port ", open.port},
                    {"stop it, or move the job's ports with the options of `tputopo env`"});
  }
}

}  // namespace

void check_holders(const HostCase& it) {
  const HostSnapshot& host = it.host;
  const std::map<int, Holdings> running = holdings_by_pid(host);
  for (const auto& entry : running) report_holdings(it, entry.second);
  if (host.lock_file == Access::denied && (!host.lock_holders || host.lock_holders->empty())) {
    it.findings.error(
        Code::chip_busy, it.where, {"/tmp/libtpu_lockfile is another user's"},
        {"libtpu must open it for writing"},
        {host.lock_holders ? "nobody holds it, so remove it with sudo"
                           : "run the doctor as root on the host, and remove it if nobody holds it"});
  }
  bool is_known = host.lock_holders.has_value();
  for (const HostChip& chip : host.chips) {
    for (const ChipFunction& function : chip.functions) is_known = is_known && function.holders;
  }
  if (!is_known) {
    it.findings.incomplete(it.where, {"a process may hold a chip"},
                           {"those of other users or containers cannot be seen from here"},
                           {"run the doctor as root on the host"});
  }
  check_ports(it, running);
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
