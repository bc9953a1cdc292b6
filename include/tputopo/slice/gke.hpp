// The way back from GKE's accelerator labels and machine types.
#pragma once

#include <optional>
#include <string_view>

#include "tputopo/slice/validate.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// What a label or a machine type says.
struct GkeName {
  const GenerationRow* row;
  bool one_host_only;
  int chips_per_host;  ///< 0 for a label.
};

constexpr std::optional<GkeName> find_gke_name(std::string_view text) {
  if (ends_with(text, "t-tpu")) strip_suffix(text, "-tpu");  // Compute Engine's catalogue has such twins.
  for (const GenerationRow& row : generation_table) {
    if (!text.empty() && equal_ignoring_case(text, row.other_machine_type))
      return GkeName{&row, false, usual_chips_per_host(row)};
    for (const bool one_host : {false, true}) {
      const GkeNames& names = one_host ? row.gke_one_host : row.gke;
      if (names.label.empty()) continue;
      if (equal_ignoring_case(text, names.label)) return GkeName{&row, one_host, 0};
      std::string_view rest = text;
      if (!strip_prefix(rest, names.machine_family) || !strip_prefix(rest, "-") || !strip_suffix(rest, "t"))
        continue;
      const int chips = read_natural(rest);
      if (is_host_size(row, chips)) return GkeName{&row, one_host, chips};
    }
  }
  return std::nullopt;
}

/// Whether GKE uses that family of names for a slice of this many hosts.
constexpr bool gke_name_fits(GkeName name, const Slice& slice) {
  return name.one_host_only ? slice.hosts() == 1 : slice.gke_accelerator() == name.row->gke.label;
}

constexpr Result<Slice> slice_of_gke_name(std::string_view text, GkeName name, SliceOptions options) {
  if (options.topology.empty()) {
    return Error{ErrorCode::missing_size,
                 {Quoted{text}, " names ", name.row->name, " hosts but no size; give the topology too"}};
  }
  if (name.chips_per_host != 0) {
    if (options.chips_per_host != 0 && options.chips_per_host != name.chips_per_host) {
      return Error{
          ErrorCode::invalid_chips_per_host,
          {Quoted{text}, " has ", Counted{name.chips_per_host, "chip"}, ", not ", options.chips_per_host}};
    }
    options.chips_per_host = name.chips_per_host;
  }
  const Result<Slice> slice = make_slice(*name.row, not_a_number, options);
  if (!slice) return slice;
  if (!gke_name_fits(name, *slice)) {
    return Error{ErrorCode::topology_mismatch,
                 {Quoted{text}, " is not for ", slice->topology(), " on ", Counted{slice->hosts(), "host"},
                  "; use ", slice->gke_accelerator(), " (machine type ", slice->machine_type(), ")"}};
  }
  return slice;
}

}  // namespace detail

/// The slice of a GKE accelerator label ("tpu-v6e-slice") or a machine type ("ct6e-standard-4t") with a
/// topology. With a label, `chips_per_host` picks the layout of 2x4.
constexpr Result<Slice> from_gke(std::string_view label_or_machine_type, std::string_view topology,
                                 int chips_per_host = 0) {
  const std::string_view text = detail::trim(label_or_machine_type);
  if (const auto name = detail::find_gke_name(text)) {
    return detail::slice_of_gke_name(text, *name, {topology, chips_per_host, false});
  }
  return Error{ErrorCode::unknown_gke_name,
               {detail::Quoted{text},
                " is neither a GKE accelerator label, such as tpu-v6e-slice, nor a TPU "
                "machine type, such as ct6e-standard-4t"}};
}

TPUTOPO_END_NAMESPACE
