#include "check/read/terraform/resources.hpp"

#include "syntax/hcl.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

/// A plan has each block as a list.
Node node_at(Node node, std::string_view path) {
  for (Fields keys{path, '.'}; !keys.done();)
    node = (node.items().empty() ? node : node.items().front())[keys.next()];
  return node;
}

std::vector<Node> blocks_of(const Node& parent, std::string_view type) {
  std::vector<Node> blocks;
  for (const auto& [key, value] : (parent.items().empty() ? parent : parent.items().front()).members()) {
    if (key.text() != type) continue;
    const std::vector<Node> own = value.is_sequence() ? value.items() : std::vector{value};
    blocks.insert(blocks.end(), own.begin(), own.end());
  }
  return blocks;
}

std::string_view last_key(std::string_view path) { return path.substr(path.rfind('.') + 1); }

/// The provider takes 0 for a limit that is not set.
StatedNumber unless_zero(const StatedNumber& count) { return count.value == 0 ? StatedNumber{} : count; }

constexpr std::string_view policy_shape = "workload_policy.accelerator_topology";

void read_pool_resource(const TerraformResource& resource, const StatedText& gke_version) {
  NodePool pool;
  pool.name = resource.text("name");
  pool.cluster = last_of_path(resource.through("cluster", "name").otherwise(resource.text("cluster")));
  pool.gke_version = resource.text("version")
                         .otherwise(resource.through("cluster", "min_master_version"))
                         .otherwise(gke_version);
  pool.machine_type = unknown_if_placeholder(resource.text("node_config.machine_type"));
  pool.topology = unknown_if_placeholder(resource.text("placement_policy.tpu_topology"));
  pool.policy_name = last_of_path(resource.text("placement_policy.policy_name"));
  pool.policy_topology =
      unknown_if_placeholder(resource.through("placement_policy.policy_name", policy_shape));
  pool.nodes = resource.count("node_count").otherwise(resource.count("initial_node_count"));
  pool.max_nodes = unless_zero(resource.count("autoscaling.max_node_count"));
  pool.total_max_nodes = unless_zero(resource.count("autoscaling.total_max_node_count"));
  if (const Node zones = resource.block["node_locations"]; zones.is_sequence())
    pool.zones = {static_cast<int>(zones.items().size()), "node_locations", zones.where()};
  for (const Node& block : blocks_of(resource.block, "dynamic")) {
    if (block[block_labels[0]].text() != "placement_policy" && !block["placement_policy"]) continue;
    pool.topology = {std::nullopt, "tpu_topology", block.where(), true};
    pool.open = true;
  }
  const StatedText spot = resource.text("node_config.spot");
  pool.is_on_demand = spot.absent() || (spot.value == "false" && spot.certainty == Certainty::certain);
  // The state has both, since the provider works out the one from the other.
  if (!resource.address.empty() && unless_zero(resource.count("node_count")))
    pool.second_count = unless_zero(resource.count("initial_node_count"));
  add_node_pool(pool, resource.values.file);
}

void read_cluster_resource(const TerraformResource& resource) {
  const StatedText version = resource.text("min_master_version");
  add_named_value(NamedValue::Kind::gke_version, resource.text("name"), version, resource.values.file);
  for (const Node& pool : blocks_of(resource.block, "node_pool"))
    read_pool_resource({pool, resource.values}, version);
}

void read_vm_resource(const TerraformResource& resource, const StatedNumber& slices) {
  TpuVm tpu{unknown_if_placeholder(resource.text("accelerator_type")),
            unknown_if_placeholder(resource.text("accelerator_config.topology")),
            resource.text("runtime_version"), slices};
  tpu.generation = unknown_if_placeholder(resource.text("accelerator_config.type"));
  tpu.tool = TpuVm::Tool::terraform;
  add_tpu_vm(tpu, resource.values.file);
}

void read_queued_resource(const TerraformResource& resource) {
  for (const Node& spec : blocks_of(resource.block["tpu"], "node_spec")) {
    read_vm_resource({spec["node"], resource.values},
                     TerraformResource{spec, resource.values}.count("multislice_params.node_count"));
  }
}

void read_instance_resource(const TerraformResource& resource) {
  add_instances({unknown_if_placeholder(resource.text("machine_type")),
                 resource.text("boot_disk.initialize_params.image")},
                resource.values.file);
}

void read_template_resource(const TerraformResource& resource) {
  const StatedText machine = unknown_if_placeholder(resource.text("machine_type"));
  add_instances({machine, resource.text("disk.source_image")}, resource.values.file);
  add_named_value(NamedValue::Kind::template_machine, resource.text("name"), machine, resource.values.file);
}

void read_group_resource(const TerraformResource& resource) {
  Instances group;
  group.template_name = last_of_path(resource.text("version.instance_template"));
  group.machine_type = unknown_if_placeholder(resource.through("version.instance_template", "machine_type"));
  group.policy_name = last_of_path(resource.text("resource_policies.workload_policy"));
  group.topology =
      unknown_if_placeholder(resource.through("resource_policies.workload_policy", policy_shape));
  group.size = resource.count("target_size");
  group.size_mode = resource.text("target_size_policy.mode");
  group.action_on_failure = resource.text("instance_lifecycle_policy.default_action_on_failure");
  group.distribution_shape = resource.text("distribution_policy_target_shape");
  add_instances(group, resource.values.file);
}

struct ResourceType {
  std::string_view names;
  void (*read)(const TerraformResource&);
};

constexpr ResourceType resource_types[] = {
    {"google_container_node_pool", [](const TerraformResource& pool) { read_pool_resource(pool, {}); }},
    {"google_container_cluster", read_cluster_resource},
    {"google_tpu_v2_vm,google_tpu_node", [](const TerraformResource& tpu) { read_vm_resource(tpu, {}); }},
    {"google_tpu_v2_queued_resource", read_queued_resource},
    {"google_compute_instance", read_instance_resource},
    {"google_compute_instance_template,google_compute_region_instance_template", read_template_resource},
    {"google_compute_instance_group_manager,google_compute_region_instance_group_manager",
     read_group_resource},
    {"google_compute_resource_policy",
     [](const TerraformResource& policy) {
       add_policy(policy.text("name"), unknown_if_placeholder(policy.text(policy_shape)), policy.values.file);
     }},
};

}  // namespace

StatedText TerraformResource::text(std::string_view path) const {
  const Node own = node_at(block, path);
  // An override file replaces an attribute, or a block with all that is in it.
  const std::string overridden = concat({override_prefix, address, "."});
  if (!address.empty() && values.find(concat({overridden, Fields{path, '.'}.next()})) != nullptr)
    return values.text_named(concat({overridden, path}), last_key(path), own ? own.where() : block.where());
  if (!own && node_at(after_apply, path).text() == "true" && contains(last_key(path), "policy"))
    return {std::nullopt, last_key(path), block.where(), true};
  return values.text_of(own, last_key(path));
}

StatedText TerraformResource::through(std::string_view path, std::string_view wanted) const {
  const Node reference = node_at(block, path);
  std::string_view target = reference.text();
  if (!strip_prefix(target, "${google_")) return {};
  target = target.substr(0, target.find_first_of(".[", target.find('.') + 1));
  const std::string name = concat({"google_", target, ".", wanted});
  return values.text_named(concat({override_prefix, name}), last_key(wanted), reference.where())
      .otherwise(values.text_named(name, last_key(wanted), reference.where()));
}

bool read_terraform_resource(std::string_view type, const TerraformResource& resource) {
  for (const ResourceType& known : resource_types) {
    if (!is_one_of(type, known.names)) continue;
    known.read(resource);
    return true;
  }
  return false;
}

void read_slurm_nodeset(const Node& settings, Evaluator& values) {
  TpuVm tpu{unknown_if_placeholder(values.text(settings, "node_type")),
            unknown_if_placeholder(values.text(settings["accelerator_config"], "topology"))};
  tpu.generation = unknown_if_placeholder(values.text(settings["accelerator_config"], "version"));
  tpu.node_counts = {values.count(settings, "node_count_static"),
                     values.count(settings, "node_count_dynamic_max")};
  add_tpu_vm(tpu, values.file);
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
