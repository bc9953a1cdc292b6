// The sizes of a mesh's axes that fit a number of devices, and are nearest to those that a user chose.
#pragma once

#include <vector>

#include "tputopo/version.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// Up to three, the nearest first. They multiply to `devices`, or to a divisor of it if another axis
/// `takes_rest`. At most two sizes change, and none if the sizes fit as they are.
std::vector<std::vector<int>> nearest_sizes(const std::vector<int>& sizes, int devices, bool takes_rest);

}  // namespace detail
TPUTOPO_END_NAMESPACE
