// The workloads that start pods: are there as many as the slice has hosts?
#include <algorithm>

#include <map>
#include "check/rules/rules.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

StatementId statement_of(PodIndex pod, const Facts& facts) { return pod == npos ? npos : facts.pods[pod].id; }

/// A count of one slice's hosts, which Kubernetes takes as 1 where it is left out.
StatedNumber hosts_or_one(const StatedNumber& count, std::string_view unset_name, const KnownSlice& known,
                          DiagnosticWriter& findings, int spare = 0) {
  const int right = known.slice.hosts() + spare;
  if (count.absent() && right != 1)
    findings.leave(count, {"must be ", right, " on ", known.slice.name(), "; add the key"});
  return one_by_default(count, unset_name);
}

/// Where the hosts were counted in `replicas`, a higher count for each would multiply the order.
void doubt_if_in_replicas(const StatedNumber& each, const StatedNumber& replicas, ResolvedSlice& statement) {
  const int hosts = statement.known->slice.hosts();
  if (each && replicas && *each < hosts && 1LL * *each * *replicas >= hosts)
    statement.doubt = "the hosts may have been counted in replicas, which would then have to change too";
}

/// A leader or head that should be a host of its workers' slice, but selects another.
void report_other_shapes(Position where, std::string_view who, const KnownSlice& own,
                         const KnownSlice& workers, Findings& findings) {
  const bool spans_hosts = own.slice.hosts() > 1 || workers.slice.hosts() > 1;
  findings.add(spans_hosts ? Severity::error : Severity::warning, Code::group_shapes, where,
               {who, " selects ", own.text()}, {"the workers select ", workers.text()},
               {"give both the same selectors"});
}

/// A patch lacks nothing, because its base may have it.
void check_batch_job(const BatchJob& job, const Pod& pod, const KnownSlice& known,
                     DiagnosticWriter& findings) {
  const int hosts = known.slice.hosts();
  if (pod.inherits_chips && hosts > 1 && job.parallelism && *job.parallelism != hosts) {
    findings.warning(Code::host_count, job.parallelism.where, {describe(job.parallelism)},
                     {known.text(), " has ", hosts, " hosts"},
                     {"make it ", hosts, ", if this is a patch for pods that take chips"});
  }
  if (pod.inherits_chips || (pod.is_patch && job.parallelism.absent())) return;
  const StatedNumber pods = hosts_or_one(job.parallelism, "parallelism, being unset,", known, findings);
  const bool has_hosts_in_replicas =
      hosts > 1 && job.in_jobset && pods.value == 1 && job.replicas.value == hosts;
  if (has_hosts_in_replicas) {
    findings.warning(Code::hosts_in_replicas, job.replicas.where,
                     {describe(job.replicas), " and parallelism is 1"},
                     {"replicas counts slices, and parallelism the ", hosts, " hosts of each"},
                     {"make parallelism and completions ", hosts, ", and replicas 1"});
  }
  const bool is_paused = pods.value == 0;
  if (is_paused && hosts > 1) {
    findings.warning(Code::host_count, pods.where, {describe(pods)},
                     {"that pauses the Job, and ", known.text(), " has ", hosts, " hosts"},
                     {"to run it, make it ", hosts});
  }
  if (has_hosts_in_replicas) findings.expect(pods, hosts);
  const bool pods_right =
      has_hosts_in_replicas || is_paused ||
      check_hosts_of_slice(pods, known, findings, job.completions.value == hosts ? "" : "completions too");
  if (hosts == 1 || has_hosts_in_replicas || !pods_right) {
    findings.expect_too(job.completions, hosts);
    if (pods_right) return;
  } else if (job.completions && *job.completions != hosts) {
    findings.error(Code::completions, job.completions.where, {describe(job.completions)},
                   {"all ", hosts, " pods of ", known.text(), " must run at once"}, {"make it ", hosts});
  } else if (job.completions.absent() && !pod.is_patch &&
             (job.in_jobset || job.completion_mode.value != "Indexed")) {
    findings.add(job.in_jobset ? Severity::warning : Severity::error, Code::completions, pods.where,
                 {"completions is not set"}, {"an Indexed Job needs it"}, {"add completions: ", hosts});
  }
  findings.expect(job.completions, hosts);
  const StatedText& mode = job.completion_mode;
  if (mode ? *mode != "Indexed" : mode.absent() && !job.in_jobset && !pod.is_patch) {
    findings.error(Code::not_indexed, mode ? mode.where : pods.where,
                   {mode ? describe(mode) : Text<127>{"completionMode is not set"}},
                   {"the pods of a multi-host Job take their worker ids from their indexes"},
                   {"set completionMode: Indexed"});
  }
  if (!job.in_jobset && !pod.is_patch && job.subdomain.absent()) {
    findings.warning(Code::no_subdomain, job.subdomain.where, {"the pod has no subdomain"},
                     {"its ", hosts, " hosts find each other by name"},
                     {"set subdomain to the name of a headless Service"});
  }
}

void check_injection(const Pod& pod, Findings& findings) {
  for (const Container& container : pod.containers) {
    const StatedText id = DumpAccess::find(container.variables, "TPU_WORKER_ID");
    const StatedText hosts = DumpAccess::find(container.variables, "TPU_WORKER_HOSTNAMES");
    if (id.absent() == hosts.absent()) continue;
    findings.warning(Code::missing_variable, id.otherwise(hosts).where, {id.otherwise(hosts).name, " is set"},
                     {"LeaderWorkerSet then injects nothing, not even ", id.absent() ? id.name : hosts.name},
                     {"set both, or neither"});
  }
}

/// A Pod or Deployment, whose pods know nothing of each other.
void check_lone_pod(const Pod& pod, const KnownSlice& known, Findings& findings) {
  if (known.slice.hosts() == 1) return;
  findings.warning(
      Code::multi_host_pod, pod.topology().where, {"this pod stands alone"},
      {known.text(), " needs ", known.slice.hosts(), " pods that start together"},
      {"use a JobSet, an Indexed Job or a LeaderWorkerSet, unless this is a dump of one such pod"});
}

void check_slices_of_groups(const LeaderWorkerGroup& group, const Pod& pod, int hosts, Findings& findings) {
  const StatedNumber replicas = one_by_default(group.replicas, "replicas");
  if (!replicas || !group.size) return;
  const long long all = 1LL * *replicas * (*group.size / hosts);
  for (const Container& container : pod.containers) {
    const StatedNumber slices = count_of(DumpAccess::find(container.variables, "MEGASCALE_NUM_SLICES"));
    if (!slices || *slices <= std::max(all, 1LL)) continue;
    findings.warning(
        Code::slice_count, slices.where, {describe(slices)},
        {"these pods fill ", Counted{all, "slice"}, *slices == *group.size ? "; size counts hosts" : ""},
        {"make it ", all, ", unless other workloads add the slices"});
  }
}

void check_leader_worker_group(const LeaderWorkerGroup& group, const Facts& facts, RuleContext& context) {
  DiagnosticWriter findings = context.about(
      statement_of(slice_of(group.worker, facts, context) ? group.worker : group.leader, facts));
  const MaybeSlice leader = slice_of(group.leader, facts, context);
  const MaybeSlice worker = slice_of(group.worker, facts, context);
  if (leader && worker && !is_same_shape(*leader, *worker) && group.subgroup_size.absent())
    return report_other_shapes(facts.pods[group.leader].where, "the leader", *leader, *worker, findings);
  const MaybeSlice& known = worker ? worker : leader;
  if (!known) return;
  const int hosts = known->slice.hosts();
  const auto takes_chips = [&](PodIndex pod) { return pod != npos && facts.pods[pod].takes_chips(); };
  for (const PodIndex pod : {group.leader, group.worker}) {
    if (pod != npos && hosts > 1) check_injection(facts.pods[pod], findings);
  }
  check_slices_of_groups(group, facts.pods[worker ? group.worker : group.leader], hosts, findings);
  const int spare = takes_chips(group.leader) ? 0 : 1;
  const StatedNumber size = hosts_or_one(group.size, "size, being unset,", *known, findings, spare);
  doubt_if_in_replicas(size, group.replicas, context.statements[findings.about()]);
  if (!group.subgroup_size.absent()) {
    const ResolvedSlice& statement = context.statements[findings.about()];
    const bool is_right = check_hosts_of_slice(group.subgroup_size, *known, findings, {});
    if (size && !takes_chips(group.worker)) return;
    return is_right ? check_whole_slices(size, statement, findings, spare)
                    : expect_whole_slices(size, statement, findings, spare);
  }
  StatedNumber pods = size;
  if (size && spare != 0) pods = size.derived(*size - 1, "size, less the leader that has no chips,");
  if (size && !takes_chips(group.worker)) pods = size.derived(1, "the number of pods with chips");
  check_hosts_of_slice(pods, *known, findings,
                       spare != 0 ? "size is one more, for the leader" : "replicas counts slices");
  if (size && spare != 0) findings.expect(size, hosts + spare);
}

/// Each `vllm serve` that nothing joins to other pods, by the statement of its pod.
using BareServers = std::map<StatementId, const VllmRun*>;

void check_servers_join(const LeaderWorkerGroup& group, const BareServers& servers, const Facts& facts,
                        RuleContext& context) {
  const MaybeSlice known = slice_of(group.worker, facts, context);
  const auto server = servers.find(statement_of(group.worker, facts));
  if (!known || known->slice.hosts() == 1 || server == servers.end() ||
      servers.count(statement_of(group.leader, facts)) == 0)
    return;
  const VllmRun& run = *server->second;
  long long devices = 1;
  for (const StatedNumber& size : {run.tensor, run.data, run.pipeline}) {
    devices *= std::max(size.value.value_or(1), 1);
    if (devices <= known->slice.devices_per_host()) continue;
    return context.about(server->first)
        .warning(Code::parallelism, size.where,
                 {describe(size), ", and every pod starts a server of its own"},
                 {"one host has ", Counted{known->slice.devices_per_host(), "device"}},
                 {"let only the leader serve, and the others join its Ray cluster; see --leader-command of "
                  "`tputopo config lws`"});
  }
}

/// KubeRay's TPU webhook names the coordinator under a Service that only a group of several hosts gets.
void check_ray_multislice(const Pod& pod, Findings& findings) {
  for (const Container& container : pod.containers) {
    const StatedText slices = DumpAccess::find(container.variables, "MEGASCALE_NUM_SLICES");
    if (count_of(slices).value.value_or(1) <= 1 ||
        !DumpAccess::find(container.variables, "MEGASCALE_COORDINATOR_ADDRESS").absent())
      continue;
    findings.warning(Code::multislice, slices.where, {describe(slices), ", and each slice is one host"},
                     {"KubeRay then gives the multislice coordinator no address"},
                     {"remove the variable, or use slices of several hosts"});
  }
}

void check_excluded_leader(const StatedNumber& size, const StatedNumber& subgroup, Findings& findings) {
  if (!size || !subgroup || *subgroup <= 0 || (*size - 1) % *subgroup == 0) return;
  findings.error(
      Code::host_count, size.where, {describe(size)},
      {"under LeaderExcluded, size less one must be a multiple of subGroupSize, which is ", *subgroup},
      {"make it ", std::max(*size / *subgroup, 1) * *subgroup + 1, ", with a leader that has no chips"});
}

}  // namespace

MaybeSlice slice_of(PodIndex pod, const Facts& facts, const RuleContext& context) {
  return pod == npos || !facts.pods[pod].takes_chips() ? std::nullopt
                                                       : context.statements[facts.pods[pod].id].known;
}

void check_jobs(const Facts& facts, RuleContext& context) {
  for (const BatchJob& job : facts.jobs) {
    DiagnosticWriter findings = context.about(statement_of(job.pod, facts));
    if (!job.in_jobset && job.completion_mode.value == "Indexed" && job.parallelism &&
        job.completions.absent() && !facts.pods[job.pod].is_patch) {
      findings.error(Code::completions, job.parallelism.where, {"completions is not set"},
                     {"an Indexed Job needs it"}, {"add completions: ", *job.parallelism});
    }
    const MaybeSlice known = slice_of(job.pod, facts, context);
    if (!known) continue;
    doubt_if_in_replicas(job.parallelism, job.replicas, context.statements[findings.about()]);
    check_batch_job(job, facts.pods[job.pod], *known, findings);
    if (known->slice.hosts() > 1) check_multislice_exists(job.replicas, *known, findings);
  }
}

void check_leader_worker_groups(const Facts& facts, RuleContext& context) {
  BareServers servers;
  for (const VllmRun& run : facts.vllm_runs) {
    if (run.is_alone && run.is_whole && !run.has_copies_elsewhere) servers[run.on.statement] = &run;
  }
  for (const LeaderWorkerGroup& group : facts.leader_worker_groups) {
    if (group.excludes_leader) check_excluded_leader(group.size, group.subgroup_size, context.findings);
    check_leader_worker_group(group, facts, context);
    check_servers_join(group, servers, facts, context);
  }
}

void check_ray_groups(const Facts& facts, RuleContext& context) {
  for (const RayGroup& group : facts.ray_groups) {
    DiagnosticWriter findings = context.about(statement_of(group.pod, facts));
    const MaybeSlice head = slice_of(group.head, facts, context);
    const MaybeSlice known = slice_of(group.pod, facts, context);
    if (!known) continue;
    const Pod& pod = facts.pods[group.pod];
    // Before numOfHosts existed, the head was one of the slice's hosts.
    const bool counts_head = head && group.hosts.absent() && head->slice.hosts() > 1;
    if (counts_head && head->slice != known->slice) {
      report_other_shapes(pod.where, "the head", *head, *known, findings);
      continue;
    }
    if (!counts_head) {
      for (const StatedNumber& replicas : {group.replicas, group.max_replicas})
        doubt_if_in_replicas(group.hosts, replicas, context.statements[pod.id]);
      check_host_count(hosts_or_one(group.hosts, "numOfHosts, being unset,", *known, findings), *known,
                       findings, "replicas counts slices");
      if (known->slice.hosts() == 1) check_ray_multislice(pod, findings);
    } else if (const StatedNumber workers = one_by_default(group.replicas, "replicas")) {
      check_whole_slices(workers.derived(*workers + 1, "replicas plus the head"), context.statements[pod.id],
                         findings);
    }
    check_ray_chips(group.ray_chips, context.statements[pod.id], findings);
  }
}

void check_plain_pods(const Facts& facts, RuleContext& context) {
  for (const PlainPods& plain : facts.plain_pods) {
    const MaybeSlice known = slice_of(plain.pod, facts, context);
    DiagnosticWriter findings = context.about(statement_of(plain.pod, facts));
    if (known && plain.is_stateful)
      check_whole_slices(facts.pods[plain.pod].per_slice, context.statements[findings.about()], findings);
    if (known && !plain.is_stateful) check_lone_pod(facts.pods[plain.pod], *known, findings);
  }
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
