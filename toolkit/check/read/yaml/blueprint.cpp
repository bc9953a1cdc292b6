// Cluster Toolkit's blueprints and deployment files.
#include "check/read/terraform/resources.hpp"
#include "check/read/yaml/kinds.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

class Blueprint {
 public:
  Blueprint(const Node& variables, Evaluator& values) : variables_(variables), values_(values) {}

  void read(const Node& module) {
    modules_[module["id"].text()] = module;
    const std::string_view source = module["source"].text();
    if (contains(source, "gke-node-pool")) read_pool(module);
    if (contains(source, "nodeset-tpu")) read_slurm_nodeset(module["settings"], values_);
    if (contains(source, "resource-policy"))
      add_policy(setting(module, "name"), policy_topology(module), values_.file);
    if (contains(source, "vm-instance")) {
      add_instances({unknown_if_placeholder(setting(module, "machine_type")),
                     values_.text(module["settings"]["instance_image"], "family")},
                    values_.file);
    }
  }

 private:
  /// A module takes the deployment variable of the same name for a setting that it lacks.
  StatedText setting(const Node& module, std::string_view key) {
    return values_.text(module["settings"], key).otherwise(values_.text(variables_, key));
  }

  StatedText policy_topology(const Node& module) {
    return unknown_if_placeholder(
        values_.text(module["settings"]["workload_policy"], "accelerator_topology"));
  }

  void read_pool(const Node& module) {
    const Node settings = module["settings"];
    NodePool pool;
    pool.name = values_.text(settings, "name");
    pool.machine_type = unknown_if_placeholder(setting(module, "machine_type"));
    pool.topology = unknown_if_placeholder(values_.text(settings["placement_policy"], "tpu_topology")
                                               .otherwise(values_.text(settings, "tpu_topology")));
    pool.nodes = count_of(setting(module, "static_node_count"));
    pool.slices = count_of(setting(module, "num_slices"));
    // The module makes as many pools as the larger of its two counts says, and each is 1 by default.
    if (const StatedNumber pools = values_.count(settings, "num_node_pools");
        pool.slices && pools.value.value_or(1) > *pool.slices)
      pool.slices = pools;
    if (const Node zones = settings["zones"]; zones.is_sequence())
      pool.zones = {static_cast<int>(zones.items().size()), "zones", zones.where()};
    pool.max_nodes = values_.count(settings, "autoscaling_max_node_count");
    pool.total_max_nodes = values_.count(settings, "autoscaling_total_max_nodes");
    for (const Node& id : module["use"].items()) {
      const Node used = modules_[id.text()];
      pool.policy_topology = pool.policy_topology.otherwise(policy_topology(used));
      if (contains(used["source"].text(), "gke-cluster"))
        pool.gke_version = setting(used, "min_master_version").otherwise(setting(used, "version_prefix"));
    }
    pool.open = true;  // The module adds a policy, and drops the topology of a single host.
    add_node_pool(pool, values_.file);
  }

  Node variables_;
  Evaluator& values_;
  std::map<std::string_view, Node> modules_;
};

}  // namespace

bool read_blueprint(const Node& node, Document& document) {
  const Node variables = node["vars"];
  const Node groups = node["deployment_groups"];
  if (!groups && !(variables["deployment_name"] || variables["project_id"] ||
                   (variables["machine_type"] && variables["tpu_topology"])))
    return false;
  Definitions definitions;
  definitions.define("vars", variables);
  definitions.note_references(node);
  definitions.record_uses(document.file.sources, document.file.uses);
  Evaluator values{definitions, document.file};
  const std::size_t stated = document.facts.known_statements();
  Blueprint blueprint{variables, values};
  for (const Node& group : groups.items()) {
    for (const Node& module : group["modules"].items()) blueprint.read(module);
  }
  if (document.facts.known_statements() == stated) values.read_loosely(variables);
  return true;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
