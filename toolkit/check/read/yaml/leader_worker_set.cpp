// LeaderWorkerSet.

#include "check/read/yaml/kinds.hpp"
#include "check/read/yaml/pod.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

bool read_leader_worker_set(const Node& node, Document& document) {
  const Node spec = node["spec"]["leaderWorkerTemplate"];
  PodTemplate worker = read_pod(spec["workerTemplate"], document);
  PodTemplate leader = read_pod(spec["leaderTemplate"], document);
  const Pod& with_chips = worker.takes_chips() ? worker : leader;

  LeaderWorkerGroup group;
  group.size = count_at(spec, "size", with_chips, document);
  group.subgroup_size = count_at(spec["subGroupPolicy"], "subGroupSize", with_chips, document);
  group.name = text_at(node["metadata"], "name");
  group.replicas = count_of(text_at(node["spec"], "replicas"));
  group.excludes_leader = spec["subGroupPolicy"]["subGroupPolicyType"].text() == "LeaderExcluded";
  worker.per_slice = leader.per_slice = group.subgroup_size.otherwise(group.size);
  leader.replicated = false;
  worker.replicated = !spec["leaderTemplate"] || group.size.value != 2;
  const int first_worker = spec["leaderTemplate"] ? 1 : 0;
  leader.pods = {1};
  worker.pods = group.size ? group.size.derived(*group.size - first_worker, {}) : group.size;
  for (PodTemplate* pod : {&leader, &worker}) {
    const int first = pod == &worker ? first_worker : 0;
    pod->copies_are_slices = false;
    pod->copies = one_by_default(group.replicas, "replicas");
    pod->numbers = {{"leaderworkerset.sigs.k8s.io/worker-index", first, 1},
                    {"LWS_WORKER_INDEX", first, 1},
                    {"leaderworkerset.sigs.k8s.io/size", group.size.value},
                    {"LWS_GROUP_SIZE", group.size.value},
                    {"leaderworkerset.sigs.k8s.io/group-index", 0, 0, 1}};
  }
  group.leader = add_pod(leader, document);
  group.worker = add_pod(worker, document);
  if (!spec["leaderTemplate"]) group.leader = group.worker;
  if (document.about_tpus) document.facts.add(document.facts.leader_worker_groups, group);
  return true;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
