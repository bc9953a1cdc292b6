// What holds for every slice of a generation, and the slices of one machine type.
#pragma once

#include <optional>
#include "tputopo/slice/catalog.hpp"
#include "tputopo/slice/parse.hpp"

TPUTOPO_BEGIN_NAMESPACE

/// Each field means what the function of its name on Slice does.
struct GenerationFacts {
  Generation generation;
  std::string_view prefix;  ///< What the platform writes before the size: "v5litepod".
  std::string_view device_kind;
  int axes;
  int cores_per_chip;
  int devices_per_chip;
  int chips_per_host;  ///< In a slice of several hosts.
  int hbm_gib_per_chip;
  int hbm_gb_per_s_per_chip;
  int bf16_tflops_per_chip;
  bool multislice;  ///< Whether Google offers jobs of several slices.
};

constexpr GenerationFacts facts_of(Generation generation) {
  const detail::GenerationRow& row = detail::row_of(generation);
  return {generation,         row.prefix,           detail::first_slice(row).device_kind(), row.axes,
          row.cores_per_chip, row.devices_per_chip, detail::usual_chips_per_host(row),      row.hbm_gib,
          row.hbm_gb_per_s,   row.bf16_tflops,      row.has(detail::Feature::multislice)};
}

namespace detail {

/// The smallest slice over `chips` whose hosts are of that kind.
constexpr std::optional<Slice> next_on(GkeName machine, int chips) {
  const GenerationRow& row = *machine.row;
  while ((chips = next_size(row, chips)) != 0) {
    const Result<Slice> slice =
        slice_of_shape(row, default_shape(row, chips), machine.chips_per_host, Twist::no);
    if (slice && gke_name_fits(machine, *slice)) return *slice;
  }
  return std::nullopt;
}

constexpr std::optional<Slice> next_on_same_machine(const Slice& slice) {
  return next_on({&row_of(slice), false, slice.chips_per_host()}, slice.chips());
}
constexpr std::optional<Slice> no_next(const Slice& /*last*/) { return std::nullopt; }

}  // namespace detail

/// The slices of a generation in any spelling, by size. Of a machine type, only those whose hosts are of it.
constexpr Result<SliceRange> named_slices(std::string_view generation_or_machine_type) {
  const Result<Generation> generation = parse_generation(generation_or_machine_type);
  if (!generation) return generation.error();
  const std::optional<detail::GkeName> machine =
      detail::find_gke_name(detail::trim(generation_or_machine_type));
  if (!machine || machine->chips_per_host == 0) return named_slices(*generation);
  const std::optional<Slice> first = detail::next_on(*machine, 0);
  if (!first)
    return Error{ErrorCode::unknown_gke_name,
                 {"no slice has hosts of the type ", detail::Quoted{generation_or_machine_type}}};
  return SliceRange{*first, machine->one_host_only ? detail::no_next : detail::next_on_same_machine};
}

TPUTOPO_END_NAMESPACE
