// Terraform's files, and the resources in them and in a plan.
#include "check/mentions.hpp"
#include "check/read/terraform/definitions.hpp"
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
  pool.machine_type = unless_prose(values.text(block_of(resource, "node_config"), "machine_type"));
  pool.topology = unless_prose(values.text(policy, "tpu_topology"));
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
  // The state has both, since the provider works out the one from the other.
  if (resource[block_labels[0]] && unless_zero(values.count(resource, "node_count")))
    pool.second_count = unless_zero(values.count(resource, "initial_node_count"));
  add_node_pool(pool, values.file);
}

void read_vm_resource(const Node& node, const StatedNumber& slices, Evaluator& values) {
  const Node config = block_of(node, "accelerator_config");
  TpuVm tpu{unless_prose(values.text(node, "accelerator_type")),
            unless_prose(values.text(config, "topology")), values.text(node, "runtime_version"), slices};
  tpu.generation = unless_prose(values.text(config, "type"));
  tpu.tool = TpuVm::Tool::terraform;
  add_tpu_vm(tpu, values.file);
}

void read_queued_resource(const Node& resource, Evaluator& values) {
  for (const Node& spec : blocks_of(block_of(resource, "tpu"), "node_spec"))
    read_vm_resource(block_of(spec, "node"), values.count(block_of(spec, "multislice_params"), "node_count"),
                     values);
}

}  // namespace

bool read_terraform_resource(std::string_view type, const Node& resource, Evaluator& values,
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

void read_terraform(const Passage& passage, FileReading& file) {
  read_hcl(passage, file.name, [&](const Node& body) {
    Definitions definitions;
    definitions.define_from(body);
    Evaluator values{definitions, file};
    const std::size_t stated = file.facts.known_statements();
    bool has_blocks = false;
    for (const auto& [type, block] : body.members()) {
      const std::string_view label = block[block_labels[0]].text();
      has_blocks = has_blocks || !label.empty() || type.text() == "locals";
      if (type.text() == "resource" && block["count"].text() != "0")
        read_terraform_resource(label, block, values);
      if (type.text() == "module") values.read_loosely(block);
    }
    if (!has_blocks) return values.read_loosely(body);  // A .tfvars file.
    if (file.facts.known_statements() != stated) return;
    // Nothing here uses them, but the defaults and locals still state a slice.
    std::vector<StatedText> defaults;
    for (const auto& [type, block] : body.members()) {
      if (type.text() == "locals") values.read_loosely(block, read_loose_defaults);
      if (type.text() != "variable") continue;
      defaults.push_back(values.text_of(block["default"], block[block_labels[0]].text()));
      values.read_loosely(block["default"], read_loose_defaults);
    }
    read_loose_defaults(defaults, file);
  });
}

}  // namespace tputopo::detail
