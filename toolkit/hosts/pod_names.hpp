// The names that JobSet gives to pods.
#pragma once

#include <cstddef>
#include <string_view>

#include "tputopo/core/concat.hpp"

namespace tputopo::detail {

/// After the two indexes, Kubernetes adds five characters of its own.
inline std::size_t jobset_pod_name_size(std::string_view jobset, std::string_view job, int job_index,
                                        int pod_index) {
  return concat({jobset, "-", job, "-", job_index, "-", pod_index, "-abcde"}).size();
}

}  // namespace tputopo::detail
