// Cloud TPU API nodes: in a Ray autoscaler config, and as `gcloud compute tpus tpu-vm describe` prints them.
#include "check/read/yaml/kinds.hpp"
#include "hosts/describe.hpp"
#include "tputopo/check/environment_facts.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

/// None if it names no TPU.
std::optional<TpuVm> read_node(const Description& node, Document& document) {
  const Node config = node["acceleratorConfig"];
  const TpuVm tpu{text_of(node["acceleratorType"], "acceleratorType").otherwise(text_at(config, "type")),
                  text_at(config, "topology"), text_of(node["runtimeVersion"], "runtimeVersion")};
  if (tpu.name.absent()) return std::nullopt;
  document.about_tpus = true;
  return tpu;
}

void read_description(const Description& node, Document& document) {
  std::optional<TpuVm> tpu = read_node(node, document);
  if (!tpu) return;
  const Node endpoints = node["networkEndpoints"];
  std::vector<std::string_view> addresses;
  for (const Node& endpoint : worker_endpoints(endpoints, node["networkConfigs"]))
    addresses.push_back(endpoint["ipAddress"].text());
  if (const std::string_view state = node["state"].text(); endpoints && (state.empty() || state == "READY"))
    tpu->endpoints = {static_cast<int>(addresses.size()), "the number of networkEndpoints",
                      endpoints.where()};
  add_tpu_vm(*tpu, document.file);
  if (const std::string_view repeated = repeated_entry(addresses); !repeated.empty())
    document.file.add_problem(FormatProblem::Kind::repeated_address,
                              {repeated, "networkEndpoints", endpoints.where()});
}

}  // namespace

bool read_ray_autoscaler(const Node& node, Document& document) {
  const Node types = node["available_node_types"];
  for (const auto& [name, type] : types.members()) {
    std::optional<TpuVm> tpu = read_node(descriptions_in(type["node_config"]).back(), document);
    if (!tpu) continue;
    tpu->ray_chips = number_at(type["resources"], "TPU", document);
    add_tpu_vm(*tpu, document.file);
  }
  return types.is_mapping();
}

bool read_tpu_description(const Node& node, Document& document) {
  // A GPU's config has acceleratorType too, but none of these.
  if (!node["networkEndpoints"] && !node["runtimeVersion"] && !node["acceleratorConfig"]["topology"])
    return false;
  for (const Description& tpu : descriptions_in(node)) read_description(tpu, document);
  document.allows_repeated_keys = true;
  return document.about_tpus;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
