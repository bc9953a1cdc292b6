// Cutting a slice into sub-slices: equal boxes of whole hosts, each of which runs as a slice of its own.
#pragma once

#include <string_view>

#include "tputopo/slice/catalog.hpp"
#include "tputopo/slice/devices.hpp"
#include "tputopo/slice/validate.hpp"

TPUTOPO_BEGIN_NAMESPACE

class Tiling;
constexpr Result<Tiling> make_tiling(const Slice& parent, std::string_view shape);

/// The sub-slices of a slice. They count with x fastest, and so do the hosts within each. Hosts are given by
/// their process index, never their worker id; an argument out of range aborts.
class Tiling {
 public:
  [[nodiscard]] constexpr Slice parent() const { return parent_; }
  /// The slice that each tile runs as.
  [[nodiscard]] constexpr Slice tile() const { return tile_; }
  /// How many tiles there are.
  [[nodiscard]] constexpr int size() const { return grid().product(); }

  /// The tile that holds a host of the parent.
  [[nodiscard]] constexpr int tile_of(int process_index) const {
    const Coords host = host_at(process_index);
    const Bounds box = tile_.host_bounds();
    return detail::index_in(grid(), {host.x / box.x, host.y / box.y, host.z / box.z});
  }

  /// That host's id within its tile.
  [[nodiscard]] constexpr int index_in_tile(int process_index) const {
    const Coords host = host_at(process_index);
    const Bounds box = tile_.host_bounds();
    return detail::index_in(box, {host.x % box.x, host.y % box.y, host.z % box.z});
  }

  /// The parent's process index of host `index` of a tile.
  [[nodiscard]] constexpr int process_index(int tile_index, int index) const {
    detail::require_index(tile_index, size());
    detail::require_index(index, tile_.hosts());
    const Bounds box = tile_.host_bounds();
    const Coords corner = detail::coords_in(grid(), tile_index);
    const Coords host = detail::coords_in(box, index);
    return detail::index_in(parent_.host_bounds(), {corner.x * box.x + host.x, corner.y * box.y + host.y,
                                                    corner.z * box.z + host.z});
  }

  /// An axis wraps only where a tile spans a wrapped axis of the parent.
  [[nodiscard]] constexpr Wrap wrap() const {
    // The wraparound links of a twisted torus lead into another tile.
    if (parent_.twisted() && size() > 1) return {};
    const Wrap wrap = parent_.wrap();
    return {wrap.x && grid().x == 1, wrap.y && grid().y == 1, wrap.z && grid().z == 1};
  }

  friend constexpr bool operator==(const Tiling& a, const Tiling& b) {
    return a.parent_ == b.parent_ && a.tile_ == b.tile_;
  }
  friend constexpr bool operator!=(const Tiling& a, const Tiling& b) { return !(a == b); }

  template <class Out>
  friend detail::Printed<Out> operator<<(Out& out, const Tiling& tiling) {
    return out << tiling.parent_ << " as " << tiling.size() << " of " << tiling.tile_.topology();
  }

 private:
  friend constexpr Result<Tiling> make_tiling(const Slice& parent, std::string_view shape);

  constexpr Tiling(const Slice& parent, const Slice& tile) : parent_(parent), tile_(tile) {}

  [[nodiscard]] constexpr Coords host_at(int process_index) const {
    detail::require_index(process_index, parent_.hosts());
    return detail::coords_in(parent_.host_bounds(), process_index);
  }
  [[nodiscard]] constexpr Bounds grid() const { return parent_.chip_bounds() / tile_.chip_bounds(); }

  Slice parent_;
  Slice tile_;
};

namespace detail {

constexpr bool tiles(Bounds shape, const Slice& parent) {
  return divides(shape, parent.chip_bounds()) && divides(parent.chips_per_host_bounds(), shape);
}

}  // namespace detail

/// The shapes that make_tiling() takes, by size; the last is the slice's own.
constexpr detail::FixedList<ShortText, 48> subslice_shapes(const Slice& parent) {
  const detail::GenerationRow& row = detail::row_of(parent);
  detail::FixedList<ShortText, 48> shapes;
  for (int chips = detail::next_size(row, 0); chips != 0 && chips <= parent.chips();
       chips = detail::next_size(row, chips)) {
    if (parent.chips() % chips != 0) continue;
    const Slice named = detail::named_slice(row, chips);
    for (const Slice tile : variants_of(named)) {
      if (detail::tiles(tile.chip_bounds(), parent) && !shapes.contains(tile.topology()))
        shapes.push_back(tile.topology());
    }
  }
  return shapes;
}

/// Tiles `parent` with `shape`, such as "4x4": a shape that Google sells and that divides it into whole
/// hosts.
constexpr Result<Tiling> make_tiling(const Slice& parent, std::string_view shape) {
  const detail::GenerationRow& row = detail::row_of(parent);
  const Result<detail::Topology> topology = detail::read_topology(row, shape);
  if (topology && topology->shape == parent.chip_bounds()) return Tiling{parent, parent};
  if (topology && topology->twist != detail::Twist::yes && detail::tiles(topology->shape, parent))
    return Tiling{parent,
                  detail::trusted_slice(row, topology->shape, parent.chips_per_host(), detail::Twist::no)};
  if (topology && topology->shape.product() < parent.chips_per_host()) {
    return Error{ErrorCode::invalid_subslice,
                 {"a sub-slice has whole hosts, and ", detail::Quoted{shape}, " is less than a host of ",
                  parent.name(), "; the split profile runs jobs on parts of a host"}};
  }
  Text<799> shapes;
  for (const ShortText& own : subslice_shapes(parent)) shapes.write({shapes.empty() ? "" : ", ", own});
  return Error{ErrorCode::invalid_subslice,
               {"the sub-slice ", detail::Quoted{shape},
                topology ? " does not divide " : " is no shape that Google sells within ", parent.name(),
                " (", parent.topology(), "); choose from ", shapes}};
}

TPUTOPO_END_NAMESPACE
