#include "check/rules/inventory.hpp"

#include <algorithm>

namespace tputopo::detail {
namespace {

/// A workload may take a part of a larger slice.
bool can_run(const Inventory::Item& pool, const Inventory::Item& workload) {
  if (!pool.known) return true;
  const Slice& has = pool.known->slice;
  const Slice& wants = workload.known->slice;
  if (pool.known->generation_known && workload.known->generation_known &&
      has.generation() != wants.generation())
    return false;
  return has.chip_bounds() == wants.chip_bounds();
}

}  // namespace

void Inventory::check(Findings& findings) const {
  constexpr std::size_t most_compared = 1000;
  for (const Item& workload : workloads) {
    if (created.size() > most_compared) break;
    const Item* other = nullptr;
    long long slices = 0;
    for (const Item& pool : created) {
      if (pool.cluster != workload.cluster) continue;
      other = &pool;
      if (can_run(pool, workload)) slices += pool.slices.value_or(most_slices);
    }
    if (other == nullptr || slices >= workload.slices.value_or(1) || !other->known) continue;
    findings.warning(
        Code::no_matching_pool, workload.where,
        {"this workload needs ", Counted{workload.slices.value_or(1), "slice"}, " of ",
         workload.known->text()},
        {"this file creates ", slices == 0 ? Text<80>{other->known->text()} : Text<80>{"only ", slices}},
        {"make them agree, unless the cluster has other node pools"});
  }
  for (const Quota& quota : quotas) {
    const auto flavor = flavors.find(quota.flavor);
    if (flavor == flavors.end() || quota.chips >= flavor->second.slice.chips()) continue;
    findings.warning(
        Code::quota, quota.where, {"the quota of google.com/tpu is ", quota.chips},
        {"it counts chips, and the flavor's ", flavor->second.text(), " has ", flavor->second.slice.chips()},
        {"make it ", flavor->second.slice.chips(), " for each slice"});
  }
}

}  // namespace tputopo::detail
