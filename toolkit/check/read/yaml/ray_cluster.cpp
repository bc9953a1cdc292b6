// The cluster spec of a RayCluster, RayJob or RayService.
#include "check/read/yaml/kinds.hpp"
#include "check/read/yaml/pod.hpp"
#include "check/workloads.hpp"

namespace tputopo::detail {
namespace {

struct RayGroup {
  StatedNumber hosts;
  StatedNumber replicas;
  bool head_is_a_host = false;  ///< Of the same slice, as before numOfHosts existed.
};

void check_ray_group(const RayGroup& group, const Pod& pod, const KnownSlice& known, Findings& findings) {
  if (group.hosts.absent() && group.head_is_a_host && known.slice.hosts() > 1) {
    const StatedNumber workers = one_by_default(group.replicas, "replicas");
    if (workers) check_whole_slices({*workers + 1, "replicas plus the head", workers.where}, known, findings);
    return;
  }
  check_host_count(one_by_default(group.hosts, "numOfHosts, being unset,"), known, findings,
                   "replicas counts slices");
  check_slice_variables(pod, group.replicas, findings);
}

/// rayStartParams.resources is JSON inside a string, with any number of layers of quotes and backslashes.
StatedNumber ray_start_tpus(const Node& group) {
  const Node resources = group["rayStartParams"]["resources"];
  std::string bare;
  for (const char c : resources.text()) {
    if (!contains("\\\"' {}", c)) bare += c;
  }
  for (Fields entries{bare, ','}; !entries.done();) {
    std::string_view entry = entries.next();
    if (!starts_with(entry, "TPU:")) continue;
    entry.remove_prefix(4);
    if (read_natural(entry) != not_a_number) return {read_natural(entry), "TPU", resources.where()};
  }
  return {};
}

}  // namespace

bool read_ray_cluster(const Node& node, Document& document) {
  if (!node["workerGroupSpecs"] && !node["headGroupSpec"]) return false;
  const MaybeSlice head = slice_of(read_pod(node["headGroupSpec"]["template"], document), {}, document);
  for (const Node& spec : node["workerGroupSpecs"].items()) {
    const Pod pod = read_pod(spec["template"], document);
    RayGroup group{count_at(spec, "numOfHosts", pod, document), count_at(spec, "replicas", pod, document)};
    const MaybeSlice known = slice_of(pod, group.hosts, document);
    if (!known) continue;
    group.head_is_a_host = head && head->slice == known->slice;
    if (head && !group.head_is_a_host && group.hosts.absent() && head->slice.hosts() > 1) {
      report_other_shapes(pod.where, "the head", *head, *known, document.findings);
      continue;
    }
    check_ray_group(group, pod, *known, document.findings);
    check_ray_resources(number_at(spec["resources"], "TPU", document).otherwise(ray_start_tpus(spec)), *known,
                        document.findings);
  }
  return true;
}

}  // namespace tputopo::detail
