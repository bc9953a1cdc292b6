// How JAX gives physical axes to logical ones. docs/meshes.md describes the rules.
#pragma once

#include <cstddef>
#include <optional>

#include "tputopo/mesh/axes.hpp"
#include "tputopo/slice/slice.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// x, y, z and the core.
inline constexpr std::size_t physical_axes = 4;

/// A number for each physical axis.
struct Factors {
  int of[physical_axes] = {1, 1, 1, 1};
};

/// The factor that each logical axis takes from each physical one.
struct Assignment {
  // A loop, because g++ 12 leaves some of an array's default members at zero.
  constexpr Assignment() {
    for (Factors& factors : taken) factors = {{1, 1, 1, 1}};
  }

  Factors taken[most_mesh_axes];
};

constexpr Factors physical_shape(const Slice& slice) {
  const Bounds chips = slice.chip_bounds();
  return {{chips.x, chips.y, chips.z, slice.devices_per_chip()}};
}

/// Each logical axis, from the last, takes whole physical ones. JAX does not backtrack, so neither may this.
constexpr std::optional<Assignment> assign_whole_axes(Factors left, const Shape& shape, bool prefers_core) {
  // By falling size, and then in the order xy, xz, yz. The highest bit is x.
  // Since 0.11.1, JAX ranks them on tpu7x as if the axes ran core, x, y, z.
  constexpr unsigned sets[2][15] = {{15, 14, 13, 11, 7, 12, 10, 9, 6, 5, 3, 8, 4, 2, 1},
                                    {15, 13, 11, 7, 14, 9, 5, 3, 12, 10, 6, 1, 8, 4, 2}};
  Assignment assignment;
  for (std::size_t axis = shape.rank; axis-- > 0;) {
    bool placed = shape.sizes[axis] == 1;
    for (const unsigned set : sets[prefers_core ? 1 : 0]) {
      if (placed) break;
      Factors taken;
      int product = 1;
      for (std::size_t p = 0; p < physical_axes; ++p) {
        if ((set & 8U >> p) == 0) continue;
        taken.of[p] = left.of[p];
        product *= left.of[p] == 1 ? 0 : left.of[p];
      }
      if (product != shape.sizes[axis]) continue;
      placed = true;
      assignment.taken[axis] = taken;
      for (std::size_t p = 0; p < physical_axes; ++p) left.of[p] /= taken.of[p];
    }
    if (!placed) return std::nullopt;
  }
  return assignment;
}

/// JAX's preference among splits, as one number: much of whole axes, many of them, then overlap with axes in
/// use.
constexpr long long merit_of_split(const Factors& taken, const Factors& whole, const Factors& left) {
  long long of_whole = 1;
  int whole_count = 0;
  int overlap = 1;
  for (std::size_t p = 0; p < physical_axes; ++p) {
    if (taken.of[p] == whole.of[p] && taken.of[p] > 1) {
      of_whole *= taken.of[p];
      ++whole_count;
    }
    if (left.of[p] != whole.of[p]) overlap *= taken.of[p];
  }
  return (of_whole * 8 + whole_count) * 65536 + overlap;
}

constexpr Factors best_split(int size, const Factors& whole, const Factors& left) {
  Factors best;
  long long best_merit = 0;
  // Candidates come in rising order, and a tie goes to the later.
  for (int x = 1; x <= left.of[0]; ++x) {
    if (left.of[0] % x != 0 || size % x != 0) continue;
    for (int y = 1; y <= left.of[1]; ++y) {
      if (left.of[1] % y != 0 || size / x % y != 0) continue;
      for (int cores = left.of[3]; cores >= 1; --cores) {
        const int z = size / x / y / cores;
        if (x * y * z * cores != size || left.of[2] % z != 0) continue;
        const Factors taken{{x, y, z, cores}};
        const long long merit = merit_of_split(taken, whole, left);
        if (merit < best_merit) continue;
        best = taken;
        best_merit = merit;
      }
    }
  }
  return best;
}

constexpr Assignment assign_by_splitting(const Factors& whole, const Shape& shape) {
  Assignment assignment;
  Factors left = whole;
  for (std::size_t axis = shape.rank; axis-- > 0;) {
    assignment.taken[axis] = best_split(shape.sizes[axis], whole, left);
    for (std::size_t p = 0; p < physical_axes; ++p) left.of[p] /= assignment.taken[axis].of[p];
  }
  return assignment;
}

/// A topology on which JAX has contiguous submeshes, with the two sizes of such a mesh.
struct ContiguousMesh {
  Bounds topology;
  int first;
  int second;
};

inline constexpr ContiguousMesh contiguous_meshes[] = {
    {{2, 2, 1}, 2, 2},  {{2, 2, 4}, 4, 4},  {{4, 4, 4}, 16, 4},    {{4, 8, 8}, 64, 4},
    {{4, 8, 8}, 4, 64}, {{8, 8, 8}, 64, 8}, {{8, 16, 16}, 256, 8}, {{8, 16, 16}, 8, 256},
};

}  // namespace detail
TPUTOPO_END_NAMESPACE
