// The model of one axis's traffic: every device sends one unit to each of its neighbours on the axis's ring.
#pragma once

#include <cstddef>
#include <vector>

#include "tputopo/mesh/assignment.hpp"
#include "tputopo/slice/devices.hpp"

TPUTOPO_BEGIN_NAMESPACE

/// What an axis costs within one slice. It is a model, not a measurement, and it ignores a twist.
struct AxisCost {
  int longest_hop = 0;   ///< The longest route between neighbours, in links.
  double link_load = 0;  ///< The most units on one link in one direction.

  /// Whether every device is wired straight to both its neighbours.
  [[nodiscard]] constexpr bool is_closed_ring() const { return longest_hop <= 1; }
  /// The load in decimal: "2", or "1.5" where a tie was shared.
  [[nodiscard]] constexpr ShortText load_text() const {
    const int halves = static_cast<int>(2 * link_load);
    return {halves / 2, halves % 2 == 0 ? "" : ".5"};
  }

  template <class Traits>
  friend detail::Stream<Traits>& operator<<(detail::Stream<Traits>& out, const AxisCost& cost) {
    return out << "hop " << cost.longest_hop << ", load " << cost.load_text();
  }
};

namespace detail {

/// Where a device is, on each physical axis.
struct Place {
  int on[physical_axes] = {};

  static constexpr Place of(const Slice& slice, int id) {
    const Coords chip = coords_in(slice.chip_bounds(), id / slice.devices_per_chip());
    return {{chip.x, chip.y, chip.z, id % slice.devices_per_chip()}};
  }
};

/// The groups of one axis in a row-major list: `size` places, `stride` apart.
struct AxisSpan {
  std::size_t size;
  std::size_t stride;
};

class Traffic {
 public:
  explicit Traffic(const Slice& slice)
      : extent_(physical_shape(slice)),
        wraps_{slice.wrap().x, slice.wrap().y, slice.wrap().z},
        halves_(static_cast<std::size_t>(slice.chips()) * 6) {}

  /// The cost if each group visits its places in `order`.
  AxisCost measure(const std::vector<Place>& places, AxisSpan axis, const std::vector<int>& order) {
    halves_.assign(halves_.size(), 0);
    most_halves_ = longest_ = 0;
    for (std::size_t block = 0; block < places.size() && axis.size > 1; block += axis.size * axis.stride) {
      // The two members of a pair are each other's only neighbour.
      for (std::size_t i = 0; i < (axis.size == 2 ? 1 : axis.size); ++i) {
        const Place* a = &places[block + static_cast<std::size_t>(order[i]) * axis.stride];
        const Place* b = &places[block + static_cast<std::size_t>(order[(i + 1) % axis.size]) * axis.stride];
        for (std::size_t group = 0; group < axis.stride; ++group) {
          route(a[group], b[group]);
          route(b[group], a[group]);
        }
      }
    }
    return {longest_, most_halves_ / 2.0};
  }

 private:
  /// Along x, then y, then z, the shorter way round. A tie sends half each way.
  void route(Place at, const Place& to) {
    int hops = 0;
    for (std::size_t p = 0; p < 3; ++p) {
      if (at.on[p] == to.on[p]) continue;
      const int length = extent_.of[p];
      const int up = (to.on[p] - at.on[p] + length) % length;
      const bool goes_up = wraps_[p] ? 2 * up <= length : to.on[p] > at.on[p];
      const bool goes_down = wraps_[p] ? 2 * up >= length : !goes_up;
      if (goes_up) load(at, p, 1, up, goes_down ? 1 : 2);
      if (goes_down) load(at, p, -1, length - up, goes_up ? 1 : 2);
      hops += goes_up ? up : length - up;
      at.on[p] = to.on[p];
    }
    if (hops > longest_) longest_ = hops;
  }

  void load(Place at, std::size_t p, int step, int links, int halves) {
    for (; links > 0; --links) {
      const int chip = at.on[0] + extent_.of[0] * (at.on[1] + extent_.of[1] * at.on[2]);
      int& carried = halves_[static_cast<std::size_t>(chip) * 6 + p * 2 + (step > 0 ? 0 : 1)];
      carried += halves;
      if (carried > most_halves_) most_halves_ = carried;
      at.on[p] = (at.on[p] + step + extent_.of[p]) % extent_.of[p];
    }
  }

  Factors extent_;
  bool wraps_[3];
  std::vector<int> halves_;  ///< Half units, for each chip, physical axis and direction.
  int most_halves_ = 0;
  int longest_ = 0;
};

}  // namespace detail
TPUTOPO_END_NAMESPACE
