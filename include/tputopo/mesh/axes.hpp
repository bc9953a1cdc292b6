// The axes that a user asks for. Nothing is validated until they become a mesh.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <string_view>

#include "tputopo/core/result.hpp"

TPUTOPO_BEGIN_NAMESPACE

/// A mesh has at most this many axes.
inline constexpr std::size_t most_mesh_axes = 16;

/// A size, with or without a name. A size of -1 takes what the other axes leave.
struct AxisSize {
  constexpr AxisSize(int bare_size = 1) : size(bare_size) {}
  constexpr AxisSize(std::string_view axis_name, int axis_size) : name{axis_name}, size(axis_size) {}

  Text<64> name;
  int size;
};

/// A list of AxisSize, with the busiest last: `{{"data", -1}, {"tensor", 4}}` or `{16, 4}`.
class AxisSizes {
 public:
  constexpr AxisSizes() = default;
  constexpr AxisSizes(std::initializer_list<AxisSize> axes) {
    for (const AxisSize& axis : axes) push_back(axis);
  }

  /// Axes past the limit are only counted, so that make_mesh() can refuse them.
  constexpr void push_back(const AxisSize& axis) {
    if (size_ < most_mesh_axes) axes_[size_] = axis;
    ++size_;
  }

  [[nodiscard]] constexpr std::size_t size() const { return size_; }
  [[nodiscard]] constexpr bool empty() const { return size_ == 0; }
  constexpr const AxisSize& operator[](std::size_t index) const TPUTOPO_LIFETIMEBOUND { return axes_[index]; }

 private:
  AxisSize axes_[most_mesh_axes] = {};
  std::size_t size_ = 0;
};

/// Reads "data=-1,fsdp=8,tensor=4" or "16,4".
constexpr Result<AxisSizes> parse_axes(std::string_view text) {
  AxisSizes axes;
  for (detail::Fields fields{text, ','}; !fields.done();) {
    const std::string_view field = detail::trim(fields.next());
    const std::size_t equals = detail::find_char(field, '=');
    const std::string_view name = equals == detail::npos ? "" : detail::trim(field.substr(0, equals));
    const std::string_view digits = detail::trim(field.substr(equals + 1));
    const int size = detail::read_natural(digits);
    if ((size == detail::not_a_number && digits != "-1") || equals == 0) {
      return Error{
          ErrorCode::invalid_axes,
          {detail::Quoted{field},
           " is not an axis; write names and sizes, as in data=-1,tensor=4, or bare sizes, as in 16,4"}};
    }
    axes.push_back({name, digits == "-1" ? -1 : size});
  }
  return axes;
}

namespace detail {

constexpr bool is_axis_name(std::string_view name) {
  bool valid = name.size() < 64;
  for (const char c : name) valid = valid && (is_word_char(c) || c == '-' || c == '.');
  return valid;
}

constexpr MaybeError validate_axes(const AxisSizes& axes) {
  if (axes.empty() || axes.size() > most_mesh_axes)
    return Error{ErrorCode::invalid_axes, {"a mesh has 1 to ", most_mesh_axes, " axes, not ", axes.size()}};
  int unknown = 0;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const AxisSize& axis = axes[i];
    if (axis.name.empty() != axes[0].name.empty())
      return Error{ErrorCode::invalid_axes,
                   {"some axes have a name and some do not; name all of them, or none"}};
    if (!is_axis_name(axis.name))
      return Error{
          ErrorCode::invalid_axes,
          {"the axis name ", Quoted{axis.name}, " must be up to 63 letters, digits, '_', '-' and '.'"}};
    if (axis.size == 0)
      return Error{ErrorCode::device_count,
                   {"with an axis of size 0 the axes multiply to 0; give 1 for an axis that is not used"}};
    if (axis.size < -1)
      return Error{ErrorCode::invalid_axes,
                   {"an axis cannot have size ", axis.size, "; give 1 or more, or -1 for what is left"}};
    if (axis.size == -1 && ++unknown > 1)
      return Error{ErrorCode::invalid_axes, {"two axes have size -1; only one can take what is left"}};
    for (std::size_t j = 0; j < i && !axis.name.empty(); ++j) {
      if (axes[j].name == axis.name)
        return Error{ErrorCode::invalid_axes,
                     {"the axis ", Quoted{axis.name}, " stands twice; give it once"}};
    }
  }
  return std::nullopt;
}

/// Sizes alone, in the order of the axes.
struct Shape {
  int sizes[most_mesh_axes] = {};
  std::size_t rank = 0;

  /// Of the sizes other than -1. It stops growing at `huge_number`.
  [[nodiscard]] constexpr int product() const {
    long long all = 1;
    for (std::size_t i = 0; i < rank; ++i) {
      if (sizes[i] != -1) all = all * sizes[i] > huge_number ? huge_number : all * sizes[i];
    }
    return static_cast<int>(all);
  }

  [[nodiscard]] constexpr bool has(int size) const {
    bool found = false;
    for (std::size_t i = 0; i < rank; ++i) found = found || sizes[i] == size;
    return found;
  }

  /// Replaces a -1 so that the product is `total`, and says whether it then is.
  constexpr bool fill(int total) {
    const int known = product();
    if (total % known != 0) return false;
    for (std::size_t i = 0; i < rank; ++i) sizes[i] = sizes[i] == -1 ? total / known : sizes[i];
    return product() == total;
  }
};

}  // namespace detail
TPUTOPO_END_NAMESPACE
