// From a generation with a size or a shape to a Slice, or to an error that teaches.
#pragma once

#include <optional>
#include <string_view>

#include "tputopo/core/result.hpp"
#include "tputopo/slice/slice.hpp"

TPUTOPO_BEGIN_NAMESPACE

/// What a name leaves open.
struct SliceOptions {
  /// "4x4x16", or empty for the default. It must hold as many chips as the name.
  std::string_view topology = {};
  /// 4 makes an 8-chip v5e or v6e two hosts; 0 is the default.
  int chips_per_host = 0;
  /// A twisted torus, on v4 and v5p.
  bool twisted = false;
};

namespace detail {

using Names = FixedList<ShortText, 3>;

constexpr Error no_such_size(const GenerationRow& row, int cores) {
  const int per_chip = row.cores_per_chip;
  const int below = previous_size(row, (cores + per_chip - 1) / per_chip);
  const int above = next_size(row, cores / per_chip);
  Names nearest;
  if (below != 0) nearest.push_back(size_name(row, below));
  if (above != 0) nearest.push_back(size_name(row, above));
  if (above == 0) {
    return {ErrorCode::no_such_size, {"the largest ", row.name, " slice is ", nearest[0]}, nearest};
  }
  Text<599> message{
      "there is no ",        row.prefix, "-", cores, ": the number counts TensorCores, ", per_chip,
      " to a chip, and the "};
  if (below == 0) message.write({"smallest slice is ", nearest[0], " (", Counted{above, "chip"}, ")"});
  if (below != 0) message.write({"nearest slices are ", nearest[0], " and ", nearest[1]});
  if (below != 0 && above != cores && has_size(row, cores)) {
    nearest.push_back(size_name(row, cores));
    message.write({"; for ", Counted{cores, "chip"}, " ask for ", nearest[2]});
  }
  return {ErrorCode::no_such_size, {message}, nearest};
}

constexpr Error no_such_shape(const GenerationRow& row, std::string_view topology, Extents extents) {
  Text<599> message{Quoted{topology}, " is not a ", row.name, " topology: "};
  const int chips = extents.product();
  if (extents.fields != row.axes) {
    message.write({row.name, " shapes have ", row.axes == 2 ? "two" : "three", " axes"});
  } else if (chips > largest_size(row)) {
    message.write({"the largest slice has ", largest_size(row), " chips"});
  } else if (row.axes == 3 && chips >= cube_chips) {
    message.write({"every axis must be a multiple of 4, in ascending order and at most ", longest_axis});
  } else {
    message.write({"slices this small have one fixed shape each"});
  }
  const int nearest_size = chips > largest_size(row) ? largest_size(row) : next_size(row, chips - 1);
  Names nearest;
  nearest.push_back(size_name(row, nearest_size));
  message.write({"; ", nearest[0], " is ", topology_text(default_shape(row, nearest_size), row.axes)});
  return {ErrorCode::invalid_topology, {message}, nearest};
}

struct Topology {
  Bounds shape;
  Twist twist = Twist::no;
};

constexpr Result<Topology> read_topology(const GenerationRow& row, std::string_view text) {
  text = trim(text);
  Twist twist = Twist::no;
  for (const Twist suffixed : {Twist::yes, Twist::ruled_out}) {
    if (twist == Twist::no && strip_suffix(text, suffix_of(suffixed))) twist = suffixed;
  }
  const std::optional<Extents> extents = read_extents(text, 'x');
  if (!extents) {
    return Error{ErrorCode::invalid_topology,
                 {Quoted{text}, " is not a topology of any slice; write the chips along each axis, as in ",
                  row.axes == 2 ? "4x4" : "2x2x4"}};
  }
  if (extents->fields != row.axes || !has_shape(row, extents->bounds))
    return no_such_shape(row, text, *extents);
  return Topology{extents->bounds, twist};
}

constexpr Result<Slice> slice_of_shape(const GenerationRow& row, Bounds shape, int chips_per_host,
                                       Twist twist) {
  const int chips = shape.product();
  const int usual = default_chips_per_host(row, chips);
  const bool two_layouts = has_two_layouts(row, chips);
  if (chips_per_host == 0) chips_per_host = usual;
  if (chips_per_host != usual && !(two_layouts && chips_per_host == usual_chips_per_host(row))) {
    return Error{ErrorCode::invalid_chips_per_host,
                 {"a host of ", size_name(row, chips), " has ",
                  two_layouts ? ShortText{usual_chips_per_host(row), " or "} : ShortText{},
                  Counted{usual, "chip"}, ", not ", chips_per_host}};
  }
  if (twist == Twist::yes && !can_twist(row, shape)) {
    return Error{
        ErrorCode::invalid_twist,
        {size_name(row, chips), " (", topology_text(shape, row.axes), ") cannot be twisted: only ",
         generations_with(Feature::twist), " can, in shapes (n,n,2n) or (n,2n,2n) such as 4x4x8 and 4x8x8"}};
  }
  return trusted_slice(row, shape, chips_per_host, can_twist(row, shape) ? twist : Twist::no);
}

/// The twist of a slice for which two things were said.
constexpr Result<Twist> both_twists(Twist a, Twist b) {
  if (a == Twist::no || b == Twist::no || a == b) return a == Twist::no ? b : a;
  return Error{ErrorCode::invalid_twist, {"_untwisted rules a twist out; drop the suffix or the twist"}};
}

/// `cores` is the number in the name, or `not_a_number` where the name has none.
constexpr Result<Slice> make_slice(const GenerationRow& row, int cores, const SliceOptions& options) {
  const int chips = cores / row.cores_per_chip;
  const bool sized = cores != not_a_number;
  const Twist asked = options.twisted ? Twist::yes : Twist::no;
  if (sized && (cores % row.cores_per_chip != 0 || !has_size(row, chips))) return no_such_size(row, cores);
  if (options.topology.empty()) {
    if (sized) return slice_of_shape(row, default_shape(row, chips), options.chips_per_host, asked);
    Names nearest;
    nearest.push_back(size_name(row, usual_chips_per_host(row)));
    return Error{ErrorCode::missing_size,
                 {row.name, " is a generation; add a size, as in ", nearest[0], ", or give a topology"},
                 nearest};
  }
  const Result<Topology> topology = read_topology(row, options.topology);
  if (!topology) return topology.error();
  const Bounds shape = topology->shape;
  const Result<Twist> twist = both_twists(asked, topology->twist);
  if (!twist) return twist.error();
  if (sized && shape.product() != chips) {
    Names nearest;
    nearest.push_back(size_name(row, shape.product()));
    return Error{ErrorCode::topology_mismatch,
                 {size_name(row, chips), " has ", Counted{chips, "chip"}, ", but ",
                  topology_text(shape, row.axes), " has ", shape.product(), " and is named ", nearest[0],
                  row.cores_per_chip > 1 ? "; the number in a name counts TensorCores, not chips" : ""},
                 nearest};
  }
  return slice_of_shape(row, shape, options.chips_per_host, *twist);
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
