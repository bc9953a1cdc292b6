// Cloud TPU API nodes: in a Ray autoscaler config, and as `gcloud compute tpus tpu-vm describe` prints them.
#include "check/read/yaml/kinds.hpp"
#include "check/rules/hardware.hpp"
#include "check/workloads.hpp"
#include "hosts/describe.hpp"

namespace tputopo::detail {
namespace {

MaybeSlice slice_of_node(const Description& node, Document& document, bool is_all_there_is = true) {
  const Node config = node["acceleratorConfig"];
  const StatedText name =
      text_of(node["acceleratorType"], "acceleratorType").otherwise(text_at(config, "type"));
  if (name.absent()) return none;
  document.about_tpus = true;
  const TpuVm tpu{name,
                  text_at(config, "topology"),
                  text_of(node["runtimeVersion"], "runtimeVersion"),
                  {},
                  is_all_there_is};
  const std::optional<Target> target = check_tpu_vm(tpu, document.file);
  return target ? MaybeSlice{target->known} : none;
}

void check_description(const Description& node, Document& document) {
  MaybeSlice known = slice_of_node(node, document);
  const std::string_view state = node["state"].text();
  if (!known || !node["networkEndpoints"]) return;
  std::vector<std::string_view> addresses;
  for (const Node& endpoint : worker_endpoints(node["networkEndpoints"], node["networkConfigs"]))
    addresses.push_back(endpoint["ipAddress"].text());
  const StatedNumber hosts{static_cast<int>(addresses.size()), "the number of networkEndpoints",
                           node["networkEndpoints"].where()};
  const bool other_layout = has_two_layouts(known->slice) &&
                            *hosts * usual_chips_per_host(row_of(known->slice)) == known->slice.chips();
  if ((state.empty() || state == "READY") && !other_layout)
    check_host_count(hosts, *known, document.findings, "describe the TPU again once it is READY");
  if (const std::string_view repeated = repeated_entry(addresses); !repeated.empty()) {
    document.findings.error(Code::duplicate_host, hosts.where,
                            {"networkEndpoints repeats ", Quoted{repeated}},
                            {"each worker is a host of its own"}, {"describe the TPU again"});
  }
}

}  // namespace

bool read_ray_autoscaler(const Node& node, Document& document) {
  const Node types = node["available_node_types"];
  for (const auto& [name, type] : types.members()) {
    const MaybeSlice known =
        slice_of_node(descriptions_in(type["node_config"]).back(), document, !type["resources"]["TPU"]);
    if (!known) continue;
    const StatedNumber tpus = number_at(type["resources"], "TPU", document);
    check_ray_resources(tpus, *known, document.findings);
  }
  return types.is_mapping();
}

bool read_tpu_description(const Node& node, Document& document) {
  // A GPU's config has acceleratorType too, but none of these.
  if (!node["networkEndpoints"] && !node["runtimeVersion"] && !node["acceleratorConfig"]["topology"])
    return false;
  for (const Description& tpu : descriptions_in(node)) check_description(tpu, document);
  document.allows_repeated_keys = true;
  return document.about_tpus;
}

}  // namespace tputopo::detail
