// What one document creates and what it runs, for the rules that need both.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tputopo/check/claims.hpp"

namespace tputopo::detail {

/// The hardware that a program runs on.
struct Target {
  KnownSlice known;
  std::optional<int> slices = {};  ///< If the config settles it.
  std::size_t statement = npos;    ///< Its index among the file's Statements.
};

struct Inventory {
  /// A node pool, an xpk cluster or a workload. `cluster` is empty for a pool and for a pod.
  struct Item {
    std::string cluster;
    MaybeSlice known;
    std::optional<int> slices = {};
    Position where = {};
  };
  struct Quota {
    std::string flavor;
    int chips;
    Position where;
  };

  std::vector<Item> created;
  std::vector<Item> workloads;
  std::map<std::string, std::optional<Target>> tpu_vms;  ///< None for a name that was created in two ways.
  std::map<std::string, KnownSlice> flavors;
  std::vector<Quota> quotas;

  void check(Findings& findings) const;
};

}  // namespace tputopo::detail
