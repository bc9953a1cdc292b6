// The cluster spec of a RayCluster, RayJob or RayService.
#include "check/kinds/kinds.hpp"
#include "check/pod_reader.hpp"

namespace tputopo::cli {
namespace {

/// rayStartParams.resources is JSON inside a string, with any number of layers of quotes and backslashes.
detail::StatedNumber ray_start_tpus(const Yaml& group) {
  const Yaml resources = group["rayStartParams"]["resources"];
  std::string bare;
  for (const char c : resources.text()) {
    if (!detail::contains("\\\"' {}", c)) bare += c;
  }
  for (detail::Fields entries{bare, ','}; !entries.done();) {
    std::string_view entry = entries.next();
    if (!detail::starts_with(entry, "TPU:")) continue;
    entry.remove_prefix(4);
    if (detail::read_natural(entry) != detail::not_a_number)
      return {detail::read_natural(entry), "TPU", resources.where()};
  }
  return {};
}

}  // namespace

bool read_ray_cluster(const Yaml& node, Document& document) {
  if (!node["workerGroupSpecs"] && !node["headGroupSpec"]) return false;
  const detail::MaybeSlice head =
      slice_of(read_pod(node["headGroupSpec"]["template"], document), {}, document);
  for (const Yaml& spec : node["workerGroupSpecs"].items()) {
    const detail::Pod pod = read_pod(spec["template"], document);
    detail::RayGroup group{count_at(spec, "numOfHosts", pod, document),
                           count_at(spec, "replicas", pod, document)};
    const detail::MaybeSlice known = slice_of(pod, group.hosts, document);
    if (!known) continue;
    group.head_is_a_host = head && head->slice == known->slice;
    if (head && !group.head_is_a_host && group.hosts.absent() && head->slice.hosts() > 1) {
      detail::report_other_shapes(pod.where, "the head", *head, *known, document.findings);
      continue;
    }
    detail::check_ray_group(group, pod, *known, document.findings);
    detail::check_ray_resources(ray_start_tpus(spec), *known, document.findings);
  }
  return true;
}

}  // namespace tputopo::cli
