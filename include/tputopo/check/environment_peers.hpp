// Rules on how a process finds the others: host lists, addresses, ids and multislice.
#pragma once

#include "tputopo/check/environment_facts.hpp"
#include "tputopo/core/host_doubts.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// Reports an id outside 0 to `count` - 1; with no count, only a negative one. False after an error.
inline bool check_id(const StatedNumber& id, std::optional<int> count, std::string_view things, Code code,
                     Findings& findings) {
  if (!id) return true;
  if (count) findings.judged();
  if (*id >= 0 && (!count || *id < *count)) return true;
  if (!count || *count < 1) {
    findings.error(code, id.where, {describe(id)}, {"ids start at 0"}, {"number each ", things, " from 0"});
    return false;
  }
  findings.error(code, id.where, {describe(id)},
                 {"with ", Counted{*count, things}, " it must be ", *count == 1 ? "" : "0 to ", *count - 1},
                 {"number each ", things, " from 0"});
  return false;
}

/// Whether one real host can hold `sharers` entries of the host bounds, which then count containers or
/// processes.
inline bool may_share_host(const EnvironmentFacts& facts, int sharers) {
  if (sharers == 1) return true;
  if (!facts.host_chips)
    return facts.host_bounds.absent() && (sharers == 2 || sharers == 4) && static_cast<bool>(facts.addresses);
  const long long chips =
      1LL * facts.host_chips->product() * sharers / (facts.host_bounds ? facts.host_bounds->fourth : 1);
  // They may also share a part of the only host, each with an address and chips of its own.
  const bool is_part = facts.addresses && facts.visible() && facts.host_places() == sharers;
  if (facts.known)
    return is_part ? chips <= facts.known->slice.chips_per_host()
                   : chips == facts.known->slice.chips_per_host();
  return facts.host_chips->product() < fewest_chips_of_a_peer &&
         (chips == fewest_chips_of_a_peer || chips == maxima.chips_per_host);
}

/// Their order is not doubted: a sub-slice lists its hosts by their places, whatever their names.
inline void check_odd_hosts(const StatedList& list, Findings& findings) {
  if (!list) return;
  const std::vector<std::string_view> hosts = host_runs(list);
  for (const HostDoubt& doubt : doubts_about(hosts.data(), hosts.size())) {
    if (doubt.code != "odd-host") continue;
    Fields parts{doubt.message.substr(std::string_view{"a host"}.size()), ';'};
    const std::string_view why = parts.next();
    findings.warning(Code::odd_host, list.where, {list.name, " has the host ", Quoted{hosts[doubt.index]}},
                     {"that", why}, {trim(parts.next())});
  }
}

inline void check_empty_host_list(const EnvironmentFacts& facts, Findings& findings) {
  const std::optional<Position> empty = DumpAccess::set_to_nothing(*facts.dump, "TPU_WORKER_HOSTNAMES");
  if (!empty || !facts.addresses.absent() || facts.local_addresses ||
      (facts.processes().value_or(1) == 1 && facts.worker.value.value_or(0) == 0))
    return;
  findings.warning(Code::host_count, *empty, {"TPU_WORKER_HOSTNAMES is set to nothing"},
                   {"JAX takes that for one host with no name, and this job has several"},
                   {"unset it, or list every host of the slice"});
}

inline void check_host_list(const EnvironmentFacts& facts, Findings& findings) {
  const StatedList& hosts = facts.hosts;
  if (!hosts) return check_empty_host_list(facts, findings);
  const std::vector<std::string_view> runs = host_runs(hosts);
  const int entries = size_of(hosts);
  const int distinct = static_cast<int>(runs.size());
  std::string_view repeated = repeated_entry(runs);
  // LeaderWorkerSet repeats each host once for each of its TPU containers.
  const bool per_container = entries % distinct == 0 && may_share_host(facts, entries / distinct);
  if (repeated.empty() && !per_container) repeated = repeated_entry(*hosts);
  if (!repeated.empty()) {
    findings.error(Code::duplicate_host, hosts.where, {hosts.name, " repeats ", Quoted{repeated}},
                   {"each worker is a host of its own"}, {"list each host once, in worker order"});
    return;
  }
  const std::optional<int> places = facts.host_places();
  if (!places) return;
  findings.judged();
  if (entries == *places || (!facts.host_bounds && distinct == *places)) return;
  if (facts.host_bounds && *places % entries == 0 && may_share_host(facts, *places / entries)) return;
  const bool lone_process = facts.process_bounds && facts.process_bounds->product() == 1;
  if (entries == 1 && lone_process) return;
  const Text<127> source = facts.host_bounds ? Text<127>{describe(facts.host_bounds), ", which is "}
                                             : Text<127>{facts.known->text(), " has "};
  findings.error(
      Code::host_count, hosts.where, {hosts.name, " lists ", Counted{entries, "host"}},
      {source, Counted{*places, "host"}},
      {*places == 1 ? "to run one host alone, also set the list to localhost and the worker id to 0"
                    : "list every host of the slice once, in worker order"});
}

inline void check_local_addresses(const EnvironmentFacts& facts, Findings& findings) {
  const StatedText& text = facts.local_addresses;
  const int processes = facts.processes().value_or(1);
  if (processes > 1) {
    findings.error(Code::local_addresses, text.where, {describe(text), ", one address"},
                   {"the job has ", processes, " processes"},
                   {"unset it, or list one host:port for each process"});
  } else {
    findings.warning(Code::local_addresses, text.where, {describe(text), ", which suits one process"},
                     {"a launch of several will inherit it and fail"},
                     {"unset it before using torch_xla's spawn"});
  }
}

inline void check_own_port(const EnvironmentFacts& facts, Findings& findings) {
  const StatedNumber port = read_number(facts.find("TPU_PROCESS_PORT"), findings);
  if (!port) return;
  if (!is_port(*port)) {
    findings.error(Code::process_port, port.where, {describe(port)}, {"a port is 1 to ", highest_port},
                   {"write the process's own port"});
    return;
  }
  if (!facts.addresses) return;
  const int count = size_of(facts.addresses);
  const StatedNumber id = facts.task.otherwise(
      facts.host_places() == count || !facts.host_places() ? facts.worker : StatedNumber{});
  const bool indexed = id && *id >= 0 && *id < count;
  for (int i = 0; i < count; ++i) {
    if ((!indexed || i == *id) && port_of((*facts.addresses)[static_cast<std::size_t>(i)]) == *port) return;
  }
  if (indexed) {
    const std::string_view own = (*facts.addresses)[static_cast<std::size_t>(*id)];
    findings.error(Code::process_port, port.where, {describe(port)},
                   {describe(id), ", whose address is ", Quoted{own}}, {"write ", port_of(own)});
  } else {
    findings.error(Code::process_port, port.where, {describe(port)},
                   {facts.addresses.name, " has no address with that port"},
                   {"write the port of this process's own entry"});
  }
}

/// A lone process that has a place and a port of its own in a list of several.
inline bool is_stage(const EnvironmentFacts& facts) {
  return facts.is_lone_process() && facts.addresses && facts.task && facts.find("TPU_PROCESS_PORT");
}

inline void check_addresses(const EnvironmentFacts& facts, Findings& findings) {
  if (facts.local_addresses) check_local_addresses(facts, findings);
  if (!facts.is_torch_tpu()) check_own_port(facts, findings);
  const StatedList& addresses = facts.addresses;
  if (!addresses) return;
  if (const std::string_view repeated = repeated_entry(*addresses); !repeated.empty()) {
    findings.error(Code::duplicate_host, addresses.where, {addresses.name, " repeats ", Quoted{repeated}},
                   {"two processes cannot listen on one port"}, {"give each process of a host its own port"});
  }
  const int count = size_of(addresses);
  const StatedBounds grid = facts.grid();
  if (grid || (facts.known && grid.absent())) findings.judged();
  if (grid && count != grid->product() && !is_stage(facts)) {
    findings.error(Code::address_count, addresses.where,
                   {addresses.name, " lists ", Counted{count, "address"}},
                   {describe(grid), ", which is ", Counted{grid->product(), "process"}},
                   {"list one host:port for each process, or unset a list left over from another launch"});
  } else if (facts.known && count > facts.known->slice.devices()) {
    findings.error(Code::address_count, addresses.where,
                   {addresses.name, " lists ", Counted{count, "address"}},
                   {facts.known->text(), " has only ", Counted{facts.known->slice.devices(), "device"}},
                   {"list one host:port for each process of this slice"});
  } else if (const auto hosts = static_cast<int>(host_runs(addresses).size());
             facts.known && hosts < facts.known->slice.hosts() &&
             count > hosts * most_processes_per_host(facts.known->slice)) {
    findings.error(Code::host_count, addresses.where,
                   {addresses.name, " has ", count, " processes on ", Counted{hosts, "host"}},
                   {facts.known->text(), " has ", facts.known->slice.hosts(), " hosts"},
                   {"list each process under its own host's name"});
  } else if (grid.absent() && facts.known && count % facts.known->slice.hosts() != 0) {
    findings.error(Code::address_count, addresses.where,
                   {addresses.name, " lists ", Counted{count, "address"}},
                   {facts.known->text(), " has ", Counted{facts.known->slice.hosts(), "host"}},
                   {"list the same number of processes for each host"});
  }
}

inline void check_ids(const EnvironmentFacts& facts, Findings& findings) {
  std::optional<int> workers = facts.host_places();
  if (facts.hosts && !facts.host_bounds) workers = size_of(facts.hosts);
  // JAX reads the worker id as an index into the addresses when there are any.
  if (facts.addresses && size_of(facts.addresses) > workers.value_or(0)) workers = size_of(facts.addresses);
  check_id(facts.worker, workers, "worker", Code::worker_id, findings);

  // torch_xla's task id counts devices, and it sets its bounds only later.
  const bool counted = facts.grid() || facts.addresses || !facts.known;
  const std::optional<int> processes = is_stage(facts) ? size_of(facts.addresses) : facts.processes();
  check_id(facts.task, counted ? processes : facts.known->slice.devices(), "process", Code::task_id,
           findings);
  const StatedNumber local_count = read_number(facts.find("PJRT_LOCAL_PROCESS_COUNT"), findings);
  check_id(read_number(facts.find("PJRT_LOCAL_PROCESS_RANK"), findings), local_count.value, "local process",
           Code::task_id, findings);
}

/// JAX reads neither of these, but programs hand them to jax.distributed.initialize(). So a fault is a doubt.
inline void check_jax_ids(const EnvironmentFacts& facts, Findings& findings) {
  const StatedText id = facts.find("JAX_PROCESS_ID");
  const StatedText count = facts.find("JAX_NUM_PROCESSES");
  for (const StatedText& text : {id, count}) {
    if (text && read_natural(*text) == not_a_number)
      return findings.warning(Code::invalid_value, text.where, {describe(text)},
                              {"it must be a whole number"}, {"write digits only"});
  }
  if (!count) return;
  const int all = read_natural(*count);
  const int each = facts.processes().value_or(1);
  if (id && read_natural(*id) >= all) {
    findings.warning(Code::task_id, id.where, {describe(id)}, {describe(count), ", and ids start at 0"},
                     {"number each process from 0"});
  } else if (all % each != 0) {
    findings.warning(Code::world_size, count.where, {describe(count)},
                     {"each slice has ", each, " processes or more"},
                     {"count the processes of all the hosts of all the slices"});
  }
}

inline void check_xrt(const EnvironmentFacts& facts, Findings& findings) {
  check_id(facts.xrt_ordinal, facts.xrt_hosts.value, "worker", Code::worker_id, findings);
  const std::optional<int> places = facts.host_places();
  // xmp.spawn rewrites these to count devices, and adds the local ordinal.
  const bool spawned = !facts.find("XRT_SHARD_LOCAL_ORDINAL").absent();
  if (!facts.xrt_hosts || !places || spawned || *facts.xrt_hosts == *places) return;
  findings.error(Code::world_size, facts.xrt_hosts.where, {describe(facts.xrt_hosts)},
                 {"it counts hosts, and there are ", *places}, {"make it ", *places});
}

inline void check_torch_ranks(const EnvironmentFacts& facts, Findings& findings) {
  check_id(facts.rank, facts.world_size.value, "rank", Code::task_id, findings);
  if (!facts.world_size || !facts.process_bounds) return;
  const int each = facts.process_bounds->product();
  const int size = *facts.world_size;
  if (size >= each && size % each == 0 && (!facts.slices || size / each == *facts.slices)) return;
  findings.error(Code::world_size, facts.world_size.where, {describe(facts.world_size)},
                 {describe(facts.process_bounds), ", which is ", Counted{each, "rank"}, " in each slice"},
                 {"make it ", each, " times the number of slices"});
}

inline void check_multislice(const EnvironmentFacts& facts, Findings& findings) {
  if (check_slice_count(facts.slices, findings))
    check_id(facts.slice_id, facts.slices.value, "slice", Code::slice_id, findings);
  if (facts.known) check_multislice_exists(facts.slices, *facts.known, findings);
  const StatedText coordinator = facts.find("MEGASCALE_COORDINATOR_ADDRESS");
  if (!coordinator) return;
  std::string_view fault = host_fault(is_port(port_of(*coordinator)) ? host_of(*coordinator) : *coordinator);
  if (contains(*coordinator, ',')) fault = "is a list";
  if (fault.empty()) return;
  findings.error(Code::invalid_host, coordinator.where, {describe(coordinator)}, {"that ", fault},
                 {"write one host, worker 0 of slice 0, with or without a port"});
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
