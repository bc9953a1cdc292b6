// Cluster Toolkit's blueprints and deployment files.
#include "check/read/terraform/definitions.hpp"
#include "check/read/yaml/kinds.hpp"

namespace tputopo::detail {
namespace {

/// A module takes the deployment variable of the same name for a setting that it lacks.
struct InheritedSettings {
  Node machine_type;
  Node static_node_count;
  Node num_slices;
};

void read_pool_module(const Node& settings, const InheritedSettings& inherited, Evaluator& values) {
  const auto setting = [&](std::string_view key, const Node& variable) {
    return values.text(settings, key).otherwise(values.text_of(variable, key));
  };
  const Node policy = settings["placement_policy"];
  NodePool pool;
  pool.machine_type = unless_prose(setting("machine_type", inherited.machine_type));
  pool.topology =
      unless_prose(values.text(policy, "tpu_topology").otherwise(values.text(settings, "tpu_topology")));
  pool.nodes = count_of(setting("static_node_count", inherited.static_node_count));
  pool.slices = count_of(setting("num_slices", inherited.num_slices));
  // The module makes as many pools as the larger of its two counts says, and each is 1 by default.
  if (const StatedNumber pools = values.count(settings, "num_node_pools");
      pool.slices && pools.value.value_or(1) > *pool.slices)
    pool.slices = pools;
  if (const Node zones = settings["zones"]; zones.is_sequence())
    pool.zones = {static_cast<int>(zones.items().size()), "zones", zones.where()};
  pool.max_nodes = values.count(settings, "autoscaling_max_node_count");
  pool.total_max_nodes = values.count(settings, "autoscaling_total_max_nodes");
  pool.open = true;  // The module adds a policy, and drops the topology of a single host.
  add_node_pool(pool, values.file);
}

}  // namespace

bool read_blueprint(const Node& node, Document& document) {
  const Node variables = node["vars"];
  const Node groups = node["deployment_groups"];
  if (!groups && !(variables["deployment_name"] || variables["project_id"] ||
                   (variables["machine_type"] && variables["tpu_topology"])))
    return false;
  Definitions definitions;
  definitions.define("vars", variables);
  Evaluator values{definitions, document.file};
  const std::size_t stated = document.facts.known_statements();
  const InheritedSettings inherited{variables["machine_type"], variables["static_node_count"],
                                    variables["num_slices"]};
  for (const Node& group : groups.items()) {
    for (const Node& module : group["modules"].items()) {
      const std::string_view source = module["source"].text();
      if (contains(source, "gke-node-pool")) read_pool_module(module["settings"], inherited, values);
      if (contains(source, "nodeset-tpu") || contains(source, "vm-instance"))
        values.read_loosely(module["settings"]);
    }
  }
  if (document.facts.known_statements() == stated) values.read_loosely(variables);
  return true;
}

}  // namespace tputopo::detail
