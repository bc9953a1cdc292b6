// What files say of the hardware that they order, in whatever language.
#pragma once

#include <cstddef>
#include <optional>
#include <tuple>
#include <vector>

#include "check/diagnostic.hpp"
#include "tputopo/check/claims.hpp"
#include "tputopo/dialects.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

struct NodePool {
  StatementId id = npos;
  StatedText machine_type = {};
  StatedText topology = {};
  StatedNumber nodes = {};
  StatedNumber second_count = {};  ///< Terraform's initial_node_count, where node_count stands too.
  StatedNumber max_nodes = {};
  StatedNumber total_max_nodes = {};
  StatedNumber zones = {};
  StatedNumber slices = {};

  StatedText policy_name = {};
  StatedText policy_topology = {};
  StatedText name = {};
  StatedText cluster = {};
  StatedText gke_version = {};
  bool is_on_demand = false;  ///< It is certain not to be Spot.
  /// Settings may come from elsewhere too, so that none counts as missing.
  bool open = false;
  bool is_loose = false;  ///< It is made of values that only their names join.

  auto values() {
    return std::tie(machine_type, topology, nodes, second_count, max_nodes, total_max_nodes, zones, slices,
                    policy_name, policy_topology, name, cluster, gke_version);
  }
};

/// Compute Engine's: one instance, a template, or a managed group.
struct Instances {
  StatedText machine_type = {};
  StatedText image = {};
  StatedText template_name = {};
  StatedText policy_name = {};
  StatedText topology = {};  ///< Its policy's.
  StatedNumber size = {};
  StatedText bare_policy = {};  ///< The policy as gcloud is given it, if that is no path.
  StatedText size_mode = {};
  StatedText action_on_failure = {};
  StatedText distribution_shape = {};  ///< Of a regional group.
  StatementId id = npos;

  auto values() {
    return std::tie(machine_type, image, template_name, policy_name, topology, size, bare_policy, size_mode,
                    action_on_failure, distribution_shape);
  }
};

/// A slice that is asked for by its name, or by a generation and a topology.
struct TpuVm {
  enum class Tool { other, gcloud, gcloud_alpha, terraform };

  StatedText name = {};
  StatedText topology = {};
  StatedText runtime_version = {};
  StatedNumber slices = {};
  StatedNumber implied_slices = {};            ///< What its tool takes where `slices` is left out.
  StatedText generation = {};                  ///< gcloud's --type.
  StatedNumber endpoints = {};                 ///< The hosts that a description of it lists.
  StatedNumber ray_chips = {};                 ///< Ray's resource for one host.
  StatedText machine_type = {};                ///< gcluster takes one in place of a name.
  StatedNumber refused_nodes = {};             ///< gcluster's --num-nodes.
  std::vector<StatedNumber> node_counts = {};  ///< Each is the hosts of some number of such slices.
  StatedNumber chips_per_host = {};
  StatedNumber allocated_nodes = {};  ///< What Slurm is asked for, to run `allocated_slices` on.
  StatedNumber allocated_slices = {};
  Tool tool = Tool::other;
  std::optional<Dialect> dialect = {};
  bool is_loose = false;  ///< As for a pool.
  StatementId id = npos;

  auto values() {
    return std::tie(name, topology, runtime_version, slices, implied_slices, generation, endpoints, ray_chips,
                    machine_type, refused_nodes, node_counts, chips_per_host, allocated_nodes,
                    allocated_slices);
  }
};

/// Nodes that are asked for with no pod: by a ComputeClass, a PathwaysJob, a Kueue flavor or SkyPilot.
struct NodeRequest {
  SliceClaims claims = {};
  StatedNumber slices = {};
  bool needs_shape = true;
  StatementId id = npos;

  auto values() {
    return std::tie(claims.gke_accelerator, claims.machine_type, claims.topology, claims.chips_per_host,
                    slices);
  }
};

}  // namespace detail
TPUTOPO_END_NAMESPACE
