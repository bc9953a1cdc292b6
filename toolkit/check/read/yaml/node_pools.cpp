// ComputeClass and PathwaysJob, which ask for nodes without a pod.
#include "check/read/yaml/kinds.hpp"

namespace tputopo::detail {

bool read_compute_class(const Node& node, Document& document) {
  for (const Node& priority : node["spec"]["priorities"].items()) {
    const Node tpu = priority["tpu"];
    if (!tpu) continue;
    NodeRequest request;
    request.claims.gke_accelerator = unless_prose(text_at(tpu, "type"));
    request.claims.machine_type = unless_prose(text_at(priority, "machineType"));
    request.claims.topology = unless_prose(text_at(tpu, "topology"));
    request.claims.chips_per_host = number_at(tpu, "count", document);
    add_node_request(request, document.file);
    document.about_tpus = true;
  }
  return true;
}

bool read_pathways_job(const Node& node, Document& document) {
  for (const Node& worker : node["spec"]["workers"].items()) {
    NodeRequest request;
    request.claims.machine_type = unless_prose(text_at(worker, "type"));
    request.claims.topology = unless_prose(text_at(worker, "topology"));
    request.slices = number_at(worker, "numSlices", document);
    add_node_request(request, document.file);
    document.about_tpus = true;
  }
  return true;
}

}  // namespace tputopo::detail
