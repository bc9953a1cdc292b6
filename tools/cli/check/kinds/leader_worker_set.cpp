// LeaderWorkerSet.
#include "check/kinds/kinds.hpp"
#include "check/pod_reader.hpp"

namespace tputopo::cli {

bool read_leader_worker_set(const Yaml& node, Document& document) {
  const Yaml group = node["spec"]["leaderWorkerTemplate"];
  detail::Pod worker = read_pod(group["workerTemplate"], document);
  std::optional<detail::Pod> own_leader;
  if (group["leaderTemplate"]) own_leader = read_pod(group["leaderTemplate"], document);
  const detail::Pod& leader = own_leader ? *own_leader : worker;
  const detail::Pod& with_chips = worker.takes_chips() ? worker : leader;

  const detail::StatedNumber size = count_at(group, "size", with_chips, document);
  const detail::StatedNumber subgroup =
      count_at(group["subGroupPolicy"], "subGroupSize", with_chips, document);
  if (own_leader) {
    own_leader->replicated = false;
    worker.replicated = size.value != 2;
  }
  const detail::MaybeSlice leader_slice =
      own_leader ? slice_of(leader, subgroup.otherwise(size), document) : detail::none;
  const detail::MaybeSlice worker_slice = slice_of(worker, subgroup.otherwise(size), document);
  detail::check_leader_worker_group({size, subgroup, &leader, &worker}, leader_slice, worker_slice,
                                    document.findings);
  return true;
}

}  // namespace tputopo::cli
