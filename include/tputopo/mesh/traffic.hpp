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

  /// The cost if stop i of each group's ring is its place `place_at(i)`. Both parts of a cost only grow, so
  /// it stops with the cost so far once `is_lost` holds for that.
  template <class Order, class Test>
  AxisCost measure(const std::vector<Place>& places, AxisSpan axis, const Order& place_at,
                   const Test& is_lost) {
    for (const int link : loaded_) halves_[static_cast<std::size_t>(link)] = 0;
    loaded_.clear();
    most_halves_ = longest_ = 0;
    for (std::size_t block = 0; block < places.size() && axis.size > 1; block += axis.size * axis.stride) {
      const auto stop = [&](std::size_t i) {
        return &places[block + static_cast<std::size_t>(place_at(i)) * axis.stride];
      };
      // The two members of a pair are each other's only neighbour. The hop that closes a ring goes first,
      // because it is the likeliest to be long.
      const Place* from = stop(axis.size - 1);
      for (std::size_t i = 0; i < (axis.size == 2 ? 1 : axis.size); ++i) {
        const Place* to = stop(i);
        for (std::size_t group = 0; group < axis.stride; ++group) {
          route(from[group], to[group]);
          route(to[group], from[group]);
        }
        if (is_lost(cost())) return cost();
        from = to;
      }
    }
    return cost();
  }

  /// The cost of the places in the order in which they stand.
  AxisCost measure(const std::vector<Place>& places, AxisSpan axis) {
    return measure(
        places, axis, [](std::size_t i) { return i; }, [](AxisCost) { return false; });
  }

 private:
  [[nodiscard]] AxisCost cost() const { return {longest_, most_halves_ / 2.0}; }

  /// Along x, then y, then z, the shorter way round. A tie sends half each way.
  void route(const Place& from, const Place& to) {
    int hops = 0;
    int chip = from.on[0] + extent_.of[0] * (from.on[1] + extent_.of[1] * from.on[2]);
    int stride = 1;
    for (std::size_t p = 0; p < 3; stride *= extent_.of[p++]) {
      const int distance = to.on[p] - from.on[p];
      if (distance == 0) continue;
      const int length = extent_.of[p];
      const int up = distance + (distance < 0 ? length : 0);
      const bool goes_up = wraps_[p] ? 2 * up <= length : distance > 0;
      const bool goes_down = wraps_[p] ? 2 * up >= length : !goes_up;
      const int halves = (goes_up && goes_down ? 1 : 2) * copies_.on_each_chip;
      const int first_link = (chip - from.on[p] * stride) * 6 + static_cast<int>(p) * 2;
      // The links that lead down from `from` are those of the chips above `to`.
      if (goes_up) load({first_link, stride * 6, length}, copies_.shifts[p], from.on[p], up, halves);
      if (goes_down)
        load({first_link + 1, stride * 6, length}, copies_.shifts[p], to.on[p] + 1, length - up, halves);
      hops += goes_up ? up : length - up;
      chip += distance * stride;
    }
    if (hops > longest_) longest_ = hops;
  }

  /// The links of one row of chips that lead one way, as places in `halves_`.
  struct Row {
    int first;
    int stride;
    int length;
  };

  void load(Row row, const std::vector<int>& shifts, int start, int links, int halves) {
    int most = most_halves_;
    for (const int shift : shifts) {
      for (int at = start + shift; at < start + shift + links; ++at) {
        const int link = row.first + (at < row.length ? at : at - row.length) * row.stride;
        int& carried = halves_[static_cast<std::size_t>(link)];
        if (carried == 0) loaded_.push_back(link);
        carried += halves;
        if (carried > most) most = carried;
      }
    }
    most_halves_ = most;
  }

  GroupCopies copies_;
  Factors extent_;
  bool wraps_[3];
  std::vector<int> halves_;  ///< Half units, for each chip, physical axis and direction.
  std::vector<int> loaded_;  ///< The links that carry any.
  int most_halves_ = 0;
  int longest_ = 0;
};

}  // namespace detail
TPUTOPO_END_NAMESPACE
