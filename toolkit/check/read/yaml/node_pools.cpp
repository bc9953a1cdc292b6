// ComputeClass and PathwaysJob, which ask for nodes without a pod.
#include "check/read/yaml/kinds.hpp"

namespace tputopo::detail {
namespace {

void check_node_request(const SliceClaims& claims, Document& document) {
  document.about_tpus = true;
  if (resolve(claims, document.supplied, document.findings)) return document.findings.judged();
  if (claims.topology) return;
  document.findings.incomplete(claims.topology.where,
                               {"the topology is ", claims.topology.unreadable ? "a placeholder" : "not set"},
                               {"the check needs the slice's shape"},
                               {"check the rendered file, or ", document.findings.how_to_supply()});
}

}  // namespace

bool read_compute_class(const Node& node, Document& document) {
  for (const Node& priority : node["spec"]["priorities"].items()) {
    const Node tpu = priority["tpu"];
    if (!tpu) continue;
    check_node_request({{},
                        text_at(tpu, "type"),
                        text_at(priority, "machineType"),
                        text_at(tpu, "topology"),
                        number_at(tpu, "count", document)},
                       document);
  }
  return true;
}

bool read_pathways_job(const Node& node, Document& document) {
  for (const Node& worker : node["spec"]["workers"].items()) {
    check_node_request({{}, {}, text_at(worker, "type"), text_at(worker, "topology")}, document);
    check_slice_count(number_at(worker, "numSlices", document), document.findings);
  }
  return true;
}

}  // namespace tputopo::detail
