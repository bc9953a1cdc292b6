#include "check/read/yaml/pod.hpp"

#include <algorithm>

namespace tputopo::detail {
namespace {

/// Helm values may keep a part of the pod's spec under a key of their own, which the chart merges in.
Node selectors_of(const Node& spec) {
  if (spec["nodeSelector"]) return spec["nodeSelector"];
  for (const auto& [key, part] : spec.members()) {
    if (part["nodeSelector"]) return part["nodeSelector"];
  }
  return {};
}

/// A node label's value: from nodeSelector, or from a required affinity that allows just one.
StatedText selected_label(const Node& spec, std::string_view label) {
  const std::string_view name = label.substr(label.find('/') + 1);
  if (const Node value = selectors_of(spec)[label]) return unless_prose(text_of(value, name));
  const std::vector<Node> terms =
      spec["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]["nodeSelectorTerms"]
          .items();
  if (terms.size() != 1) return {};
  for (const Node& expression : terms.front()["matchExpressions"].items()) {
    if (expression["key"].text() != label || expression["operator"].text() != "In") continue;
    const std::vector<Node> values = expression["values"].items();
    if (values.size() == 1) return text_of(values.front(), name);
  }
  return {};
}

/// What YAML 1.1, which kubectl reads, takes for a number or a boolean.
bool is_typed_scalar(const Node& value) {
  std::string_view text = value.text();
  if (!value.is_plain()) return false;
  for (const std::string_view word : {"true", "false", "yes", "no", "on", "off", "y", "n"}) {
    const bool one_case = std::all_of(text.begin(), text.end(), is_upper) ||
                          (text.size() > 1 && text.substr(1) == word.substr(1)) || text == word;
    if (equal_ignoring_case(text, word) && one_case) return true;
  }
  if (!strip_prefix(text, "-")) strip_prefix(text, "+");
  if (strip_prefix(text, "0x"))
    return !text.empty() && text.find_first_not_of("0123456789abcdefABCDEF") == npos;
  const std::size_t exponent = text.find_first_of("eE");
  std::string_view power = exponent == npos ? "0" : text.substr(exponent + 1);
  if (!strip_prefix(power, "-")) strip_prefix(power, "+");
  text = text.substr(0, exponent);
  return read_natural(power) != not_a_number && std::any_of(text.begin(), text.end(), is_digit) &&
         text.front() != '_' && text.find_first_not_of("0123456789._") == npos &&
         std::count(text.begin(), text.end(), '.') <= 1;
}

/// The value may be a secret, so neither the message nor the excerpt has it.
void note_unless_string(const Node& name, const Node& value, FileReading& file) {
  if (!is_typed_scalar(value)) return;
  file.add_flaw(Flaw::Kind::unquoted_value,
                {name.text(), {}, {value.where().line, value.where().column, 0}, false, value.has_default()});
}

void note_unquoted_values(const Node& spec, FileReading& file) {
  for (const auto& [label, value] : spec["nodeSelector"].members()) note_unless_string(label, value, file);
  for (const std::string_view list : {"containers", "initContainers"}) {
    for (const Node& container : spec[list].items()) {
      for (const Node& item : container["env"].items()) note_unless_string(item["name"], item["value"], file);
    }
  }
}

/// Whether an affinity names a TPU label, with however many values.
bool has_label_choice(const Node& spec) {
  for (const Node& term :
       spec["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]["nodeSelectorTerms"]
           .items()) {
    for (const Node& expression : term["matchExpressions"].items()) {
      if (contains(expression["key"].text(), "gke-tpu-")) return true;
    }
  }
  return false;
}

void read_pathways_arguments(const Node& container, Document& document) {
  constexpr std::string_view flag = "--instance_type";
  for (const Node& argument : container["args"].items()) {
    std::string_view value = argument.text();
    if (!strip_prefix(value, flag) || !strip_prefix(value, "=") || !starts_with(value, "tpu")) continue;
    if (!is_placeholder(value) && contains(value, ':')) {
      document.pathways_instances.push_back({value, flag, argument.where(), false, argument.has_default()});
    }
  }
}

}  // namespace

void read_env_list(const Node& list, Variables& variables, Document& document) {
  for (const Node& item : list.items()) {
    const std::string_view name = checked_variable(item["name"].text());
    if (name.empty()) continue;
    const Node value = item["value"];
    StatedText stated = text_of(value, name);
    if (item["valueFrom"]) stated = {std::nullopt, name, item["name"].where(), true};
    variables.set(stated.otherwise({"", name, item["name"].where()}));
    if (contains(name, "TPU") || contains(name, "MEGASCALE"))
      note_unless_string(item["name"], value, document.file);
  }
}

PodTemplate read_pod(const Node& pod_template, Document& document) {
  return read_pod(pod_template["metadata"], pod_template["spec"], document);
}

PodTemplate read_pod(const Node& metadata, const Node& spec, Document& document) {
  PodTemplate pod;
  pod.where = spec.where();
  pod.selectors.gke_accelerator = selected_label(spec, accelerator_label);
  pod.selectors.topology = selected_label(spec, topology_label);
  pod.slice_topology =
      text_of(metadata["annotations"]["cloud.google.com/gke-tpu-slice-topology"], "gke-tpu-slice-topology");
  for (const Node& container : spec["containers"].items()) {
    const Node resources = container["resources"];
    Container read;

    // Kubernetes requires an image, so a container that has only a name to find it by is in a kustomize
    // patch.
    pod.is_patch = pod.is_patch || (container["name"] && !container["image"]);
    read.requests = number_at(resources["requests"], chip_resource, document);
    read.limits = number_at(resources["limits"], chip_resource, document);
    read_env_list(container["env"], read.variables, document);
    read_pathways_arguments(container, document);
    (read.chips().absent() ? pod.helpers : pod.with_chips).push_back(container);
    if (!read.chips().absent() || DumpAccess::first_tpu_variable(read.variables.dump))
      pod.containers.push_back(std::move(read));
  }
  for (const Node& container : spec["initContainers"].items()) read_pathways_arguments(container, document);
  // A claim may be for a network card or a GPU, so it counts only beside a TPU selector.
  pod.claims_devices = pod.selects_tpus() && spec["resourceClaims"];
  if (pod.takes_chips())
    pod.selectors.machine_type = selected_label(spec, "node.kubernetes.io/instance-type");
  const auto is_set = [&](std::string_view key) {
    return spec["nodeSelector"][key] || metadata["labels"][key] || metadata["annotations"][key];
  };
  pod.has_other_selectors = document.is_queued || is_set("kueue.x-k8s.io/queue-name") ||
                            is_set("cloud.google.com/compute-class") ||
                            is_set("cloud.google.com/skip-tpu-webhook-check") ||
                            spec["nodeSelector"].is_scalar() || has_label_choice(spec);
  if (pod.takes_chips()) note_unquoted_values(spec, document.file);
  document.about_tpus = document.about_tpus || pod.takes_chips() || pod.selects_tpus();
  return pod;
}

StatedNumber count_at(const Node& parent, std::string_view key, const Pod& pod, Document& document) {
  if (!pod.takes_chips()) return {};
  const StatedNumber count = number_at(parent, key, document);
  if (count && !parent[key].is_plain())
    document.file.add_flaw(Flaw::Kind::quoted_count, text_at(parent, key));
  return count;
}

PodIndex add_pod(PodTemplate pod, Document& document) {
  Facts& facts = document.facts;
  PodIndex index = npos;
  if (pod.takes_chips() || pod.selects_tpus()) {
    pod.id = facts.new_statement(static_cast<bool>(pod.topology()));
    index = document.pods.emplace_back(facts.add<Pod>(facts.pods, pod));
  }
  if (pod.takes_chips() && pod.selectors.topology && pod.slice_topology.absent())
    facts.add(facts.demands, {Provider::node_pool, {}, pod.id, document.file.block});
  for (const Node& container : pod.with_chips) read_container_command(container, {pod.id}, document.file);
  for (const Node& container : pod.helpers) read_container_command(container, {}, document.file);
  return index;
}

}  // namespace tputopo::detail
