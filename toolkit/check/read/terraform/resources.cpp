// Terraform's files, and the resources in them and in a plan.
#include "check/mentions.hpp"
#include "check/read/terraform/definitions.hpp"
#include "check/rules/hardware.hpp"
#include "syntax/hcl.hpp"

namespace tputopo::detail {
namespace {

/// A plan has each block as a list.
Node block_of(const Node& parent, std::string_view type) {
  const Node block = parent[type];
  return block.items().empty() ? block : block.items().front();
}

std::vector<Node> blocks_of(const Node& parent, std::string_view type) {
  std::vector<Node> blocks;
  for (const auto& [key, value] : parent.members()) {
    if (key.text() != type) continue;
    const std::vector<Node> own = value.is_sequence() ? value.items() : std::vector{value};
    blocks.insert(blocks.end(), own.begin(), own.end());
  }
  return blocks;
}

/// The provider takes 0 for a limit that is not set.
StatedNumber unless_zero(const StatedNumber& count) { return count.value == 0 ? StatedNumber{} : count; }

void read_pool_resource(const Node& resource, Evaluator& values, const Node& after_apply) {
  const Node policy = block_of(resource, "placement_policy");
  const Node autoscaling = block_of(resource, "autoscaling");
  NodePool pool;
  pool.machine_type = unless_stand_in(values.text(block_of(resource, "node_config"), "machine_type"));
  pool.topology = unless_stand_in(values.text(policy, "tpu_topology"));
  pool.nodes = values.count(resource, "node_count").otherwise(values.count(resource, "initial_node_count"));
  pool.max_nodes = unless_zero(values.count(autoscaling, "max_node_count"));
  pool.total_max_nodes = unless_zero(values.count(autoscaling, "total_max_node_count"));
  if (const Node zones = resource["node_locations"]; zones.is_sequence())
    pool.zones = {static_cast<int>(zones.items().size()), "node_locations", zones.where()};
  pool.placement_type = values.text(policy, "type");
  pool.policy_name = values.text(policy, "policy_name");
  for (const auto& [key, block] : resource.members()) {
    if (key.text() != "dynamic" || block[block_labels[0]].text() != "placement_policy") continue;
    pool.topology = {std::nullopt, "tpu_topology", block.where(), true};
    pool.open = true;
  }
  pool.open = pool.open || block_of(after_apply, "placement_policy")["policy_name"].text() == "true";
  check_node_pool(pool, values.file);
  // The state has both, since the provider works out the one from the other.
  const StatedNumber initial = unless_zero(values.count(resource, "initial_node_count"));
  if (pool.machine_type && looks_like_tpu_machine(*pool.machine_type) && resource[block_labels[0]] &&
      initial && unless_zero(values.count(resource, "node_count"))) {
    values.file.findings.warning(Code::node_pool, initial.where, {said(initial), ", beside node_count"},
                                 {"the provider refuses a new pool that has both"}, {"remove one of them"});
  }
}

void read_vm_resource(const Node& node, const StatedNumber& slices, Evaluator& values) {
  const Node config = block_of(node, "accelerator_config");
  const StatedText named = unless_stand_in(values.text(node, "accelerator_type"));
  const TpuVm tpu{named.otherwise(unless_stand_in(values.text(config, "type"))),
                  unless_stand_in(values.text(config, "topology")), values.text(node, "runtime_version"),
                  slices};
  check_platform_spelling(named, check_tpu_vm(tpu, values.file), values.file.findings);
}

void read_queued_resource(const Node& resource, Evaluator& values) {
  for (const Node& spec : blocks_of(block_of(resource, "tpu"), "node_spec"))
    read_vm_resource(block_of(spec, "node"), values.count(block_of(spec, "multislice_params"), "node_count"),
                     values);
}

}  // namespace

bool check_terraform_resource(std::string_view type, const Node& resource, Evaluator& values,
                              const Node& after_apply) {
  if (type == "google_container_node_pool") {
    read_pool_resource(resource, values, after_apply);
  } else if (type == "google_container_cluster") {
    for (const Node& pool : blocks_of(resource, "node_pool")) read_pool_resource(pool, values, {});
  } else if (type == "google_tpu_v2_vm" || type == "google_tpu_node") {
    read_vm_resource(resource, {}, values);
  } else if (type == "google_tpu_v2_queued_resource") {
    read_queued_resource(resource, values);
  } else {
    return false;
  }
  return true;
}

void check_terraform(const Passage& passage, FileCheck& file) {
  read_hcl(passage, file.name, [&](const Node& body) {
    Definitions definitions;
    definitions.define_from(body);
    Evaluator values{definitions, file};
    const Findings::Mark start = file.findings.mark();
    bool has_blocks = false;
    for (const auto& [type, block] : body.members()) {
      const std::string_view label = block[block_labels[0]].text();
      has_blocks = has_blocks || !label.empty() || type.text() == "locals";
      if (type.text() == "resource" && block["count"].text() != "0")
        check_terraform_resource(label, block, values);
      if (type.text() == "module") values.check_loosely(block);
    }
    if (!has_blocks) return values.check_loosely(body);  // A .tfvars file.
    if (file.findings.judged_since(start) || !file.defaults.trust()) return;
    // Nothing here uses them, but the defaults and locals still state a slice.
    std::vector<StatedText> defaults;
    for (const auto& [type, block] : body.members()) {
      if (type.text() == "locals") values.check_loosely(block);
      if (type.text() != "variable") continue;
      defaults.push_back(values.text_of(block["default"], block[block_labels[0]].text()));
      values.check_loosely(block["default"]);
    }
    check_loose_values(defaults, file);
  });
}

}  // namespace tputopo::detail
