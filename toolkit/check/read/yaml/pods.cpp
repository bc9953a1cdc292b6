// Pod, Deployment, StatefulSet, and a pod template under any other key.
#include "check/read/yaml/kinds.hpp"
#include "check/read/yaml/pod.hpp"
#include "check/workloads.hpp"

namespace tputopo::detail {
namespace {

/// A Pod or Deployment, whose pods know nothing of each other.
void check_lone_pod(const Pod& pod, const KnownSlice& known, Findings& findings) {
  if (known.slice.hosts() == 1) return;
  findings.warning(
      Code::multi_host_pod, pod.slice_topology.otherwise(pod.selectors.topology).where,
      {"this pod stands alone"}, {known.text(), " needs ", known.slice.hosts(), " pods that start together"},
      {"use a JobSet, an Indexed Job or a LeaderWorkerSet, unless this is a dump of one such pod"});
}

}  // namespace

bool read_lone_pods(const Node& node, Document& document) {
  const Node pod_template = node["spec"]["template"];
  Pod pod = read_pod(pod_template ? pod_template : node, document);
  pod.replicated = static_cast<bool>(pod_template);
  if (const MaybeSlice known = slice_of(pod, {}, document)) check_lone_pod(pod, *known, document.findings);
  return true;
}

bool read_stateful_set(const Node& node, Document& document) {
  const Pod pod = read_pod(node["spec"]["template"], document);
  const StatedNumber pods =
      one_by_default(count_at(node["spec"], "replicas", pod, document), "replicas, being unset,");
  const MaybeSlice known = slice_of(pod, pods, document);
  // A LeaderWorkerSet owns one that holds all of a slice but its leader.
  if (known && !node["metadata"]["ownerReferences"]) check_whole_slices(pods, *known, document.findings);
  return true;
}

bool read_pod_elsewhere(const Node& node, Document& document) {
  const Node spec = node["spec"]["containers"].is_sequence() ? node["spec"] : node;
  if (!spec["containers"].is_sequence()) return false;
  slice_of(read_pod(node["metadata"], spec, document), {}, document);
  return true;
}

}  // namespace tputopo::detail
