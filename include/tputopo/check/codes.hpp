// Every finding code. Once released, a code stays; docs/findings.md has an example of each.
#pragma once

#include <cstddef>
#include <string_view>

namespace tputopo {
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
};

}  // namespace detail

/// The code of every finding that this release can make.
inline constexpr std::string_view finding_codes[] = {
    "invalid-accelerator", "unknown-generation", "gke-label",         "machine-type",
    "generation-mismatch", "invalid-topology",   "topology-mismatch", "chips-per-host",
    "host-count",          "slice-count",        "device-count",      "world-size",
    "invalid-value",       "bounds-mismatch",    "part-of-slice",     "conflicting-variables",
    "wrap-mismatch",       "invalid-host",       "duplicate-host",    "address-count",
    "local-addresses",     "process-port",       "worker-id",         "task-id",
    "visible-chips",       "slice-id",           "missing-variable",  "skip-mds-value",
    "duplicate-process",   "missing-process",    "workers-disagree",  "requests-limits",
    "not-indexed",         "completions",        "no-subdomain",      "hosts-in-replicas",
    "multi-host-pod",      "same-worker-id",     "group-shapes",      "wrong-type",
    "duplicate-key",       "ray-resources",      "machine-rank",      "accelerate-advice",
    "device-order",        "incomplete",
};

static_assert(sizeof(finding_codes) / sizeof(finding_codes[0]) ==
                  static_cast<std::size_t>(detail::Code::incomplete) + 1,
              "finding_codes has a name for each Code, in the same order");

}  // namespace tputopo
