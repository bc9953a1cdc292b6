// The names that JobSet gives to pods.
#pragma once

#include <cstddef>
#include <string_view>

#include "tputopo/core/concat.hpp"
#include "tputopo/slice/slice.hpp"

namespace tputopo::detail {

/// After the two indexes, Kubernetes adds five characters of its own.
inline std::size_t jobset_pod_name_size(std::string_view jobset, std::string_view job, int job_index,
                                        int pod_index) {
  return concat({jobset, "-", job, "-", job_index, "-", pod_index, "-abcde"}).size();
}

/// Linux starts no program with a longer variable.
inline constexpr std::size_t longest_variable = std::size_t{128} << 10U;

/// The bytes of the TPU_PROCESS_ADDRESSES that GKE gives to the pods of a JobSet's last slice, with an entry
/// for each container that has chips. It gives none, and this is 0, unless the chips are chiplets.
inline std::size_t injected_addresses_size(const Slice& slice, std::string_view jobset, std::string_view job,
                                           int slices, std::size_t containers) {
  if (!row_of(slice).has(Feature::chiplets)) return 0;
  std::size_t size = std::string_view{"TPU_PROCESS_ADDRESSES="}.size();
  const std::size_t entry = concat({jobset, "-", job, "-", slices - 1, "-.", jobset, ":8471,"}).size();
  for (int pod = 0; pod < slice.hosts(); ++pod) size += containers * (entry + ShortText{pod}.size());
  return size;
}

}  // namespace tputopo::detail
