#include <algorithm>

#include "doctor/holders.hpp"
#include "doctor/host.hpp"
#include "tputopo/detect/pci_ids.hpp"
#include "tputopo/env/profiles/common.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

/// Megascale has two default ports, and a variable may move it off both.
bool is_needed_for_multislice(int port, const EnvironmentFacts& variables) {
  const StatedText moved = variables.find("MEGASCALE_PORT");
  return !moved || read_natural(*moved) == port;
}

void check_ports(const HostCase& it, const Holdings& running) {
  const bool is_multislice = it.host.num_slices > 1 || it.variables.slices.value > 1;
  for (const OpenPort& open : it.host.ports.value_or(std::vector<OpenPort>{})) {
    const HostProcess* holder = open.holders && !open.holders->empty() ? &open.holders->front() : nullptr;
    // The job that runs here has its ports too.
    const bool is_of_job =
        running.job && (holder == nullptr || holder->pid == running.job->pid ||
                        running.pids.count(holder->pid) != 0 || is_coordinator_port(open.port));
    const bool is_of_megascale = open.port == megascale_port || open.port == megascale_port + 1;
    if (open.port == agent_port || is_of_job ||
        (is_of_megascale && !is_needed_for_multislice(open.port, it.variables)))
      continue;
    const std::string listens =
        concat({holder != nullptr ? process_name(*holder) : "a process", " listens on port ", open.port});
    if (is_coordinator_port(open.port) &&
        (holder == nullptr || contains(holder->program, "python") || !holder->script.empty())) {
      it.findings.add(Severity::note, Code::port_taken, it.where, {listens},
                      {"so does JAX's coordinator, while its job waits for the other hosts"},
                      {"if the job hangs, look for the host on which it does not run"});
      continue;
    }
    const bool is_unused = !is_multislice && is_of_megascale;
    it.findings.add(is_unused ? Severity::note : Severity::warning, Code::port_taken, it.where, {listens},
                    {is_unused ? "a multislice job" : "a TPU job", " may need port ", open.port},
                    {"stop it, or move the job's ports with the options of `tputopo env`"});
  }
}

}  // namespace

Holdings::Holdings(const HostSnapshot& host) {
  if (host.job() != nullptr) job = *host.job();
  const auto note_frozen = [&](const HostProcess& holder) {
    if (!frozen && is_one_of(holder.state, "T,t,Z")) frozen = holder;
  };
  const auto add = [&](const Holders& holders) {
    is_known = is_known && holders;
    for (const HostProcess& holder : holders.value_or(std::vector<HostProcess>{})) {
      pids.insert(holder.pid);
      note_frozen(holder);
    }
    return holders && !holders->empty();
  };
  for (const HostChip& chip : host.chips) {
    for (const ChipFunction& function : chip.functions) {
      if (add(function.holders)) nodes.push_back(function.node);
    }
  }
  has_lock = add(host.lock_holders);
  if (job) note_frozen(*job);
}

std::string Holdings::text() const {
  if (only_waits()) return process_name(*job) + " waits for JAX's coordinator";
  const std::string held =
      nodes.size() > 2 ? concat({nodes.front(), " and ", nodes.size() - 1, " more"}) : listed(nodes, " and ");
  return concat({process_name(*job),
                 pids.size() > 1 ? concat({" and ", pids.size() - 1, " more hold "}) : " holds ", held,
                 !held.empty() && has_lock ? ", and " : "", has_lock ? "libtpu's lock" : ""});
}

/// JAX catches TERM to save a checkpoint, and then goes on.
std::string Holdings::how_to_stop() const {
  constexpr std::size_t most_named = 8;
  if (job->pid == 0) return "run the doctor as root on the host to name it";
  std::string command = concat({"kill -9 ", job->pid});
  std::size_t named = 1;
  for (const int pid : pids) {
    if (pid != job->pid && pid != 0 && ++named <= most_named) command += concat({" ", pid});
  }
  return concat(
      {"stop it with `", command, "`", named > most_named ? ", and then ask the doctor again" : ""});
}

std::string process_name(const HostProcess& holder) {
  if (holder.pid == 0) return "a process that cannot be seen from here";
  return holder.program.empty() ? concat({"pid ", holder.pid})
                                : concat({holder.program, " (pid ", holder.pid, ")"});
}

std::string history_text(const HostProcess& holder) {
  const int age = holder.age_seconds.value_or(0);
  const std::string time = age < 120    ? concat({age, " s"})
                           : age < 7200 ? concat({age / 60, " min"})
                                        : concat({age / 3600, " h"});
  if (!holder.age_seconds) return holder.script.empty() ? "" : "runs " + holder.script;
  return concat({"has run ", holder.script, holder.script.empty() ? "for " : " for ", time});
}

void report_holdings(const Holdings& own, Position where, Findings& findings) {
  if (!own.job) return;
  const std::string history = history_text(*own.job);
  if (own.only_waits()) {
    return findings.add(
        Severity::note, Code::chip_busy, where, {own.text()}, {"it has opened no chip yet"},
        {"if it hangs, run the doctor on every host, and give the results to `check --together`"});
  }
  const std::string_view state = !own.frozen                ? ""
                                 : own.frozen->state == "Z" ? "; it is defunct"
                                                            : "; it is stopped";
  findings.error(Code::chip_busy, where, {own.text()},
                 {"a new job cannot start until ", own.job->pid == 0 ? "it" : concat({"pid ", own.job->pid}),
                  " ends", history.empty() ? "" : "; it ", history, state},
                 {own.job->pid == 0 ? "" : "unless it is the job that you want, ", own.how_to_stop(),
                  own.has_lock ? "; deleting the lock file frees no chip" : ""});
}

void check_holders(const HostCase& it, const Holdings& running) {
  const HostSnapshot& host = it.host;
  if (host.lock_file == Access::denied && !running.has_lock && running.pids.empty()) {
    it.findings.error(
        Code::chip_busy, it.where, {"/tmp/libtpu_lockfile is another user's"},
        {"libtpu must open it for writing"},
        {host.lock_holders ? "nobody holds it, so remove it with sudo"
                           : "run the doctor as root on the host, and remove it if nobody holds it"});
  }
  if (!running.is_known && !running.job) {
    it.findings.incomplete(it.where, {"a process may hold a chip"},
                           {"those of other users or containers cannot be seen from here"},
                           {"run the doctor as root on the host"});
  }
  check_ports(it, running);
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
