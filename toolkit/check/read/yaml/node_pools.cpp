// ComputeClass, PathwaysJob and resource claims, which ask for TPUs without a pod.
#include "check/read/yaml/kinds.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

bool read_compute_class(const Node& node, Document& document) {
  const StatedText name = text_at(node["metadata"], "name");
  for (const Node& priority : node["spec"]["priorities"].items()) {
    const Node tpu = priority["tpu"];
    // It may also fall back on pools that it only names.
    if (!tpu && priority["nodepools"])
      document.facts.add(document.facts.offers, {Provider::compute_class, name});
    if (!tpu) continue;
    NodeRequest request;
    request.claims.gke_accelerator = unknown_if_placeholder(text_at(tpu, "type"));
    request.claims.machine_type = unknown_if_placeholder(text_at(priority, "machineType"));
    request.claims.topology = unknown_if_placeholder(text_at(tpu, "topology"));
    request.claims.chips_per_host = number_at(tpu, "count", document);
    document.facts.add(document.facts.offers,
                       {Provider::compute_class, name, add_node_request(request, document.file)});
    add_named_value(NamedValue::Kind::class_topology, name, request.claims.topology, document.file);
    document.about_tpus = true;
  }
  return true;
}

bool read_resource_claim(const Node& node, Document& document) {
  node["spec"].walk([&](const Node& request) {
    if (request["deviceClassName"].text() == "tpu.google.com")
      document.file.tpu_claims.emplace(node["metadata"]["name"].text());
    return false;
  });
  return true;
}

bool read_pathways_job(const Node& node, Document& document) {
  const std::vector<Node> workers = node["spec"]["workers"].items();
  document.helpers = node["spec"]["controller"]["template"]["spec"]["containers"].items();
  for (const Node& worker : workers) {
    NodeRequest request;
    request.claims.machine_type = unknown_if_placeholder(text_at(worker, "type"));
    request.claims.topology = unknown_if_placeholder(text_at(worker, "topology"));
    request.slices = number_at(worker, "numSlices", document);
    const StatementId slice = add_node_request(request, document.file);
    if (workers.size() == 1) document.pathways_slice = slice;
    document.about_tpus = true;
  }
  return true;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
