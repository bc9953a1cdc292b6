// Which sizes and shapes exist. docs/slices.md gives the rules and their sources.
#pragma once

#include "tputopo/slice/bounds.hpp"
#include "tputopo/slice/generations.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// The limit on the slices of one job.
inline constexpr int most_slices = 4096;

constexpr bool is_slice_count(int slices) { return slices >= 1 && slices <= most_slices; }

/// What no generation exceeds.
struct Maxima {
  int cubes = 0;
  int chips_per_host = 0;
  int devices_per_host = 0;

  constexpr Maxima() {
    for (const GenerationRow& row : generation_table) {
      const int chips = row.most_chips_per_host();
      if (row.most_cubes > cubes) cubes = row.most_cubes;
      if (chips > chips_per_host) chips_per_host = chips;
      if (chips * row.devices_per_chip > devices_per_host) devices_per_host = chips * row.devices_per_chip;
    }
  }
};

inline constexpr Maxima maxima{};

/// For each number of cubes, the ordered shape with the smallest sum of axes; 0 where no shape fits. A shape
/// is its sum, its x and its y, a byte each, so that the least number is the best shape.
struct CubeShapes {
  int best[maxima.cubes + 1] = {};

  constexpr CubeShapes() {
    constexpr int most = maxima.cubes;
    for (int x = 1; x * x * x <= most; ++x) {
      for (int y = x; x * y * y <= most; ++y) {
        for (int z = y; x * y * z <= most && z <= longest_axis / cube_edge; ++z) {
          const int shape = (x + y + z) << 16 | x << 8 | y;
          int& known = best[x * y * z];
          if (known == 0 || shape < known) known = shape;
        }
      }
    }
  }
};

inline constexpr CubeShapes cube_shapes{};

constexpr bool is_fixed_size(const GenerationRow& row, int chips) {
  const auto bit = static_cast<unsigned>(chips);
  return (bit & (bit - 1)) == 0 && (row.fixed_sizes & bit) != 0;
}

constexpr bool has_size(const GenerationRow& row, int chips) {
  const int cubes = chips / cube_chips;
  return (chips % cube_chips == 0 && cubes > 0 && cubes <= row.most_cubes && cube_shapes.best[cubes] != 0) ||
         is_fixed_size(row, chips);
}

/// The shape that a name stands for. `chips` must be a size of the generation.
constexpr Bounds default_shape(const GenerationRow& row, int chips) {
  if (row.axes == 2 || chips < cube_chips) return row.fixed_shapes[GenerationRow::size_class(chips)];
  const int best = cube_shapes.best[chips / cube_chips];
  const int x = best >> 8 & 255;
  const int y = best & 255;
  return {x * cube_edge, y * cube_edge, ((best >> 16) - x - y) * cube_edge};
}

constexpr bool is_whole_cubes(Bounds shape) {
  return shape.x % cube_edge == 0 && shape.y % cube_edge == 0 && shape.z % cube_edge == 0;
}

constexpr bool has_shape(const GenerationRow& row, Bounds shape) {
  if (!has_size(row, shape.product())) return false;
  if (!is_whole_cubes(shape)) return shape == default_shape(row, shape.product());
  return row.axes == 3 && shape.x <= shape.y && shape.y <= shape.z && shape.z <= longest_axis;
}

/// Whether Google's documentation says which shape the name of that size stands for.
constexpr bool has_documented_shape(const GenerationRow& row, int chips) {
  const int cubes = chips / cube_chips;
  return row.axes == 2 || cubes == 0 || (cubes <= 64 && is_power_of_two(cubes)) || cubes == 12 || cubes == 96;
}

constexpr bool is_on_sale(const GenerationRow& row, int chips) {
  return row.cubes_on_sale == 0 || chips <= row.cubes_on_sale * cube_chips;
}

/// (n, n, 2n) or (n, 2n, 2n) in whole cubes.
constexpr bool can_twist(const GenerationRow& row, Bounds shape) {
  return row.has(Feature::twist) && is_whole_cubes(shape) && shape.z == 2 * shape.x &&
         (shape.y == shape.x || shape.y == shape.z);
}

constexpr int largest_size(const GenerationRow& row) {
  if (row.most_cubes > 0) return row.most_cubes * cube_chips;
  unsigned largest = 1;
  while (largest * 2 <= row.fixed_sizes) largest *= 2;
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

constexpr int usual_chips_per_host(const GenerationRow& row) { return row.host.chips.product(); }

/// `chips` must be a size of the generation.
constexpr int default_chips_per_host(const GenerationRow& row, int chips) {
  return row.default_host(default_shape(row, chips)).chips.product();
}

/// Whether the slice of that size is one large host by default, and can also be made of the usual ones.
constexpr bool has_two_layouts(const GenerationRow& row, int chips) {
  return chips > usual_chips_per_host(row) && chips == default_chips_per_host(row, chips);
}

constexpr bool is_host_size(const GenerationRow& row, int chips) {
  return has_size(row, chips) && default_chips_per_host(row, chips) == chips;
}

/// The bounds of `chips` neighbours within a host, as GKE reports them: 2,4,1 halves to 2,2,1 and then 1,2,1.
constexpr Bounds part_of_host(Bounds host, int chips) {
  while (host.product() > chips) {
    int& longest = host.x >= host.y && host.x >= host.z ? host.x : (host.y >= host.z ? host.y : host.z);
    longest /= 2;
  }
  return host;
}

constexpr ShortText size_name(const GenerationRow& row, int chips) {
  return {row.prefix, "-", chips * row.cores_per_chip};
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
