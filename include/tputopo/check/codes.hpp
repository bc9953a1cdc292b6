// Every finding code. Once released, a code stays; docs/findings.md has an example of each.
#pragma once

#include <cstddef>
#include <string_view>

#include "tputopo/version.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

enum class Code {
  invalid_accelerator,
  unknown_generation,
  gke_label,
  machine_type,
  generation_mismatch,
  invalid_topology,
  topology_mismatch,
  chips_per_host,
  host_count,
  slice_count,
  device_count,
  world_size,
  invalid_value,
  bounds_mismatch,
  part_of_slice,
  conflicting_variables,
  wrap_mismatch,
  invalid_host,
  duplicate_host,
  address_count,
  local_addresses,
  process_port,
  worker_id,
  task_id,
  visible_chips,
  slice_id,
  missing_variable,
  skip_mds_value,
  duplicate_process,
  missing_process,
  workers_disagree,
  requests_limits,
  not_indexed,
  completions,
  no_subdomain,
  hosts_in_replicas,
  multi_host_pod,
  same_worker_id,
  group_shapes,
  wrong_type,
  duplicate_key,
  ray_resources,
  machine_rank,
  accelerate_advice,
  device_order,
  incomplete,
  multislice,
  parallelism,
  needs_split,
  runtime_version,
  node_pool,
  missing_selector,
  quota,
  no_matching_pool,
  startup_error,
  unreadable,
};

}  // namespace detail

/// The code of every finding that this release can make.
inline constexpr std::string_view finding_codes[] = {
    "invalid-accelerator",
    "unknown-generation",
    "gke-label",
    "machine-type",
    "generation-mismatch",
    "invalid-topology",
    "topology-mismatch",
    "chips-per-host",
    "host-count",
    "slice-count",
    "device-count",
    "world-size",
    "invalid-value",
    "bounds-mismatch",
    "part-of-slice",
    "conflicting-variables",
    "wrap-mismatch",
    "invalid-host",
    "duplicate-host",
    "address-count",
    "local-addresses",
    "process-port",
    "worker-id",
    "task-id",
    "visible-chips",
    "slice-id",
    "missing-variable",
    "skip-mds-value",
    "duplicate-process",
    "missing-process",
    "workers-disagree",
    "requests-limits",
    "not-indexed",
    "completions",
    "no-subdomain",
    "hosts-in-replicas",
    "multi-host-pod",
    "same-worker-id",
    "group-shapes",
    "wrong-type",
    "duplicate-key",
    "ray-resources",
    "machine-rank",
    "accelerate-advice",
    "device-order",
    "incomplete",
    "multislice",
    "parallelism",
    "needs-split",
    "runtime-version",
    "node-pool",
    "missing-selector",
    "quota",
    "no-matching-pool",
    "startup-error",
    "unreadable",
};

namespace detail {

static_assert(std::size(finding_codes) == static_cast<std::size_t>(Code::unreadable) + 1,
              "finding_codes has a name for each Code, in the same order");

/// Any of the codes, however many there come to be.
class CodeSet {
 public:
  /// False, having added nothing, for a name that is no code.
  constexpr bool add(std::string_view code) {
    const std::size_t index = index_of(code);
    if (index < count) members_[index] = true;
    return index < count;
  }
  constexpr void add(const CodeSet& others) {
    for (std::size_t i = 0; i < count; ++i) members_[i] = members_[i] || others.members_[i];
  }
  constexpr void remove(const CodeSet& others) {
    for (std::size_t i = 0; i < count; ++i) members_[i] = members_[i] && !others.members_[i];
  }
  [[nodiscard]] constexpr bool has(std::string_view code) const {
    const std::size_t index = index_of(code);
    return index < count && members_[index];
  }
  [[nodiscard]] constexpr bool empty() const {
    for (const bool member : members_) {
      if (member) return false;
    }
    return true;
  }

 private:
  static constexpr std::size_t count = std::size(finding_codes);
  static constexpr std::size_t index_of(std::string_view code) {
    std::size_t index = 0;
    while (index < count && finding_codes[index] != code) ++index;
    return index;
  }

  bool members_[count] = {};
};

}  // namespace detail
TPUTOPO_END_NAMESPACE
