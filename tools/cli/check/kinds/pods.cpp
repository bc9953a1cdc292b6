// Pod, Deployment, StatefulSet, and a pod template under any other key.
#include "check/kinds/kinds.hpp"
#include "check/pod_reader.hpp"

namespace tputopo::cli {

bool read_lone_pods(const Yaml& node, Document& document) {
  const Yaml pod_template = node["spec"]["template"];
  detail::Pod pod = read_pod(pod_template ? pod_template : node, document);
  pod.replicated = static_cast<bool>(pod_template);
  if (const detail::MaybeSlice known = slice_of(pod, {}, document))
    detail::check_lone_pod(pod, *known, document.findings);
  return true;
}

bool read_stateful_set(const Yaml& node, Document& document) {
  const detail::Pod pod = read_pod(node["spec"]["template"], document);
  const detail::StatedNumber pods =
      detail::one_by_default(count_at(node["spec"], "replicas", pod, document), "replicas, being unset,");
  const detail::MaybeSlice known = slice_of(pod, pods, document);
  // A LeaderWorkerSet owns one that holds all of a slice but its leader.
  if (known && !node["metadata"]["ownerReferences"])
    detail::check_whole_slices(pods, *known, document.findings);
  return true;
}

bool read_pod_elsewhere(const Yaml& node, Document& document) {
  const Yaml spec = node["spec"]["containers"].is_sequence() ? node["spec"] : node;
  if (!spec["containers"].is_sequence()) return false;
  slice_of(read_pod(node["metadata"], spec, document), {}, document);
  return true;
}

}  // namespace tputopo::cli
