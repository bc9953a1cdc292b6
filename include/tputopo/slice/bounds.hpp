// Extents of a mesh, and their two spellings: 2,2,1 and 2x2x1.
#pragma once

#include <optional>
#include <string_view>

#include "tputopo/core/text.hpp"

TPUTOPO_BEGIN_NAMESPACE

/// The extent of a mesh along each axis. A 2D mesh has z = 1.
struct Bounds {
  int x = 1;
  int y = 1;
  int z = 1;

  /// How many places the mesh has.
  [[nodiscard]] constexpr int product() const { return x * y * z; }
  /// As variables spell it: "2,2,1".
  [[nodiscard]] constexpr ShortText text() const { return {x, ",", y, ",", z}; }

  friend constexpr bool operator==(Bounds a, Bounds b) { return a.x == b.x && a.y == b.y && a.z == b.z; }
  friend constexpr bool operator!=(Bounds a, Bounds b) { return !(a == b); }
  friend constexpr Bounds operator*(Bounds a, Bounds b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
  friend constexpr Bounds operator/(Bounds a, Bounds b) { return {a.x / b.x, a.y / b.y, a.z / b.z}; }

  template <class Out>
  friend detail::Printed<Out> operator<<(Out& out, Bounds bounds) {
    return out << bounds.text();
  }
};

/// Which axes have a link from their last chip back to their first.
struct Wrap {
  bool x = false;
  bool y = false;
  bool z = false;

  /// As variables spell it: "false,true,false".
  [[nodiscard]] constexpr ShortText text() const {
    return {x ? "true," : "false,", y ? "true," : "false,", z ? "true" : "false"};
  }

  friend constexpr bool operator==(Wrap a, Wrap b) { return a.x == b.x && a.y == b.y && a.z == b.z; }
  friend constexpr bool operator!=(Wrap a, Wrap b) { return !(a == b); }

  template <class Out>
  friend detail::Printed<Out> operator<<(Out& out, Wrap wrap) {
    return out << wrap.text();
  }
};

namespace detail {

/// No axis of any slice is longer. The cap is xpk's, and it explains the sizes that MaxText and SkyPilot
/// lack.
inline constexpr int longest_axis = 256;

/// Whether boxes of `part` fill `whole` exactly.
constexpr bool divides(Bounds part, Bounds whole) {
  return whole.x % part.x == 0 && whole.y % part.y == 0 && whole.z % part.z == 0;
}

constexpr bool fits_in(Bounds part, Bounds whole) {
  return part.x <= whole.x && part.y <= whole.y && part.z <= whole.z;
}

/// Bounds as written, with how many fields were given. A fourth counts the devices of a chip.
struct Extents {
  Bounds bounds;
  int fields = 3;
  int fourth = 1;

  [[nodiscard]] constexpr int product() const { return bounds.product() * fourth; }
};

/// Reads two to four fields, split at commas or at x in either case. Their product always fits an int.
constexpr std::optional<Extents> read_extents(std::string_view text, char separator) {
  int values[4] = {1, 1, 1, 1};
  int count = 0;
  long long product = 1;
  for (std::size_t start = 0, end = 0; end <= text.size(); ++end) {
    if (end < text.size() && to_lower(text[end]) != separator) continue;
    const int value = read_natural(text.substr(start, end - start));
    product *= value;
    if (count == 4 || value < 1 || product >= huge_number) return std::nullopt;
    values[count++] = value;
    start = end + 1;
  }
  if (count < 2) return std::nullopt;
  return Extents{{values[0], values[1], values[2]}, count, values[3]};
}

constexpr ShortText topology_text(Bounds bounds, int axes) {
  ShortText text{bounds.x, "x", bounds.y};
  if (axes == 3) text.write({"x", bounds.z});
  return text;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
