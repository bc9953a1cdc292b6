// The names that Kubernetes' operators give to pods, and their limits. `config` and `check` share them.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "tputopo/check/report.hpp"
#include "tputopo/core/concat.hpp"
#include "tputopo/slice/slice.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// After the two indexes, Kubernetes adds five characters of its own.
inline std::size_t jobset_pod_name_size(std::string_view jobset, std::string_view job, int job_index,
                                        int pod_index) {
  return concat({jobset, "-", job, "-", job_index, "-", pod_index, "-abcde"}).size();
}

/// JobSet puts its coordinator's address into a label.
inline std::size_t jobset_coordinator_size(std::string_view jobset, std::string_view job,
                                           std::string_view subdomain) {
  return concat({jobset, "-", job, "-0-0.", subdomain}).size();
}

/// Each group is a StatefulSet NAME-INDEX, whose name must leave room for a hash in a label.
inline std::size_t longest_lws_name(int replicas) {
  constexpr std::size_t longest_stateful_set = 52;
  return longest_stateful_set - 1 - ShortText{replicas - 1}.size();
}

/// The hosts of a slice find each other under the Service NAME-headless. KubeRay's TPU webhook cuts that to
/// 50 characters, and KubeRay itself does not.
inline constexpr std::size_t longest_multi_host_ray_name = 41;

/// A warning if the TPU_PROCESS_ADDRESSES that GKE gives to the pods of a JobSet's last slice is too long. It
/// has an entry for each container with chips, and there is none unless the chips are chiplets.
inline std::optional<Finding> address_size_fault(const Slice& slice, std::string_view jobset,
                                                 std::string_view job, int slices, std::size_t containers) {
  constexpr std::size_t longest_variable = std::size_t{128}
                                           << 10U;  // Linux starts no program with a longer one.
  if (!row_of(slice).has(Feature::chiplets)) return std::nullopt;
  std::size_t size = std::string_view{"TPU_PROCESS_ADDRESSES="}.size();
  const std::size_t entry = concat({jobset, "-", job, "-", slices - 1, "-.", jobset, ":8471,"}).size();
  for (int pod = 0; pod < slice.hosts(); ++pod) size += containers * (entry + ShortText{pod}.size());
  if (size <= longest_variable) return std::nullopt;
  return Finding{finding_codes[static_cast<std::size_t>(Code::address_size)],
                 Severity::warning,
                 {},
                 {"these names make GKE's TPU_PROCESS_ADDRESSES ", size, " bytes"},
                 {"past 128 KiB no container starts"},
                 {"shorten the JobSet's name, which stands twice in each entry"}};
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
