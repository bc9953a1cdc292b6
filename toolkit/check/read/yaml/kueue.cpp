// Kueue's ResourceFlavor, ClusterQueue and LocalQueue.
#include "check/read/yaml/kinds.hpp"
#include "check/read/yaml/pod.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

bool read_resource_flavor(const Node& node, Document& document) {
  const Node labels = node["spec"]["nodeLabels"];
  NodeRequest request;
  request.needs_shape = false;
  SliceClaims& claims = request.claims;
  claims.gke_accelerator = text_of(labels[accelerator_label], "gke-tpu-accelerator");
  claims.topology = text_of(labels[topology_label], "gke-tpu-topology");
  Capacity offer{Provider::flavor, text_at(node["metadata"], "name")};
  if (claims.gke_accelerator || claims.topology) {
    document.about_tpus = true;
    const StatementId id = add_node_request(request, document.file);
    // With a Topology, a workload may take a part of a slice.
    if (!node["spec"]["topologyName"]) offer.statement = id;
  }
  document.facts.add(document.facts.offers, offer);
  return true;
}

bool read_local_queue(const Node& node, Document& document) {
  document.facts.add(document.facts.offers, {Provider::local_queue, text_at(node["metadata"], "name"), npos,
                                             text_at(node["spec"], "clusterQueue")});
  return true;
}

bool read_cluster_queue(const Node& node, Document& document) {
  const Node spec = node["spec"];
  const bool can_borrow = spec["cohort"] || spec["cohortName"];
  for (const Node& group : spec["resourceGroups"].items()) {
    for (const Node& flavor : group["flavors"].items()) {
      for (const Node& resource : flavor["resources"].items()) {
        const StatedNumber chips = count_of(text_at(resource, "nominalQuota"));
        if (resource["name"].text() != chip_resource) continue;
        document.facts.add(document.facts.offers, {Provider::cluster_queue, text_at(node["metadata"], "name"),
                                                   npos, text_at(flavor, "name")});
        if (chips.value > 0 && !can_borrow)
          document.facts.add(document.facts.quotas, {text_at(flavor, "name"), chips});
      }
    }
  }
  return true;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
