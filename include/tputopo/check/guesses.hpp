// What a name that the table does not have was probably meant to be.
#pragma once

#include <cstddef>
#include <string_view>

#include "tputopo/slice/generations.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// The first run of digits: 6 in "tpu-v6e-slice".
constexpr int generation_number(std::string_view name) {
  while (!name.empty() && !is_digit(name.front())) name.remove_prefix(1);
  std::size_t end = 0;
  while (end < name.size() && is_digit(name[end])) ++end;
  return read_natural(name.substr(0, end));
}

/// True for a name that may be real hardware with no row in the table, as opposed to a typing mistake.
constexpr bool may_be_unlisted_hardware(std::string_view name) {
  // Every kind of TPU up to this number is known. A row for one later kind says nothing of its siblings.
  constexpr int last_complete_generation = 7;
  const int number = generation_number(name);
  const bool lite_v4 =
      number == 4 && (contains(name, "lite") || contains(name, "4i") || starts_with(name, "ct4l"));
  const bool named_like_a_tpu = starts_with(name, "tpu") || starts_with(name, "v") || starts_with(name, "ct");
  return named_like_a_tpu && (lite_v4 || number > last_complete_generation);
}

/// Compute Engine's catalogue has these parts of a v5p host. No slice is known to be made of them.
constexpr bool is_part_of_v5p_host(std::string_view machine_type) {
  return machine_type == "ct5p-hightpu-1t-tpu" || machine_type == "ct5p-hightpu-2t-tpu";
}

/// The row whose name occurs in a mistaken label or machine type, for the fix.
constexpr const GenerationRow& likely_generation(std::string_view text) {
  for (const GenerationRow& row : generation_table) {
    if (!row.gke.label.empty() && (contains(text, row.name) || contains(text, row.prefix))) return row;
  }
  if (contains(text, "lite") || contains(text, "5l")) return row_of(Generation::v5e);
  for (std::size_t i = generation_count; i-- > 0;) {
    const GenerationRow& row = generation_table[i];
    if (!row.gke.label.empty() && row.caveat.empty() &&
        generation_number(row.name) == generation_number(text))
      return row;
  }
  return row_of(Generation::v6e);
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
