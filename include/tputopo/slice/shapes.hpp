// Which sizes and shapes exist. docs/slices.md gives the rules and their sources.
#pragma once

#include "tputopo/slice/bounds.hpp"
#include "tputopo/slice/generations.hpp"

namespace tputopo::detail {

inline constexpr int cube_edge = 4;
inline constexpr int cube_chips = cube_edge * cube_edge * cube_edge;
inline constexpr int usual_chips_per_host = 4;
inline constexpr int most_chips_per_host = 8;
/// The limit on the slices of one job.
inline constexpr int most_slices = 4096;

constexpr bool is_slice_count(int slices) { return slices >= 1 && slices <= most_slices; }

constexpr int most_cubes_of_any_generation() {
  int most = 0;
  for (const GenerationRow& row : generation_table) most = row.most_cubes > most ? row.most_cubes : most;
  return most;
}

/// For each number of cubes, the ordered shape with the smallest sum of axes; zeros where no shape fits.
struct CubeShapes {
  static constexpr int most = most_cubes_of_any_generation();
  unsigned char cubes[most + 1][3] = {};

  constexpr CubeShapes() {
    for (int a = 1; a * a * a <= most; ++a) {
      for (int b = a; a * b * b <= most; ++b) {
        for (int c = b; a * b * c <= most && c * cube_edge <= longest_axis; ++c) {
          unsigned char* best = cubes[a * b * c];
          if (best[0] != 0 && best[0] + best[1] + best[2] <= a + b + c) continue;
          best[0] = static_cast<unsigned char>(a);
          best[1] = static_cast<unsigned char>(b);
          best[2] = static_cast<unsigned char>(c);
        }
      }
    }
  }
};

inline constexpr CubeShapes cube_shapes{};

constexpr bool is_small_size(const GenerationRow& row, int chips) {
  const auto bit = static_cast<unsigned>(chips);
  return (bit & (bit - 1)) == 0 && (row.small_sizes & bit) != 0;
}

constexpr bool has_size(const GenerationRow& row, int chips) {
  const int cubes = chips / cube_chips;
  return (chips % cube_chips == 0 && cubes > 0 && cubes <= row.most_cubes &&
          cube_shapes.cubes[cubes][0] != 0) ||
         is_small_size(row, chips);
}

/// The shape that a name stands for. `chips` must be a size of the generation.
constexpr Bounds default_shape(const GenerationRow& row, int chips) {
  if (row.axes == 2) {
    int x = 1;
    while (4 * x * x <= chips) x *= 2;
    return {x, chips / x, 1};
  }
  if (chips >= cube_chips) {
    const unsigned char* cubes = cube_shapes.cubes[chips / cube_chips];
    return {cubes[0] * cube_edge, cubes[1] * cube_edge, cubes[2] * cube_edge};
  }
  if (chips == 1) return {1, 1, 1};
  return chips == 32 ? Bounds{2, 4, 4} : Bounds{2, 2, chips / 4};
}

constexpr bool is_whole_cubes(Bounds shape) {
  return shape.x % cube_edge == 0 && shape.y % cube_edge == 0 && shape.z % cube_edge == 0;
}

constexpr bool has_shape(const GenerationRow& row, Bounds shape) {
  if (!has_size(row, shape.product())) return false;
  if (!is_whole_cubes(shape)) return shape == default_shape(row, shape.product());
  return row.axes == 3 && shape.x <= shape.y && shape.y <= shape.z && shape.z <= longest_axis;
}

/// (n, n, 2n) or (n, 2n, 2n) in whole cubes.
constexpr bool can_twist(const GenerationRow& row, Bounds shape) {
  return row.has(twist) && is_whole_cubes(shape) && shape.z == 2 * shape.x &&
         (shape.y == shape.x || shape.y == shape.z);
}

constexpr int largest_size(const GenerationRow& row) {
  if (row.most_cubes > 0) return row.most_cubes * cube_chips;
  unsigned largest = 1;
  while (largest * 2 <= row.small_sizes) largest *= 2;
  return static_cast<int>(largest);
}

/// The smallest size over `chips`, or 0.
constexpr int next_size(const GenerationRow& row, int chips) {
  const int largest = largest_size(row);
  for (int size = 1; size <= largest; size += size < cube_chips ? size : cube_chips) {
    if (size > chips && has_size(row, size)) return size;
  }
  return 0;
}

/// The largest size under `chips`, or 0.
constexpr int previous_size(const GenerationRow& row, int chips) {
  for (int size = largest_size(row); size > 0; size -= size > cube_chips ? cube_chips : (size + 1) / 2) {
    if (size < chips && has_size(row, size)) return size;
  }
  return 0;
}

constexpr bool has_two_layouts(const GenerationRow& row, int chips) {
  return chips == most_chips_per_host && row.has(eight_chip_host);
}

constexpr int default_chips_per_host(const GenerationRow& row, int chips) {
  return chips < usual_chips_per_host || has_two_layouts(row, chips) ? chips : usual_chips_per_host;
}

constexpr bool is_host_size(const GenerationRow& row, int chips) {
  return has_size(row, chips) && default_chips_per_host(row, chips) == chips;
}

/// The bounds of 1, 2, 4 or 8 neighbouring chips of one host, as GKE reports them.
constexpr Bounds bounds_of_chips(int chips) {
  return chips < 4 ? Bounds{1, chips, 1} : Bounds{2, chips / 2, 1};
}

constexpr ShortText size_name(const GenerationRow& row, int chips) {
  return {row.prefix, "-", chips * row.cores_per_chip};
}

}  // namespace tputopo::detail
