// Iteration over the slices that exist.
#pragma once

#include <cstddef>
#include <optional>

#include "tputopo/core/range.hpp"
#include "tputopo/core/result.hpp"
#include "tputopo/slice/slice.hpp"

TPUTOPO_BEGIN_NAMESPACE

/// A forward range of slices, computed one at a time.
class SliceRange {
 public:
  using Successor = std::optional<Slice> (*)(const Slice&);

  class Iterator {
   public:
    // NOLINTBEGIN(readability-identifier-naming): the standard's names.
    using value_type = Slice;
    using reference = Slice;
    using pointer = detail::Arrow<Slice>;
    using difference_type = std::ptrdiff_t;
    using iterator_category = std::forward_iterator_tag;
    // NOLINTEND(readability-identifier-naming)

    constexpr Iterator() = default;
    constexpr Iterator(std::optional<Slice> slice, Successor next) : slice_(slice), next_(next) {}
    constexpr Slice operator*() const { return *slice_; }
    constexpr Iterator& operator++() {
      slice_ = next_(*slice_);
      return *this;
    }
    constexpr Iterator operator++(int) {
      const Iterator before = *this;
      ++*this;
      return before;
    }
    constexpr pointer operator->() const { return {*slice_}; }
    constexpr bool operator==(const Iterator& other) const {
      return slice_ && other.slice_ ? *slice_ == *other.slice_ : !slice_ && !other.slice_;
    }
    constexpr bool operator!=(const Iterator& other) const { return !(*this == other); }

   private:
    std::optional<Slice> slice_;
    Successor next_ = nullptr;
  };

  constexpr SliceRange(Slice first, Successor next) : first_(first), next_(next) {}
  [[nodiscard]] constexpr Iterator begin() const { return {first_, next_}; }
  [[nodiscard]] constexpr Iterator end() const { return {std::nullopt, next_}; }

 private:
  Slice first_;
  Successor next_;
};

namespace detail {

constexpr Slice first_slice(const GenerationRow& row) { return named_slice(row, next_size(row, 0)); }

constexpr std::optional<Slice> next_in_generation(const Slice& slice) {
  const int chips = next_size(row_of(slice), slice.chips());
  if (chips == 0) return std::nullopt;
  return named_slice(row_of(slice), chips);
}

constexpr std::optional<Slice> next_named(const Slice& slice) {
  if (const auto next = next_in_generation(slice)) return next;
  const std::size_t index = static_cast<std::size_t>(slice.generation()) + 1;
  if (index == generation_count) return std::nullopt;
  return first_slice(generation_table[index]);
}

constexpr std::optional<Slice> next_variant(const Slice& slice) {
  const GenerationRow& row = row_of(slice);
  const Bounds shape = slice.chip_bounds();
  const int chips = slice.chips();
  if (slice.chips_per_host() > usual_chips_per_host(row))
    return trusted_slice(row, shape, usual_chips_per_host(row), Twist::no);
  if (!slice.twisted() && can_twist(row, shape))
    return trusted_slice(row, shape, slice.chips_per_host(), Twist::yes);
  // The default came first, so the search starts over after it and skips it.
  const Bounds after = slice.has_default_topology() ? Bounds{0, 0, 0} : shape;
  for (int x = cube_edge; x * x * x <= chips; x += cube_edge) {
    for (int y = x; x * y * y <= chips; y += cube_edge) {
      const Bounds other{x, y, chips / (x * y)};
      const bool later = x > after.x || (x == after.x && y > after.y);
      if (later && other.product() == chips && has_shape(row, other) && other != default_shape(row, chips)) {
        return trusted_slice(row, other, slice.chips_per_host(), Twist::no);
      }
    }
  }
  return std::nullopt;
}

}  // namespace detail

/// The default slice of every name, by generation and then by size.
constexpr SliceRange named_slices() {
  return {detail::first_slice(detail::generation_table[0]), detail::next_named};
}

/// The default slice of every name of one generation, by size.
constexpr SliceRange named_slices(Generation generation) {
  return {detail::first_slice(detail::row_of(generation)), detail::next_in_generation};
}

/// Every slice with the same name: the default first, then its other shapes, twists and host layouts.
constexpr SliceRange variants_of(const Slice& slice) {
  return {detail::named_slice(detail::row_of(slice), slice.chips()), detail::next_variant};
}

/// The least that a slice must have.
struct SliceNeeds {
  int chips = 0;
  int devices = 0;
  int hbm_gib = 0;  ///< Over all chips.

  [[nodiscard]] constexpr bool met_by(const Slice& slice) const {
    return slice.chips() >= chips && slice.devices() >= devices &&
           slice.chips() * slice.hbm_gib_per_chip() >= hbm_gib;
  }
};

/// Whether Google's documentation offers the slice's generation, and a slice of it this large.
constexpr bool can_be_ordered(const Slice& slice) {
  return slice.on_sale() && !detail::row_of(slice).has(detail::Feature::undocumented);
}

/// The smallest slice of a generation that has enough and is on sale, or `no_such_size` if there is none.
constexpr Result<Slice> smallest_slice(Generation generation, const SliceNeeds& needs) {
  ShortText largest;
  for (const Slice slice : named_slices(generation)) {
    if (!slice.on_sale()) break;
    if (needs.met_by(slice)) return slice;
    largest = slice.name();
  }
  return Error{ErrorCode::no_such_size,
               {"the largest ", name_of(generation), " slice, ", largest,
                ", is too small; use several slices, or another generation"}};
}

TPUTOPO_END_NAMESPACE

#ifdef __cpp_lib_ranges
template <>
inline constexpr bool std::ranges::enable_borrowed_range<tputopo::SliceRange> = true;
#endif
