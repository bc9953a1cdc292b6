// Every fact that differs between generations. docs/slices.md names the source of each column.
#pragma once

#include <cstddef>
#include <string_view>

#include "tputopo/slice/bounds.hpp"

namespace tputopo {

/// A TPU generation.
enum class Generation : unsigned char { v2, v3, v4, v5e, v5p, v6e, tpu7x };

namespace detail {

enum Feature : unsigned {
  twist = 1U << 0U,            ///< Twisted tori can be ordered.
  full_axis_wraps = 1U << 1U,  ///< 2D, and an axis of 16 chips wraps.
  eight_chip_host = 1U << 2U,  ///< The 8-chip slice can be one VM.
  chiplets = 1U << 3U,         ///< Each core is a PCI function that a process can own.
  xrt_on_vm = 1U << 4U,        ///< xla_dist ran it as a TPU VM.
  xrt_on_node = 1U << 5U,      ///< xla_dist ran it as a TPU Node.
  torch_tpu = 1U << 6U,        ///< torch_tpu supports it.
  multislice = 1U << 7U,       ///< Google documents multislice for it.
  known_pair = 1U << 8U,       ///< Several launchers agree on the bounds of two neighbouring chips.
  pair_along_x = 1U << 9U,     ///< On a 4-chip host, chips 0 and 1 are neighbours along x, not y.
  known_order = 1U << 10U,     ///< A complete device listing of this generation or its twin is public.
  gke_only = 1U << 11U,        ///< Google's documentation does not offer it through the Cloud TPU API.
};

/// A GKE accelerator label with its family of machine types, which end in -1t, -4t or -8t.
struct GkeNames {
  std::string_view label;
  std::string_view machine_family;
};

struct GenerationRow {
  Generation id;
  std::string_view name;
  std::string_view prefix;   ///< What the platform writes before the size.
  std::string_view aliases;  ///< Other spellings, comma separated, without a leading "tpu".
  int axes;
  int cores_per_chip;
  int devices_per_chip;
  int hbm_gib;
  unsigned small_sizes;  ///< The chip counts, all powers of two, that have one fixed shape; a bit each.
  int most_cubes;        ///< The largest slice in 4x4x4 cubes; 0 for a 2D generation.
  unsigned features;
  GkeNames gke;
  GkeNames gke_one_host;        ///< Names that exist for one-host slices only.
  std::string_view api_type;    ///< gcloud's --type.
  std::string_view vm_runtime;  ///< gcloud's --version.

  [[nodiscard]] constexpr bool has(Feature feature) const { return (features & feature) != 0; }
};

// In the order of Generation.
// clang-format off
inline constexpr GenerationRow generation_table[] = {
  {Generation::v2, "v2", "v2", "", 2, 2, 2, 16, 4 | 16 | 64 | 128 | 256, 0,
   xrt_on_vm | xrt_on_node | known_pair | known_order,
   {}, {}, "v2", "tpu-ubuntu2204-base"},
  {Generation::v3, "v3", "v3", "", 2, 2, 2, 32, 4 | 16 | 32 | 64 | 128 | 256 | 512 | 1024, 0,
   xrt_on_vm | xrt_on_node | known_pair | known_order,
   {"tpu-v3-slice", "ct3p-hightpu"}, {"tpu-v3-device", "ct3-hightpu"}, "v3", "tpu-ubuntu2204-base"},
  {Generation::v4, "v4", "v4", "", 3, 2, 1, 32, 4 | 8 | 16 | 32, 64,
   twist | xrt_on_vm | multislice | known_pair | known_order,
   {"tpu-v4-podslice", "ct4p-hightpu"}, {}, "v4", "tpu-ubuntu2204-base"},
  {Generation::v5e, "v5e", "v5litepod", "v5lite,v5lite_pod", 2, 1, 1, 16, 1 | 4 | 8 | 16 | 32 | 64 | 128 | 256, 0,
   full_axis_wraps | eight_chip_host | torch_tpu | multislice | pair_along_x | known_order,
   {"tpu-v5-lite-podslice", "ct5lp-hightpu"}, {"tpu-v5-lite-device", "ct5l-hightpu"}, "v5litepod", "v2-alpha-tpuv5-lite"},
  {Generation::v5p, "v5p", "v5p", "", 3, 2, 1, 95, 4 | 8 | 16 | 32, 96,
   twist | torch_tpu | multislice | known_pair | known_order,
   {"tpu-v5p-slice", "ct5p-hightpu"}, {}, "v5p", "v2-alpha-tpuv5"},
  {Generation::v6e, "v6e", "v6e", "", 2, 1, 1, 32, 1 | 4 | 8 | 16 | 32 | 64 | 128 | 256, 0,
   full_axis_wraps | eight_chip_host | torch_tpu | multislice | known_order,
   {"tpu-v6e-slice", "ct6e-standard"}, {}, "v6e", "v2-alpha-tpuv6e"},
  {Generation::tpu7x, "tpu7x", "tpu7x", "v7x,7x", 3, 2, 2, 192, 1 | 4 | 8 | 16 | 32, 144,
   chiplets | torch_tpu | multislice | known_pair | gke_only,
   {"tpu7x", "tpu7x-standard"}, {}, "tpu7x", "v2-alpha-tpu7-ubuntu2404"},
};
// clang-format on

inline constexpr std::size_t generation_count = sizeof(generation_table) / sizeof(GenerationRow);

constexpr const GenerationRow& row_of(Generation generation) {
  return generation_table[static_cast<std::size_t>(generation)];
}

/// "v2, v3, v4": the generations that have all of `features`, for messages.
constexpr Text<80> generations_with(unsigned features) {
  Text<80> names;
  for (const GenerationRow& row : generation_table) {
    if ((row.features & features) == features) names.write({names.empty() ? "" : ", ", row.name});
  }
  return names;
}

}  // namespace detail

/// The generation's short name: "v5e", "tpu7x".
constexpr std::string_view name_of(Generation generation) { return detail::row_of(generation).name; }

}  // namespace tputopo
