// Kueue's ResourceFlavor and ClusterQueue.
#include "check/read/yaml/kinds.hpp"
#include "check/read/yaml/pod.hpp"

namespace tputopo::detail {

bool read_resource_flavor(const Node& node, Document& document) {
  const Node labels = node["spec"]["nodeLabels"];
  NodeRequest request;
  request.needs_shape = false;
  SliceClaims& claims = request.claims;
  claims.gke_accelerator = text_of(labels[accelerator_label], "gke-tpu-accelerator");
  claims.topology = text_of(labels[topology_label], "gke-tpu-topology");
  if (!claims.gke_accelerator && !claims.topology) return true;
  document.about_tpus = true;
  const StatementId id = add_node_request(request, document.file);
  // With a Topology, a workload may take a part of a slice.
  if (!node["spec"]["topologyName"])
    document.facts.add(document.facts.offers, {Provider::flavor, text_at(node["metadata"], "name"), id});
  return true;
}

bool read_cluster_queue(const Node& node, Document& document) {
  const Node spec = node["spec"];
  if (spec["cohort"] || spec["cohortName"]) return true;  // It can borrow.
  for (const Node& group : spec["resourceGroups"].items()) {
    for (const Node& flavor : group["flavors"].items()) {
      for (const Node& resource : flavor["resources"].items()) {
        const StatedNumber chips = count_of(text_at(resource, "nominalQuota"));
        if (resource["name"].text() == chip_resource && chips.value > 0)
          document.facts.add(document.facts.quotas, {text_at(flavor, "name"), chips});
      }
    }
  }
  return true;
}

}  // namespace tputopo::detail
