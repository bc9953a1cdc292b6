// What offers hardware to workloads, and what they ask of it, each under a name.
#pragma once

#include <tuple>

#include "check/facts/hardware.hpp"

namespace tputopo::detail {

enum class Provider { node_pool, xpk_cluster, flavor };

/// An offer of hardware, or a workload's demand for it.
struct Capacity {
  Provider provider;
  StatedText name = {};
  StatementId statement = npos;  ///< npos for an offer of any hardware.
  std::size_t block = 0;         ///< Of a guide.

  auto values() { return std::tie(name); }
};

/// The chips that a Kueue ClusterQueue admits on a flavor.
struct Quota {
  StatedText flavor;
  StatedNumber chips;

  auto values() { return std::tie(flavor, chips); }
};

}  // namespace tputopo::detail
