#include "check/pod_reader.hpp"

namespace tputopo::cli {
namespace {

constexpr std::string_view chip_resource = "google.com/tpu";

/// A node label's value: from nodeSelector, or from a required affinity that allows just one.
detail::StatedText selected_label(const Yaml& spec, std::string_view label) {
  const std::string_view name = label.substr(label.find('/') + 1);
  if (const Yaml value = spec["nodeSelector"][label]) return text_of(value, name);
  const std::vector<Yaml> terms =
      spec["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]["nodeSelectorTerms"]
          .items();
  if (terms.size() != 1) return {};
  for (const Yaml& expression : terms.front()["matchExpressions"].items()) {
    if (expression["key"].text() != label || expression["operator"].text() != "In") continue;
    const std::vector<Yaml> values = expression["values"].items();
    if (values.size() == 1) return text_of(values.front(), name);
  }
  return {};
}

bool is_typed_scalar(const Yaml& value) {
  std::string_view text = value.text();
  detail::strip_prefix(text, "-");
  return value.is_plain() &&
         (detail::read_natural(text) != detail::not_a_number || text == "true" || text == "false");
}

void read_pathways_arguments(const Yaml& container, Document& document) {
  constexpr std::string_view flag = "--instance_type";
  for (const Yaml& argument : container["args"].items()) {
    std::string_view value = argument.text();
    if (!detail::strip_prefix(value, flag) || !detail::strip_prefix(value, "=") ||
        !detail::starts_with(value, "tpu"))
      continue;
    if (!detail::is_placeholder(value) && detail::contains(value, ':')) {
      document.pathways_instances.push_back({value, flag, argument.where()});
    }
  }
}

}  // namespace

void read_env_list(const Yaml& list, Dump& variables, Document& document) {
  for (const Yaml& item : list.items()) {
    const std::string_view name = detail::checked_variable(item["name"].text());
    if (name.empty()) continue;
    const Yaml value = item["value"];
    const bool known = item["valueFrom"] ? false : !text_of(value, name).unreadable;
    variables.set(name, known ? value.text() : "$(unknown)", value ? value.where() : item["name"].where());
    if (is_typed_scalar(value) && (detail::contains(name, "TPU") || detail::contains(name, "MEGASCALE"))) {
      document.findings.error(detail::Code::wrong_type, value.where(),
                              {name, " is ", value.text(), " without quotes"},
                              {"Kubernetes takes only a string here"}, {"write \"", value.text(), "\""});
    }
  }
}

detail::Pod read_pod(const Yaml& pod_template, Document& document) {
  return read_pod(pod_template["metadata"], pod_template["spec"], document);
}

detail::Pod read_pod(const Yaml& metadata, const Yaml& spec, Document& document) {
  detail::Pod pod;
  pod.where = spec.where();
  pod.selectors.gke_accelerator = selected_label(spec, "cloud.google.com/gke-tpu-accelerator");
  pod.selectors.topology = selected_label(spec, "cloud.google.com/gke-tpu-topology");
  pod.slice_topology =
      text_of(metadata["annotations"]["cloud.google.com/gke-tpu-slice-topology"], "gke-tpu-slice-topology");
  for (const Yaml& container : spec["containers"].items()) {
    const Yaml resources = container["resources"];
    detail::Container read;
    read.requests = number_at(resources["requests"], chip_resource, document);
    read.limits = number_at(resources["limits"], chip_resource, document);
    read_env_list(container["env"], read.variables, document);
    read_pathways_arguments(container, document);
    if (!read.chips().absent() || detail::DumpAccess::first_tpu_variable(read.variables))
      pod.containers.push_back(std::move(read));
  }
  for (const Yaml& container : spec["initContainers"].items()) read_pathways_arguments(container, document);
  // A claim may be for a network card or a GPU, so it counts only beside a TPU selector.
  pod.claims_devices = pod.selects_tpus() && spec["resourceClaims"];
  if (pod.takes_chips())
    pod.selectors.machine_type = selected_label(spec, "node.kubernetes.io/instance-type");
  document.about_tpus = document.about_tpus || pod.takes_chips() || pod.selects_tpus();
  return pod;
}

detail::MaybeSlice slice_of(const detail::Pod& pod, const detail::StatedNumber& pods, Document& document) {
  const detail::MaybeSlice known = detail::check_pod(pod, pods.value, document.supplied, document.findings);
  if (known) document.slices.push_back(*known);
  return known;
}

detail::StatedNumber count_at(const Yaml& parent, std::string_view key, const detail::Pod& pod,
                              Document& document) {
  if (!pod.takes_chips()) return {};
  const detail::StatedNumber count = number_at(parent, key, document);
  if (count && !parent[key].is_plain()) {
    document.findings.error(detail::Code::wrong_type, count.where, {key, " is the string \"", *count, "\""},
                            {"Kubernetes takes only a number here"}, {"remove the quotes"});
  }
  return count;
}

}  // namespace tputopo::cli
