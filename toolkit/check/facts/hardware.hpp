// What files say of the hardware that they order, in whatever language.
#pragma once

#include <cstddef>
#include <optional>
#include <tuple>

#include "tputopo/check/claims.hpp"
#include "tputopo/dialects.hpp"

namespace tputopo::detail {

/// Numbers the statements of a slice in one file, so that a fact can say which it belongs to. npos is none.
using StatementId = std::size_t;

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
  StatedText placement_type = {};
  StatedText policy_name = {};
  /// Settings may come from elsewhere too, so that none counts as missing.
  bool open = false;

  auto values() {
    return std::tie(machine_type, topology, nodes, second_count, max_nodes, total_max_nodes, zones, slices,
                    placement_type, policy_name);
  }
};

/// A slice that is asked for by its name, or by a generation and a topology.
struct TpuVm {
  enum class Tool { other, gcloud, gcloud_alpha, terraform };

  StatedText name = {};
  StatedText topology = {};
  StatedText runtime_version = {};
  StatedNumber slices = {};
  StatedNumber implied_slices = {};  ///< What its tool takes where `slices` is left out.
  StatedText generation = {};        ///< gcloud's --type.
  StatedNumber endpoints = {};       ///< The hosts that a description of it lists.
  StatedNumber ray_chips = {};       ///< Ray's resource for one host.
  Tool tool = Tool::other;
  std::optional<Dialect> dialect = {};
  StatementId id = npos;

  auto values() {
    return std::tie(name, topology, runtime_version, slices, implied_slices, generation, endpoints,
                    ray_chips);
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

}  // namespace tputopo::detail
