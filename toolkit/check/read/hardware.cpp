#include "check/read/hardware.hpp"

#include <algorithm>

#include "check/mentions.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

/// The policies of GPUs have shapes too, such as 1x72, so only three axes tell.
bool is_policy_of_tpus(const StatedText& topology) {
  return topology && std::count(topology->begin(), topology->end(), 'x') == 2;
}

bool is_of_hardware(std::string_view key) {
  return has_word(key, "accelerator") || has_word(key, "tpu") || has_word(key, "slice") ||
         has_word(key, "device") || equal_ignoring_case(key, "type");
}

bool states_slice(const StatedText& value) {
  if (!looks_like_slice_name(*value) || has_word(value.name, "name") || has_word(value.name, "id") ||
      !(is_of_hardware(value.name) || has_word(value.name, "type")))
    return false;
  if (parse(*value)) return true;

  return looks_like_misspelt_slice(*value) && !has_word(value.name, "tag") && !has_word(value.name, "key") &&
         !has_word(value.name, "image");
}

}  // namespace

StatedText unknown_if_placeholder(StatedText text) {
  if (!text) return text;
  const std::string_view value = *text;
  const std::string_view size = value.substr(value.rfind('-') + 1);
  const bool sketched = value.find_first_of("[]|*/ ") != npos || contains(value, "..") ||
                        contains(value, "\xe2\x80\xa6") || contains(value, "xx") || contains(value, "XX") ||
                        (size.size() < value.size() && std::none_of(size.begin(), size.end(), is_digit) &&
                         !starts_with(value, "tpu-") && !looks_like_tpu_machine(value));
  if (is_placeholder(value) || std::none_of(value.begin(), value.end(), is_digit) || sketched)
    return {std::nullopt, text.name, text.where, true};
  return text;
}

void add_node_pool(NodePool pool, FileReading& file) {
  Facts& facts = file.facts;
  const bool has_tpus = pool.machine_type
                            ? looks_like_tpu_machine(*pool.machine_type) || find_gke_name(*pool.machine_type)
                            : pool.topology || is_policy_of_tpus(pool.policy_topology);
  if (has_tpus) {
    pool.id = facts.new_statement(!pool.topology.is_unknown);
    facts.add(facts.pools, pool);
  }
  if (!has_tpus && !pool.machine_type.is_unknown) return;
  facts.add(facts.offers, {Provider::any_pool, {}, pool.id});
  facts.add(facts.offers, {Provider::node_pool, pool.name, pool.id});
  if (pool.cluster) facts.add(facts.offers, {Provider::cluster, pool.cluster, pool.id});
  add_named_value(NamedValue::Kind::pool_topology, pool.name, pool.topology.otherwise(pool.policy_topology),
                  file);
}

void add_instances(Instances instances, FileReading& file) {
  const bool has_tpus = instances.machine_type && looks_like_tpu_machine(*instances.machine_type);
  if (!has_tpus && (instances.machine_type || !instances.template_name)) return;
  instances.id = file.facts.new_statement(has_tpus);
  file.facts.add(file.facts.instances, instances);
}

void add_policy(const StatedText& name, const StatedText& topology, FileReading& file) {
  add_named_value(NamedValue::Kind::policy_topology, name, topology, file);
  if (!is_policy_of_tpus(topology)) return;
  NodeRequest request;
  request.needs_shape = false;
  request.claims.topology = topology;
  file.facts.add(file.facts.offers, {Provider::policy, name, add_node_request(request, file)});
}

void add_named_value(NamedValue::Kind kind, const StatedText& name, const StatedText& value,
                     FileReading& file) {
  if (name && !value.absent()) file.facts.add(file.facts.named_values, {kind, name, value});
}

StatedText last_of_path(StatedText path) {
  if (path) path.value = path->substr(path->rfind('/') + 1);
  return path;
}

StatementId add_tpu_vm(TpuVm tpu, FileReading& file) {
  tpu.id = file.facts.new_statement(tpu.name || tpu.topology);
  file.facts.add(file.facts.tpu_vms, tpu);
  return tpu.id;
}

StatementId add_node_request(NodeRequest request, FileReading& file) {
  request.id = file.facts.new_statement(static_cast<bool>(request.claims.topology));
  file.facts.add(file.facts.node_requests, request);
  return request.id;
}

void infer_from_key_names(const std::vector<StatedText>& values, FileReading& file) {
  std::vector<StatedText> machines;
  std::vector<StatedText> names;
  std::vector<StatedText> topologies;
  std::vector<StatedText> images;
  NodePool pool;
  TpuVm tpu;
  pool.open = pool.is_loose = tpu.is_loose = true;
  StatedNumber tpu_nodes;
  bool has_other_machine = false;
  for (const StatedText& value : values) {
    if (!value) continue;
    if (looks_like_tpu_machine(*value) && !has_word(value.name, "name")) machines.push_back(value);
    has_other_machine =
        has_other_machine || (has_word(value.name, "machine_type") && !looks_like_tpu_machine(*value));
    if (states_slice(value)) {
      // Under a key that may be about something else, a name that is no slice is only a doubt.
      names.push_back(is_of_hardware(value.name) ? value : value.inferred());
    }
    if (value.name == "tpu_node_count") tpu_nodes = count_of(value);
    if (looks_like_topology(*value) && has_word(value.name, "topology")) topologies.push_back(value);
    if (is_one_of_any_case(value.name, "static_node_count,node_count,initial_node_count"))
      pool.nodes = count_of(value);
    if (has_word(value.name, "runtime_version") ||
        (looks_like_runtime_version(*value) && !has_word(value.name, "name")))
      images.push_back(value);
  }
  // Which of several values belong together is the module's secret.
  if (has_other_machine || !tpu_nodes.absent()) pool.nodes = tpu_nodes;
  if (topologies.size() == 1 && machines.size() + names.size() == 1)
    tpu.topology = pool.topology = topologies[0];
  if (images.size() == 1 && machines.size() + names.size() == 1) tpu.runtime_version = images[0];
  for (const StatedText& machine : machines) {
    pool.machine_type = machine;
    add_node_pool(pool, file);
  }
  for (const StatedText& name : names) {
    tpu.name = name;
    add_tpu_vm(tpu, file);
  }
}

void infer_from_foreign_keys(const std::vector<StatedText>& values, FileReading& file) {
  std::vector<StatedText> inferred = values;
  for (StatedText& value : inferred) value = value.inferred();
  infer_from_key_names(inferred, file);
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
