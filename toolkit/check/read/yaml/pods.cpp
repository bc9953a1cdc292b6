// Pod, Deployment, StatefulSet, and a pod template or its selectors under any other key.
#include "check/read/yaml/kinds.hpp"
#include "check/read/yaml/pod.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

bool read_lone_pods(const Node& node, Document& document) {
  const Node pod_template = node["spec"]["template"];
  PodTemplate pod = read_pod(pod_template ? pod_template : node, document);
  pod.replicated = static_cast<bool>(pod_template);
  if (const PodIndex index = add_pod(pod, document); index != npos)
    document.facts.add(document.facts.plain_pods, {index});
  return true;
}

bool read_stateful_set(const Node& node, Document& document) {
  PodTemplate pod = read_pod(node["spec"]["template"], document);
  pod.per_slice = one_by_default(count_at(node["spec"], "replicas", pod, document), "replicas, being unset,");
  pod.pods = pod.per_slice;
  if (!node["spec"]["ordinals"]) pod.numbers = {{"apps.kubernetes.io/pod-index", 0, 1}};
  // A LeaderWorkerSet owns one that holds all of a slice but its leader.
  if (const PodIndex index = add_pod(pod, document); index != npos && !node["metadata"]["ownerReferences"])
    document.facts.add(document.facts.plain_pods, {index, /*is_stateful=*/true});
  return true;
}

bool read_pod_elsewhere(const Node& node, Document& document) {
  const Node spec = node["spec"]["containers"].is_sequence() ? node["spec"] : node;
  if (!spec["containers"].is_sequence()) return false;
  PodTemplate pod = read_pod(node["metadata"], spec, document);
  pod.is_loose = true;
  add_pod(pod, document);
  return true;
}

/// As in Helm values. A chart may scale the chips that stand beside them, so those are not read.
bool read_selectors_elsewhere(const Node& node, Document& document) {
  PodTemplate pod;
  pod.where = node.where();
  pod.is_loose = true;
  pod.selectors.gke_accelerator =
      unknown_if_placeholder(text_of(node[accelerator_label], "gke-tpu-accelerator"));
  pod.selectors.topology = unknown_if_placeholder(text_of(node[topology_label], "gke-tpu-topology"));
  if (!pod.selectors.gke_accelerator || !pod.selectors.topology) return false;
  pod.selectors.gke_accelerator = pod.selectors.gke_accelerator.inferred();
  pod.selectors.topology = pod.selectors.topology.inferred();
  add_pod(pod, document);
  return false;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
