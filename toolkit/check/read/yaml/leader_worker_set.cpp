// LeaderWorkerSet.
#include <algorithm>

#include "check/read/yaml/kinds.hpp"
#include "check/read/yaml/pod.hpp"
#include "check/workloads.hpp"

namespace tputopo::detail {
namespace {

struct LeaderWorkerGroup {
  StatedNumber size;
  StatedNumber subgroup_size;
  const Pod* leader;
  const Pod* worker;
};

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

void check_leader_worker_group(const LeaderWorkerGroup& group, const MaybeSlice& leader,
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

}  // namespace

bool read_leader_worker_set(const Node& node, Document& document) {
  const Node group = node["spec"]["leaderWorkerTemplate"];
  Pod worker = read_pod(group["workerTemplate"], document);
  std::optional<Pod> own_leader;
  if (group["leaderTemplate"]) own_leader = read_pod(group["leaderTemplate"], document);
  const Pod& leader = own_leader ? *own_leader : worker;
  const Pod& with_chips = worker.takes_chips() ? worker : leader;

  const StatedNumber size = count_at(group, "size", with_chips, document);
  const StatedNumber subgroup = count_at(group["subGroupPolicy"], "subGroupSize", with_chips, document);
  if (group["subGroupPolicy"]["subGroupPolicyType"].text() == "LeaderExcluded" && size && subgroup &&
      *subgroup > 0 && (*size - 1) % *subgroup != 0) {
    document.findings.error(
        Code::host_count, size.where, {said(size)},
        {"under LeaderExcluded, size less one must be a multiple of subGroupSize, which is ", *subgroup},
        {"make it ", std::max(*size / *subgroup, 1) * *subgroup + 1, ", with a leader that has no chips"});
  }
  if (own_leader) {
    own_leader->replicated = false;
    worker.replicated = size.value != 2;
  }
  const MaybeSlice leader_slice = own_leader ? slice_of(leader, subgroup.otherwise(size), document) : none;
  const MaybeSlice worker_slice = slice_of(worker, subgroup.otherwise(size), document);
  check_leader_worker_group({size, subgroup, &leader, &worker}, leader_slice, worker_slice,
                            document.findings);
  return true;
}

}  // namespace tputopo::detail
