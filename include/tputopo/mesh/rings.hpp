// Looking for a better order along one axis. All groups of the axis get the same order, which keeps the
// groups of every other axis as they are.
#pragma once

#include <cstddef>
#include <vector>

#include "tputopo/mesh/traffic.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

inline std::vector<int> counting_up(std::size_t size) {
  std::vector<int> numbers(size);
  for (std::size_t i = 0; i < size; ++i) numbers[i] = static_cast<int>(i);
  return numbers;
}

/// Permutation `number` of 0 to `size` - 1.
inline std::vector<int> nth_permutation(std::size_t size, std::size_t number) {
  std::vector<int> items = counting_up(size);
  for (std::size_t i = 0; i < size; number /= size - i, ++i) {
    const int first = items[i];
    items[i] = items[i + number % (size - i)];
    items[i + number % (size - i)] = first;
  }
  return items;
}

constexpr std::size_t factorial(std::size_t n) { return n < 2 ? 1 : n * factorial(n - 1); }

/// For groups that are all shifted copies of the first, and fill the slice as a grid.
inline GroupCopies copies_of_first_group(const Slice& slice, const std::vector<int>& ids, AxisSpan axis) {
  GroupCopies copies{{}, 0};
  const Place first = Place::of(slice, ids[0]);
  for (std::size_t block = 0; block < ids.size(); block += axis.size * axis.stride) {
    for (std::size_t start = block; start < block + axis.stride; ++start) {
      const Place own = Place::of(slice, ids[start]);
      const bool differs[3] = {own.on[0] != first.on[0], own.on[1] != first.on[1], own.on[2] != first.on[2]};
      if (!differs[0] && !differs[1] && !differs[2]) ++copies.on_each_chip;
      for (std::size_t p = 0; p < 3 && own.on[3] == first.on[3]; ++p) {
        if (!differs[(p + 1) % 3] && !differs[(p + 2) % 3])
          copies.shifts[p].push_back(own.on[p] - first.on[p]);
      }
    }
  }
  return copies;
}

class RingSearch {
 public:
  RingSearch(const Slice& slice, const std::vector<int>& ids, AxisSpan axis, bool groups_are_copies)
      : traffic_(slice, groups_are_copies ? copies_of_first_group(slice, ids, axis) : GroupCopies{}),
        devices_(ids.size()),
        places_(groups_are_copies ? axis.size : ids.size()),
        axis_{axis.size, groups_are_copies ? 1 : axis.stride},
        best_(counting_up(axis.size)) {
    for (std::size_t i = 0; i < places_.size(); ++i)
      places_[i] = Place::of(slice, ids[groups_are_copies ? i * axis.stride : i]);
  }

  /// The places of a group, in the best order found. It is no worse than their own order, in load or in hop.
  std::vector<int> run() {
    // JAX's fixed orders make groups that are no grids, but on slices this small every order can be tried.
    constexpr std::size_t most_devices_to_enumerate = 64;
    if (axis_.size <= 3) return best_;
    own_cost_ = best_cost_ = traffic_.measure(places_, axis_);
    if (find_grid()) try_walks();
    if (axis_.size <= 8 && devices_ <= most_devices_to_enumerate) {
      for (std::size_t i = 0; i < factorial(axis_.size - 1) && !is_perfect(); ++i) {
        std::vector<int> order = nth_permutation(axis_.size - 1, i);
        order.push_back(static_cast<int>(axis_.size) - 1);
        consider([&](std::size_t stop) { return order[stop]; });
      }
    }
    return best_;
  }

 private:
  /// One physical axis of the grid that a group forms.
  struct Side {
    int length;
    int step;  ///< Between its cells, in `members_`.
    bool is_core;
  };

  [[nodiscard]] bool is_perfect() const { return best_cost_.is_closed_ring() && best_cost_.link_load <= 1; }

  /// Most orders lose within a few hops, so an order is a function, and only one that wins is written out.
  template <class Order>
  void consider(const Order& place_at) {
    if (is_perfect()) return;
    const auto is_lost = [this](AxisCost cost) {
      return cost.longest_hop > own_cost_.longest_hop || cost.link_load > best_cost_.link_load ||
             (cost.link_load >= best_cost_.link_load && cost.longest_hop >= best_cost_.longest_hop);
    };
    const AxisCost cost = traffic_.measure(places_, axis_, place_at, is_lost);
    if (is_lost(cost)) return;
    for (std::size_t stop = 0; stop < best_.size(); ++stop) best_[stop] = place_at(stop);
    best_cost_ = cost;
  }

  /// False if the first group is not every combination of its coordinates.
  bool find_grid() {
    std::vector<int> cells(axis_.size);
    int step = 1;
    for (std::size_t p = 0; p < physical_axes; ++p) {
      int rank[longest_axis] = {};
      for (std::size_t i = 0; i < axis_.size; ++i) rank[places_[i * axis_.stride].on[p]] = 1;
      int length = 0;
      for (int& used : rank) used = used != 0 ? length++ : 0;
      for (std::size_t i = 0; i < axis_.size; ++i) cells[i] += rank[places_[i * axis_.stride].on[p]] * step;
      if (length > 1) sides_.push_back({length, step, p == 3});
      step *= length;
    }
    if (static_cast<std::size_t>(step) != axis_.size) return false;
    members_.resize(axis_.size);
    for (std::size_t i = 0; i < axis_.size; ++i)
      members_[static_cast<std::size_t>(cells[i])] = static_cast<int>(i);
    return true;
  }

  /// The cells of some sides, back and forth, so that each is next to the one before.
  static std::vector<int> snake(const Side* first, const Side* last) {
    std::vector<int> path{0};
    for (; first != last; ++first) {
      std::vector<int> longer;
      for (std::size_t row = 0; row < path.size(); ++row) {
        for (int i = 0; i < first->length; ++i)
          longer.push_back(path[row] + (row % 2 == 0 ? i : first->length - 1 - i) * first->step);
      }
      path.swap(longer);
    }
    return path;
  }

  /// The cells of the grid, as the sums of a row and a column. Each function gives the cell at one stop of a
  /// walk.
  struct Plane {
    std::vector<int> rows;
    std::vector<int> columns;

    [[nodiscard]] std::size_t size() const { return rows.size() * columns.size(); }

    /// Back and forth over the columns from `first` on.
    [[nodiscard]] int sweep(std::size_t stop, std::size_t first = 0) const {
      const std::size_t width = columns.size() - first;
      const std::size_t row = stop / width;
      return rows[row] + columns[row % 2 == 0 ? first + stop % width : columns.size() - 1 - stop % width];
    }

    /// Back and forth over every column but the first, and home along that one.
    [[nodiscard]] int comb(std::size_t stop) const {
      return stop < size() - rows.size() ? sweep(stop, 1) : rows[size() - 1 - stop];
    }

    /// Out over the even cells of a sweep and back over the odd ones, so that no hop skips more than one.
    [[nodiscard]] int fold(std::size_t stop) const {
      return sweep(2 * stop < size() ? 2 * stop : 2 * (size() - stop) - 1);
    }
  };

  void try_walks() {
    // The devices of a chip are no links apart, so a ring of chips can take them in as it passes.
    if (sides_.size() > 1 && sides_.back().is_core) try_walks_over(sides_.size() - 1, sides_.back());
    try_walks_over(sides_.size(), {1, 0, false});
  }

  void try_walks_over(std::size_t count, Side inner) {
    const auto consider_cells = [&](const auto& cell_at) {
      consider([&](std::size_t stop) {
        const int index = static_cast<int>(stop);
        const int cell =
            cell_at(static_cast<std::size_t>(index / inner.length)) + index % inner.length * inner.step;
        return members_[static_cast<std::size_t>(cell)];
      });
    };
    for (std::size_t number = 0; number < factorial(count) && !is_perfect(); ++number) {
      std::vector<Side> sides;
      for (const int side : nth_permutation(count, number))
        sides.push_back(sides_[static_cast<std::size_t>(side)]);
      const auto plane_at = [&](std::size_t cut) {
        const Side* first = sides.data();
        return Plane{snake(first, first + cut), snake(first + cut, first + count)};
      };
      for (std::size_t cut = 1; cut < count; ++cut) {
        const Plane plane = plane_at(cut);
        consider_cells([&](std::size_t stop) { return plane.comb(stop); });
      }
      const Plane plane = plane_at(count - 1);
      consider_cells([&](std::size_t stop) { return plane.sweep(stop); });
      consider_cells([&](std::size_t stop) { return plane.fold(stop); });
    }
  }

  Traffic traffic_;
  std::size_t devices_;
  std::vector<Place> places_;  ///< Of all groups, or of the first if the others are copies of it.
  AxisSpan axis_;
  std::vector<Side> sides_;
  std::vector<int> members_;  ///< The place in the group of each cell of the grid.
  std::vector<int> best_;
  AxisCost best_cost_;
  AxisCost own_cost_;
};

}  // namespace detail
TPUTOPO_END_NAMESPACE
