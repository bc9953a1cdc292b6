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

/// Codes, a bit each.
using CodeSet = unsigned long long;
static_assert(std::size(finding_codes) <= 8 * sizeof(CodeSet));

/// 0 for a name that is no code.
constexpr CodeSet code_bit(std::string_view code) {
  for (std::size_t i = 0; i < std::size(finding_codes); ++i) {
    if (finding_codes[i] == code) return CodeSet{1} << i;
  }
  return 0;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
