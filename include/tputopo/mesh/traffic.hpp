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

  template <class Out>
  friend detail::Printed<Out> operator<<(Out& out, const AxisCost& cost) {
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

/// Groups that are not measured themselves. A link along x carries only copies that are shifted along x, and
/// every other row is loaded as the measured group's is; so too for y and z.
struct GroupCopies {
  std::vector<int> shifts[3] = {{0}, {0}, {0}};
  int on_each_chip = 1;
};

class Traffic {
 public:
  explicit Traffic(const Slice& slice, GroupCopies copies = {})
      : copies_(static_cast<GroupCopies&&>(copies)),
        extent_(physical_shape(slice)),
        wraps_{slice.wrap().x, slice.wrap().y, slice.wrap().z},
        halves_(static_cast<std::size_t>(slice.chips()) * 6) {}

  /// The cost if each group visits its places in `order`. Both its parts only grow, so it stops with the cost
  /// so far once `is_lost` holds for that.
  template <class Test>
  AxisCost measure(const std::vector<Place>& places, AxisSpan axis, const std::vector<int>& order,
                   const Test& is_lost) {
    for (const std::size_t link : loaded_) halves_[link] = 0;
    loaded_.clear();
    most_halves_ = longest_ = 0;
    for (std::size_t block = 0; block < places.size() && axis.size > 1; block += axis.size * axis.stride) {
      // The two members of a pair are each other's only neighbour. The hop that closes a ring goes first,
      // because it is the likeliest to be long.
      for (std::size_t i = 0; i < (axis.size == 2 ? 1 : axis.size); ++i) {
        const Place* a =
            &places[block + static_cast<std::size_t>(order[(i == 0 ? axis.size : i) - 1]) * axis.stride];
        const Place* b = &places[block + static_cast<std::size_t>(order[i]) * axis.stride];
        for (std::size_t group = 0; group < axis.stride; ++group) {
          route(a[group], b[group]);
          route(b[group], a[group]);
        }
        if (is_lost(cost())) return cost();
      }
    }
    return cost();
  }

  AxisCost measure(const std::vector<Place>& places, AxisSpan axis, const std::vector<int>& order) {
    return measure(places, axis, order, [](AxisCost) { return false; });
  }

 private:
  [[nodiscard]] AxisCost cost() const { return {longest_, most_halves_ / 2.0}; }

  /// Along x, then y, then z, the shorter way round. A tie sends half each way.
  void route(Place at, const Place& to) {
    int hops = 0;
    for (std::size_t p = 0; p < 3; ++p) {
      if (at.on[p] == to.on[p]) continue;
      const int length = extent_.of[p];
      const int up = to.on[p] - at.on[p] + (to.on[p] < at.on[p] ? length : 0);
      const bool goes_up = wraps_[p] ? 2 * up <= length : to.on[p] > at.on[p];
      const bool goes_down = wraps_[p] ? 2 * up >= length : !goes_up;
      for (const int shift : copies_.shifts[p]) {
        Place from = at;
        from.on[p] += shift;
        if (goes_up) load(from, p, 1, up, (goes_down ? 1 : 2) * copies_.on_each_chip);
        if (goes_down) load(from, p, -1, length - up, (goes_up ? 1 : 2) * copies_.on_each_chip);
      }
      hops += goes_up ? up : length - up;
      at.on[p] = to.on[p];
    }
    if (hops > longest_) longest_ = hops;
  }

  void load(Place at, std::size_t p, int step, int links, int halves) {
    for (; links > 0; --links) {
      const int chip = at.on[0] + extent_.of[0] * (at.on[1] + extent_.of[1] * at.on[2]);
      const std::size_t link = static_cast<std::size_t>(chip) * 6 + p * 2 + (step > 0 ? 0 : 1);
      int& carried = halves_[link];
      if (carried == 0) loaded_.push_back(link);
      carried += halves;
      if (carried > most_halves_) most_halves_ = carried;
      at.on[p] += step;
      if (at.on[p] < 0 || at.on[p] == extent_.of[p]) at.on[p] -= step * extent_.of[p];
    }
  }

  GroupCopies copies_;
  Factors extent_;
  bool wraps_[3];
  std::vector<int> halves_;          ///< Half units, for each chip, physical axis and direction.
  std::vector<std::size_t> loaded_;  ///< The links that carry any.
  int most_halves_ = 0;
  int longest_ = 0;
};

}  // namespace detail
TPUTOPO_END_NAMESPACE
