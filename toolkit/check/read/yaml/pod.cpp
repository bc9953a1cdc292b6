#include "check/read/yaml/pod.hpp"

#include <algorithm>

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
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
StatedText selected_value(const Node& spec, std::string_view label) {
  const std::string_view name = label.substr(label.find('/') + 1);
  if (const Node value = selectors_of(spec)[label]) return text_of(value, name);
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

StatedText selected_label(const Node& spec, std::string_view label) {
  return unknown_if_placeholder(selected_value(spec, label));
}

/// A claim may be for a network card or a GPU, so it counts beside a TPU selector, or by its class.
bool claims_tpus(const Node& spec, const Pod& pod, const FileReading& file) {
  const std::vector<Node> claims = spec["resourceClaims"].items();
  return std::any_of(claims.begin(), claims.end(), [&](const Node& claim) {
    return pod.selects_tpus() || file.tpu_claims.count(claim["resourceClaimTemplateName"].text()) != 0 ||
           file.tpu_claims.count(claim["resourceClaimName"].text()) != 0;
  });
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
  file.add_problem(FormatProblem::Kind::unquoted_value, {name.text(),
                                                         {},
                                                         {value.where().line, value.where().column, 0},
                                                         false,
                                                         overridable_if(value.has_default())});
}

void note_unquoted_values(const Node& spec, FileReading& file) {
  for (const auto& [label, value] : spec["nodeSelector"].members()) note_unless_string(label, value, file);
  for (const std::string_view list : {"containers", "initContainers"}) {
    for (const Node& container : spec[list].items()) {
      for (const Node& item : container["env"].items()) note_unless_string(item["name"], item["value"], file);
    }
  }
}

/// TPU nodes offer no other accelerator, under any name.
void note_foreign_resources(const Node& resources, FileReading& file) {
  for (const auto& [name, count] : resources[resources["limits"] ? "limits" : "requests"].members()) {
    if (count.text() != "0" && !is_placeholder(name.text()) &&
        (has_word(name.text(), "tpu") || has_word(name.text(), "gpu")))
      file.add_problem(FormatProblem::Kind::foreign_resource, text_of(name, "the resource"));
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
  const auto flag = [&](std::string_view name) {
    StatedText found;
    for (const std::string_view list : {"command", "args"}) {
      for (const Node& argument : container[list].items()) {
        std::string_view value = argument.text();
        if (!strip_prefix(value, name) || !strip_prefix(value, "=")) continue;
        const Span written = argument.mapped().place_of(name.size() + 1, npos).span;
        found = {value,
                 name,
                 document.file.whole.locate(written),
                 false,
                 overridable_if(argument.has_default()),
                 argument.use()};
        if (is_placeholder(value)) found = found.as<std::string_view>(std::nullopt);
      }
    }
    return found;
  };
  document.elastic_slices = count_of(flag("--num_elastic_slices").otherwise(flag("--num_elastic_instances")))
                                .otherwise(document.elastic_slices);
  if (const StatedText type = flag("--instance_type");
      type && starts_with(*type, "tpu") && contains(*type, ':'))
    document.pathways_heads.push_back({type, count_of(flag("--instance_count"))});
}

void add_demands(const PodTemplate& pod, Facts& facts) {
  // With the annotation it takes a part of a slice, or joins several.
  if (!pod.slice_topology.absent()) return;
  const auto add = [&](Provider provider, const StatedText& name) {
    if (name) facts.add(facts.demands, {provider, name, pod.id});
  };
  add(Provider::node_pool, pod.pool);
  add(Provider::compute_class, pod.compute_class);
  add(Provider::policy, pod.policy);
  add(Provider::local_queue, pod.queue);
  if (pod.pool.absent() && pod.compute_class.absent() && pod.selectors.topology)
    facts.add(facts.demands, {Provider::any_pool, {}, pod.id});
}

}  // namespace

void read_env_list(const Node& list, Dump& variables, Document& document) {
  for (const Node& item : list.items()) {
    const std::string_view name = checked_variable(item["name"].text());
    if (name.empty()) continue;
    const Node value = item["value"];
    StatedText stated = text_of(value, name);
    if (item["valueFrom"]) stated = {std::nullopt, name, item["name"].where(), true};
    DumpAccess::set(variables, stated.otherwise({"", name, item["name"].where()}));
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
  pod.metadata = metadata;
  pod.is_patch = document.is_patch;
  pod.selectors.gke_accelerator = selected_label(spec, accelerator_label);
  pod.selectors.topology = selected_label(spec, topology_label);
  pod.slice_topology =
      text_of(metadata["annotations"]["cloud.google.com/gke-tpu-slice-topology"], "gke-tpu-slice-topology");
  pod.claims_devices = claims_tpus(spec, pod, document.file);
  for (const Node& container : spec["containers"].items()) {
    const Node resources = container["resources"];
    Container read;

    // Kubernetes requires an image, so a container that has only a name to find it by is in a kustomize
    // patch.
    pod.is_patch = pod.is_patch || (container["name"] && !container["image"]);
    read.requests = number_at(resources["requests"], chip_resource, document);
    read.limits = number_at(resources["limits"], chip_resource, document);
    if (read.chips().absent() && pod.selects_tpus()) note_foreign_resources(resources, document.file);
    read_env_list(container["env"], read.variables, document);
    read_pathways_arguments(container, document);
    const bool has_chips = !read.chips().absent() || (pod.claims_devices && resources["claims"]);
    (has_chips ? pod.with_chips : pod.helpers).push_back(container);
    if (!read.chips().absent() || DumpAccess::first_tpu_variable(read.variables))
      pod.containers.push_back(std::move(read));
  }
  for (const Node& container : spec["initContainers"].items()) read_pathways_arguments(container, document);
  pod.pool = selected_value(spec, "cloud.google.com/gke-nodepool");
  pod.compute_class = selected_value(spec, "cloud.google.com/compute-class");
  pod.policy = selected_value(spec, "cloud.google.com/placement-policy-name");
  pod.selects_spot = selected_value(spec, "cloud.google.com/gke-spot").value == "true" ||
                     selected_value(spec, "cloud.google.com/gke-provisioning").value == "spot";
  pod.queue = document.queue.otherwise(text_at(metadata["labels"], queue_label));
  if (pod.takes_chips())
    pod.selectors.machine_type = selected_label(spec, "node.kubernetes.io/instance-type");
  const auto is_set = [&](std::string_view key) {
    return spec["nodeSelector"][key] || metadata["labels"][key] || metadata["annotations"][key];
  };
  pod.has_other_selectors = !pod.queue.absent() || is_set(queue_label) ||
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
    document.file.add_problem(FormatProblem::Kind::quoted_count, text_at(parent, key));
  return count;
}

PodIndex add_pod(PodTemplate pod, Document& document) {
  Facts& facts = document.facts;
  PodIndex index = npos;
  if (pod.takes_chips() || pod.selects_tpus()) {
    pod.id = facts.new_statement(static_cast<bool>(pod.topology()));
    index = document.pods.emplace_back(facts.add<Pod>(facts.pods, pod));
  }
  if (pod.takes_chips()) add_demands(pod, facts);
  const std::size_t programs = document.file.programs;
  const std::size_t servers = facts.vllm_runs.size();
  for (const Node& container : pod.with_chips) read_container(container, pod, document.file);
  for (const Container& helper : pod.containers) {
    if (index != npos && helper.chips().absent() && !pod.claims_devices && !pod.inherits_chips)
      add_environment({helper.variables,
                       ProcessEnvironment::Completeness::partial,
                       {Workers::Which::one, pod.id, {}, npos, true}},
                      document.file);
  }
  if (facts.vllm_runs.size() > servers)
    facts.vllm_runs.back().is_alone = document.file.programs == programs + 1;
  document.helpers.insert(document.helpers.end(), pod.helpers.begin(), pod.helpers.end());
  return index;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
