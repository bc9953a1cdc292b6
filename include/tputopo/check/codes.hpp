// Every finding code. Once released, a code stays; docs/findings.md has an example of each.
#pragma once

#include <cstddef>
#include <string_view>

#include "tputopo/core/misuse.hpp"
#include "tputopo/core/text.hpp"

// A macro, so that one row gives both an enumerator and the name that users see.
#define TPUTOPO_FINDING_CODES(ROW)                    \
  ROW(invalid_accelerator, "invalid-accelerator")     \
  ROW(unknown_generation, "unknown-generation")       \
  ROW(gke_label, "gke-label")                         \
  ROW(machine_type, "machine-type")                   \
  ROW(generation_mismatch, "generation-mismatch")     \
  ROW(invalid_topology, "invalid-topology")           \
  ROW(topology_mismatch, "topology-mismatch")         \
  ROW(chips_per_host, "chips-per-host")               \
  ROW(host_count, "host-count")                       \
  ROW(slice_count, "slice-count")                     \
  ROW(device_count, "device-count")                   \
  ROW(world_size, "world-size")                       \
  ROW(invalid_value, "invalid-value")                 \
  ROW(bounds_mismatch, "bounds-mismatch")             \
  ROW(part_of_slice, "part-of-slice")                 \
  ROW(conflicting_variables, "conflicting-variables") \
  ROW(wrap_mismatch, "wrap-mismatch")                 \
  ROW(invalid_host, "invalid-host")                   \
  ROW(duplicate_host, "duplicate-host")               \
  ROW(address_count, "address-count")                 \
  ROW(local_addresses, "local-addresses")             \
  ROW(process_port, "process-port")                   \
  ROW(worker_id, "worker-id")                         \
  ROW(task_id, "task-id")                             \
  ROW(visible_chips, "visible-chips")                 \
  ROW(slice_id, "slice-id")                           \
  ROW(missing_variable, "missing-variable")           \
  ROW(skip_mds_value, "skip-mds-value")               \
  ROW(duplicate_process, "duplicate-process")         \
  ROW(missing_process, "missing-process")             \
  ROW(workers_disagree, "workers-disagree")           \
  ROW(requests_limits, "requests-limits")             \
  ROW(not_indexed, "not-indexed")                     \
  ROW(completions, "completions")                     \
  ROW(no_subdomain, "no-subdomain")                   \
  ROW(hosts_in_replicas, "hosts-in-replicas")         \
  ROW(multi_host_pod, "multi-host-pod")               \
  ROW(same_worker_id, "same-worker-id")               \
  ROW(group_shapes, "group-shapes")                   \
  ROW(wrong_type, "wrong-type")                       \
  ROW(duplicate_key, "duplicate-key")                 \
  ROW(ray_resources, "ray-resources")                 \
  ROW(machine_rank, "machine-rank")                   \
  ROW(accelerate_advice, "accelerate-advice")         \
  ROW(device_order, "device-order")                   \
  ROW(incomplete, "incomplete")                       \
  ROW(multislice, "multislice")                       \
  ROW(parallelism, "parallelism")                     \
  ROW(needs_split, "needs-split")                     \
  ROW(runtime_version, "runtime-version")             \
  ROW(node_pool, "node-pool")                         \
  ROW(missing_selector, "missing-selector")           \
  ROW(quota, "quota")                                 \
  ROW(no_matching_pool, "no-matching-pool")           \
  ROW(startup_error, "startup-error")                 \
  ROW(unreadable, "unreadable")                       \
  ROW(platform, "platform")                           \
  ROW(address_size, "address-size")                   \
  ROW(chip_count, "chip-count")                       \
  ROW(chip_driver, "chip-driver")                     \
  ROW(chip_access, "chip-access")                     \
  ROW(chip_busy, "chip-busy")                         \
  ROW(locked_memory, "locked-memory")                 \
  ROW(huge_pages, "huge-pages")                       \
  ROW(no_agent, "no-agent")                           \
  ROW(port_taken, "port-taken")                       \
  ROW(host_setup, "host-setup")                       \
  ROW(container, "container")                         \
  ROW(idle_host, "idle-host")                         \
  ROW(worker_failed, "worker-failed")                 \
  ROW(odd_host, "odd-host")
#define TPUTOPO_CODE_NAME(enumerator, name) name,
#define TPUTOPO_CODE_ENUMERATOR(enumerator, name) enumerator,

TPUTOPO_BEGIN_NAMESPACE

/// The code of every finding that this release can make.
inline constexpr std::string_view finding_codes[] = {TPUTOPO_FINDING_CODES(TPUTOPO_CODE_NAME)};

namespace detail {

enum class Code { TPUTOPO_FINDING_CODES(TPUTOPO_CODE_ENUMERATOR) };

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

/// A function of its own, because a compiler shows its name and not the message.
[[noreturn]] inline void no_such_finding_code(std::string_view code) {
  abort_with(
      Text<191>{"there is no finding code ", Quoted{code}, "; write one of finding_codes, such as host-count"}
          .c_str());
}

constexpr void require_finding_code(std::string_view code) {
  if (!CodeSet{}.add(code)) no_such_finding_code(code);
}

}  // namespace detail
TPUTOPO_END_NAMESPACE

#undef TPUTOPO_CODE_ENUMERATOR
#undef TPUTOPO_CODE_NAME
#undef TPUTOPO_FINDING_CODES
