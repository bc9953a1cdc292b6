// Rules on how many pods each kind of Kubernetes workload gives a slice.
#pragma once

#include <optional>

#include "tputopo/check/pod.hpp"

namespace tputopo::detail {

/// A count that Kubernetes takes as 1 when it is left out.
inline StatedNumber one_by_default(const StatedNumber& count, std::string_view unset_name) {
  return count.absent() ? StatedNumber{1, unset_name, count.where} : count;
}

/// Multislice variables in a template that `replicas` slices share.
inline void check_slice_variables(const Pod& pod, const StatedNumber& replicas, Findings& findings) {
  if (!replicas) return;
  for (const Container& container : pod.containers) {
    const StatedText slices = DumpAccess::find(container.variables, "MEGASCALE_NUM_SLICES");
    if (slices && read_natural(*slices) != *replicas) {
      findings.warning(Code::slice_count, slices.where, {said(slices)}, {said(replicas)},
                       {"make them equal, unless the autoscaler or other groups add the slices"});
    }
    const StatedText id = DumpAccess::find(container.variables, "MEGASCALE_SLICE_ID");
    if (id && *replicas > 1 && !(slices && *slices == "1")) {
      findings.error(Code::slice_id, id.where, {said(id), " in every slice"},
                     {"each of the ", *replicas, " needs its own"},
                     {"leave it to GKE, or take it from the job's index with valueFrom"});
    }
  }
}

struct BatchJob {
  StatedNumber parallelism;
  StatedNumber completions;
  StatedText completion_mode;
  StatedText subdomain;
  bool in_jobset = false;
  StatedNumber replicas;  ///< A JobSet's slices.
};

inline void check_batch_job(const BatchJob& job, const KnownSlice& known, Findings& findings) {
  const int hosts = known.slice.hosts();
  if (hosts == 1) return;  // Any number of pods are as many slices.
  const StatedNumber pods = one_by_default(job.parallelism, "parallelism, being unset,");
  if (job.in_jobset && pods.value == 1 && job.replicas.value == hosts) {
    findings.warning(Code::hosts_in_replicas, job.replicas.where,
                     {said(job.replicas), " and parallelism is 1"},
                     {"replicas counts slices, and parallelism the ", hosts, " hosts of each"},
                     {"make parallelism and completions ", hosts, ", and replicas 1"});
    return;
  }
  const bool pods_right = check_host_count(pods, known, findings, "completions too");
  if (pods_right && job.completions && *job.completions != hosts) {
    findings.error(Code::completions, job.completions.where, {said(job.completions)},
                   {"all ", hosts, " pods of ", known.text(), " must run at once"}, {"make it ", hosts});
  } else if (pods_right && job.completions.absent()) {
    findings.add(job.in_jobset ? Severity::warning : Severity::error, Code::completions, pods.where,
                 {"completions is not set"}, {"an Indexed Job needs it"}, {"add completions: ", hosts});
  }
  const StatedText& mode = job.completion_mode;
  if (mode ? *mode != "Indexed" : mode.absent() && !job.in_jobset) {
    findings.error(Code::not_indexed, mode ? mode.where : pods.where,
                   {mode ? said(mode) : Text<127>{"completionMode is not set"}},
                   {"the pods of a multi-host Job take their worker ids from their indexes"},
                   {"set completionMode: Indexed"});
  }
  if (!job.in_jobset && job.subdomain.absent()) {
    findings.warning(Code::no_subdomain, job.subdomain.where, {"the pod has no subdomain"},
                     {"its ", hosts, " hosts find each other by name"},
                     {"set subdomain to the name of a headless Service"});
  }
}

/// A Pod or Deployment, whose pods know nothing of each other.
inline void check_lone_pod(const Pod& pod, const KnownSlice& known, Findings& findings) {
  if (known.slice.hosts() == 1) return;
  findings.warning(
      Code::multi_host_pod, pod.slice_topology.otherwise(pod.selectors.topology).where,
      {"this pod stands alone"}, {known.text(), " needs ", known.slice.hosts(), " pods that start together"},
      {"use a JobSet, an Indexed Job or a LeaderWorkerSet, unless this is a dump of one such pod"});
}

/// Pods that fill any whole number of slices.
inline void check_whole_slices(const StatedNumber& pods, const KnownSlice& known, Findings& findings) {
  if (pods && *pods % known.slice.hosts() != 0)
    check_host_count(pods, known, findings, "or a multiple of that");
}

/// A leader or head that should be a host of its workers' slice, but selects another.
inline void report_other_shapes(Position where, std::string_view who, const KnownSlice& own,
                                const KnownSlice& workers, Findings& findings) {
  const bool spans_hosts = own.slice.hosts() > 1 || workers.slice.hosts() > 1;
  findings.add(spans_hosts ? Severity::error : Severity::warning, Code::group_shapes, where,
               {who, " selects ", own.text()}, {"the workers select ", workers.text()},
               {"give both the same selectors"});
}

struct LeaderWorkerGroup {
  StatedNumber size;
  StatedNumber subgroup_size;
  const Pod* leader;
  const Pod* worker;
};

inline void check_injection(const Pod& pod, Findings& findings) {
  for (const Container& container : pod.containers) {
    const StatedText id = DumpAccess::find(container.variables, "TPU_WORKER_ID");
    const StatedText hosts = DumpAccess::find(container.variables, "TPU_WORKER_HOSTNAMES");
    if (id.absent() == hosts.absent()) continue;
    findings.warning(Code::missing_variable, id.otherwise(hosts).where, {id.otherwise(hosts).name, " is set"},
                     {"LeaderWorkerSet then injects nothing, not even ", id.absent() ? id.name : hosts.name},
                     {"set both, or neither"});
  }
}

inline void check_leader_worker_group(const LeaderWorkerGroup& group, const MaybeSlice& leader,
                                      const MaybeSlice& worker, Findings& findings) {
  if (leader && worker && !is_same_shape(*leader, *worker) && group.subgroup_size.absent()) {
    report_other_shapes(group.leader->where, "the leader", *leader, *worker, findings);
    return;
  }
  const MaybeSlice& known = worker ? worker : leader;
  if (!known || known->slice.hosts() == 1) return;
  if (group.leader != group.worker) check_injection(*group.leader, findings);
  check_injection(*group.worker, findings);

  StatedNumber pods = one_by_default(group.size, "size, being unset,");
  const bool idle_leader = !group.leader->takes_chips();
  if (pods && idle_leader) pods = {*pods - 1, "size, less the leader that has no chips,", pods.where};
  if (pods && !group.worker->takes_chips()) pods = {1, "the number of pods with chips", pods.where};
  if (group.subgroup_size.absent()) {
    check_host_count(pods, *known, findings,
                     idle_leader ? "size is one more, for the leader" : "replicas counts slices");
  } else if (check_host_count(group.subgroup_size, *known, findings)) {
    check_whole_slices(pods, *known, findings);
  }
}

/// Ray's count of a host's TPUs, in an autoscaler config or in rayStartParams.
inline void check_ray_resources(const StatedNumber& tpus, const KnownSlice& known, Findings& findings) {
  const int chips = known.slice.chips_per_host();
  if (!tpus) return;
  if (*tpus == chips) return findings.judged();
  // Ray's own older example gives each host one token, and some count devices.
  const bool idiom = *tpus == 1 || (known.generation_known && *tpus == known.slice.devices_per_host());
  findings.add(idiom ? Severity::warning : Severity::error, Code::ray_resources, tpus.where,
               {"Ray's TPU resource is ", *tpus},
               {"a host of ", known.text(), " has ", Counted{chips, "chip"}},
               {"make it ", chips, idiom ? ", unless your tasks count the same way" : ""});
}

struct RayGroup {
  StatedNumber hosts;
  StatedNumber replicas;
  bool head_is_a_host = false;  ///< Of the same slice, as before numOfHosts existed.
};

inline void check_ray_group(const RayGroup& group, const Pod& pod, const KnownSlice& known,
                            Findings& findings) {
  if (group.hosts.absent() && group.head_is_a_host && known.slice.hosts() > 1) {
    const StatedNumber workers = one_by_default(group.replicas, "replicas");
    if (workers) check_whole_slices({*workers + 1, "replicas plus the head", workers.where}, known, findings);
    return;
  }
  check_host_count(one_by_default(group.hosts, "numOfHosts, being unset,"), known, findings,
                   "replicas counts slices");
  check_slice_variables(pod, group.replicas, findings);
}

/// Pathways' --instance_type must name the slice that its workers select.
inline void check_pathways_instance(const StatedText& instance, const std::vector<KnownSlice>& workers,
                                    Findings& findings) {
  const MaybeSlice named = resolve({instance}, findings);
  if (!named || workers.empty()) return;
  for (const KnownSlice& worker : workers) {
    if (is_same_shape(worker, *named)) return;
  }
  findings.error(Code::topology_mismatch, instance.where, {said(instance)},
                 {"the workers select ", workers.front().text()}, {"make them agree"});
}

}  // namespace tputopo::detail
