// The cluster spec of a RayCluster, RayJob or RayService.
#include "check/read/yaml/kinds.hpp"
#include "check/read/yaml/pod.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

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
    if (read_natural(entry) != not_a_number) return text_of(resources, "TPU").as<int>(read_natural(entry));
  }
  return {};
}

}  // namespace

bool read_ray_cluster(const Node& node, Document& document) {
  if (!node["workerGroupSpecs"] && !node["headGroupSpec"]) return false;
  RayGroup group;
  const std::string_view kind = document.object["kind"].text();
  if (is_one_of(kind, "RayCluster,RayJob,RayService"))
    group.name = text_at(document.object["metadata"], "name");
  group.has_generated_name = kind != "RayCluster";
  group.head = add_pod(read_pod(node["headGroupSpec"]["template"], document), document);
  for (const Node& spec : node["workerGroupSpecs"].items()) {
    PodTemplate pod = read_pod(spec["template"], document);
    pod.per_slice = group.hosts = count_at(spec, "numOfHosts", pod, document);
    pod.copies = group.replicas = count_at(spec, "replicas", pod, document);
    group.max_replicas = count_of(text_at(spec, "maxReplicas"));
    group.pod = add_pod(pod, document);
    if (group.pod == npos) continue;
    group.ray_chips = number_at(spec["resources"], "TPU", document).otherwise(ray_start_tpus(spec));
    document.facts.add(document.facts.ray_groups, group);
  }
  return true;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
