// What is created under a name, and what asks for it by that name, in the same file or another.
#pragma once

#include <tuple>

#include "check/facts/hardware.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// A name with a `$` in it is the variable that stands for one, and means nothing in another file.
inline bool is_local_name(std::string_view name) { return contains(name, '$'); }

/// A setting of something that others refer to, such as the shape of a workload policy.
struct NamedValue {
  enum class Kind { policy_topology, template_machine, gke_version, pool_topology, class_topology };

  Kind kind;
  StatedText name;
  StatedText value;

  auto values() { return std::tie(name, value); }
};

/// `any_pool` has no name: it is what a workload that names nothing asks for.
enum class Provider {
  any_pool,
  node_pool,
  cluster,
  compute_class,
  policy,
  local_queue,
  cluster_queue,
  flavor
};

/// An offer of hardware, or a workload's demand for it.
struct Capacity {
  Provider provider;
  StatedText name = {};
  StatementId statement = npos;  ///< npos for an offer of any hardware.
  StatedText passes_to = {};     ///< A queue offers what its ClusterQueue or its flavor does.

  auto values() { return std::tie(name, passes_to); }
};

/// The chips that a Kueue ClusterQueue admits on a flavor.
struct Quota {
  StatedText flavor;
  StatedNumber chips;

  auto values() { return std::tie(flavor, chips); }
};

}  // namespace detail
TPUTOPO_END_NAMESPACE
