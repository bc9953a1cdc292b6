// Kueue's ResourceFlavor and ClusterQueue.
#include "check/read/yaml/kinds.hpp"
#include "check/read/yaml/pod.hpp"

namespace tputopo::detail {

bool read_resource_flavor(const Node& node, Document& document) {
  const Node labels = node["spec"]["nodeLabels"];
  SliceClaims claims;
  claims.gke_accelerator = text_of(labels[accelerator_label], "gke-tpu-accelerator");
  claims.topology = text_of(labels[topology_label], "gke-tpu-topology");
  if (!claims.gke_accelerator && !claims.topology) return true;
  document.about_tpus = true;
  document.findings.judged();
  const MaybeSlice known = resolve(claims, document.findings);
  // With a Topology, a workload may take a part of a slice.
  if (known && !node["spec"]["topologyName"])
    document.file.inventory.flavors.emplace(node["metadata"]["name"].text(), *known);
  return true;
}

bool read_cluster_queue(const Node& node, Document& document) {
  const Node spec = node["spec"];
  if (spec["cohort"] || spec["cohortName"]) return true;  // It can borrow.
  for (const Node& group : spec["resourceGroups"].items()) {
    for (const Node& flavor : group["flavors"].items()) {
      for (const Node& resource : flavor["resources"].items()) {
        const int chips = read_natural(resource["nominalQuota"].text());
        if (resource["name"].text() == chip_resource && chips > 0)
          document.file.inventory.quotas.push_back(
              {std::string{flavor["name"].text()}, chips, resource["nominalQuota"].where()});
      }
    }
  }
  return true;
}

}  // namespace tputopo::detail
