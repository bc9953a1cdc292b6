// Cloud TPU API nodes: in a Ray autoscaler config, and as `gcloud compute tpus tpu-vm describe` prints them.
#include "check/kinds/kinds.hpp"
#include "tputopo/check/workloads.hpp"

namespace tputopo::cli {
namespace {

detail::MaybeSlice slice_of_node(const Yaml& node, std::optional<int> hosts, Document& document) {
  const Yaml config = node["acceleratorConfig"];
  detail::SliceClaims claims;
  claims.accelerator = text_at(node, "acceleratorType").otherwise(text_at(config, "type"));
  claims.topology = text_at(config, "topology");
  claims.hosts = hosts;
  if (claims.accelerator.absent()) return detail::none;
  document.about_tpus = true;
  if (claims.accelerator.unreadable && !document.supplied) {
    document.findings.incomplete(claims.accelerator.where, {"the accelerator is a placeholder"},
                                 {"the check needs the slice's shape"},
                                 {"give the slice with --accelerator"});
    return detail::none;
  }
  return detail::resolve(claims, document.supplied, document.findings);
}

}  // namespace

bool read_ray_autoscaler(const Yaml& node, Document& document) {
  const Yaml types = node["available_node_types"];
  for (const auto& [name, type] : types.members()) {
    const detail::MaybeSlice known = slice_of_node(type["node_config"], std::nullopt, document);
    if (!known) continue;
    const detail::StatedNumber tpus = number_at(type["resources"], "TPU", document);
    if (!tpus) document.findings.judged();
    detail::check_ray_resources(tpus, *known, document.findings);
  }
  return types.is_mapping();
}

bool read_tpu_description(const Yaml& node, Document& document) {
  // A GPU's config has acceleratorType too, but none of these.
  if (!node["networkEndpoints"] && !node["runtimeVersion"] && !node["acceleratorConfig"]["topology"])
    return false;
  const Yaml endpoints = node["networkEndpoints"];
  const std::string_view state = node["state"].text();
  detail::StatedNumber hosts;
  if (endpoints && (state.empty() || state == "READY")) {
    hosts = {static_cast<int>(endpoints.items().size()), "the number of networkEndpoints", endpoints.where()};
  }
  const detail::MaybeSlice known = slice_of_node(node, hosts.value, document);
  if (!known) return document.about_tpus;
  document.findings.judged();
  detail::check_host_count(hosts, *known, document.findings, "describe the TPU again once it is READY");
  std::vector<std::string_view> addresses;
  for (const Yaml& endpoint : endpoints.items()) addresses.push_back(endpoint["ipAddress"].text());
  if (const std::string_view repeated = detail::repeated_entry(addresses); !repeated.empty()) {
    document.findings.error(detail::Code::duplicate_host, endpoints.where(),
                            {"networkEndpoints repeats ", detail::Quoted{repeated}},
                            {"each worker is a host of its own"}, {"describe the TPU again"});
  }
  return true;
}

}  // namespace tputopo::cli
