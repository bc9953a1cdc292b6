// From a slice and axes to a Mesh, or to an error that teaches.
#pragma once

#include <cstddef>
#include <optional>

#include "tputopo/mesh/mesh.hpp"

TPUTOPO_BEGIN_NAMESPACE

/// What JAX's `create_device_mesh` and `create_hybrid_device_mesh` take beside the shape.
struct MeshOptions {
  /// `allow_split_physical_axes`.
  bool allow_split = false;
  /// `contiguous_submeshes`.
  bool contiguous = false;
  /// The sizes across slices: some of the axes by name, or a bare size for each.
  AxisSizes dcn = {};
  /// By default the product of `dcn`.
  std::optional<int> num_slices = {};
  /// As JAX before 0.11.1, which did not prefer the core axis of tpu7x.
  bool as_jax_0_10 = false;
};

namespace detail {

constexpr Error wrong_device_count(const Slice& slice, const Shape& shape) {
  const int product = shape.product();
  const int devices = slice.devices();
  Text<599> message{shape.has(-1) ? "the axes other than -1" : "the axes",
                    " multiply to ",
                    product == huge_number ? "over " : "",
                    product,
                    shape.has(-1) ? ", which does not divide the " : ", not the ",
                    Counted{devices, "device"},
                    " of ",
                    slice.name(),
                    "; "};
  if (product == slice.cores()) {
    message.write({"that counts its TensorCores, and JAX sees the two of a chip as one device"});
  } else if (product == slice.chips()) {
    message.write({"that counts its chips, and JAX sees each as ", slice.devices_per_chip(), " devices"});
  } else if (product % devices == 0 && product != huge_number) {
    message.write({"these are the sizes within one slice, so divide one by ", product / devices,
                   ", and give that factor as a DCN axis if you mean as many slices"});
  } else {
    message.write(
        {shape.has(-1) ? "change one of them" : "change an axis, or make one -1 to take what is left"});
  }
  return {ErrorCode::device_count, {message}};
}

/// How far apart two shapes are: the product of the ratios of their sizes.
constexpr double distance_between(const Shape& a, const Shape& b) {
  double distance = 1;
  for (std::size_t i = 0; i < a.rank; ++i) {
    const double ratio = static_cast<double>(a.sizes[i]) / b.sizes[i];
    distance *= ratio < 1 ? 1 / ratio : ratio;
  }
  return distance;
}

/// The shapes of whole physical axes that are nearest to `wanted`, and use only its last few axes above 1.
constexpr FixedList<Shape, 2> nearest_whole_shapes(const Factors& whole, const Shape& wanted,
                                                   bool prefers_core) {
  FixedList<std::size_t, 6> used;
  for (std::size_t axis = wanted.rank; axis-- > 0 && used.size() < 6;) {
    if (wanted.sizes[axis] > 1) used.push_back(axis);
  }
  const std::size_t count = used.size();
  FixedList<Shape, 2> nearest;
  for (int found = 0; found < 2; ++found) {
    std::optional<Shape> best;
    for (std::size_t choice = 0; choice < count * count * count * count; ++choice) {
      Shape shape = wanted;
      for (int& size : shape.sizes) size = 1;
      for (std::size_t p = 0, rest = choice; p < physical_axes; ++p, rest /= count)
        shape.sizes[used[rest % count]] *= whole.of[p];
      if (best && distance_between(shape, wanted) >= distance_between(*best, wanted)) continue;
      if ((nearest.empty() || distance_between(shape, nearest[0]) > 1) &&
          assign_whole_axes(whole, shape, prefers_core))
        best = std::optional{shape};
    }
    if (best) nearest.push_back(*best);
  }
  return nearest;
}

constexpr Error needs_split(const MeshPlacement& mesh) {
  Text<799> message{
      "this shape must split a physical axis of ", mesh.slice.name(), " (", mesh.slice.topology(),
      "), which JAX and MaxText refuse unless allow_split_physical_axes is true; without a split, try "};
  FixedList<ShortText, 3> offered;
  for (const Shape& shape : nearest_whole_shapes(physical_shape(mesh.slice), mesh.ici, mesh.prefers_core)) {
    ShortText sizes;
    const char* separator = offered.empty() ? "" : " or ";
    for (std::size_t i = 0; i < shape.rank; ++i) {
      const Text<64>& name = mesh.named[i].name;
      sizes.write({i == 0 ? "" : ",", shape.sizes[i]});
      if (!name.empty() && mesh.ici.sizes[i] == 1) continue;
      message.write({separator, name, name.empty() ? "" : "=", shape.sizes[i]});
      separator = ",";
    }
    offered.push_back(sizes);
  }
  return {ErrorCode::needs_split, {message}, offered};
}

constexpr MaybeError validate_contiguous(const Slice& slice, const Shape& shape) {
  FixedList<int, most_mesh_axes> sizes;
  for (std::size_t i = 0; i < shape.rank; ++i) {
    if (shape.sizes[i] > 1) sizes.push_back(shape.sizes[i]);
  }
  Text<80> shapes;
  for (const ContiguousMesh& known : contiguous_meshes) {
    if (known.topology != slice.chip_bounds() || slice.devices_per_chip() != 1) continue;
    if (sizes.size() == 2 && sizes[0] == known.first && sizes[1] == known.second) return std::nullopt;
    shapes.write({shapes.empty() ? "" : " or ", known.first, ",", known.second});
  }
  if (shapes.empty()) {
    return Error{ErrorCode::contiguous_topology,
                 {"JAX has no contiguous submeshes on ", slice.name(), " (", slice.topology(),
                  "); leave that option out"}};
  }
  return Error{ErrorCode::contiguous_shape,
               {"on ", slice.topology(), " JAX has contiguous submeshes only for the shape ", shapes}};
}

constexpr Result<Shape> dcn_shape(const AxisSizes& axes, const MeshOptions& options) {
  const AxisSizes& dcn = options.dcn;
  Shape shape{{}, axes.size()};
  for (int& size : shape.sizes) size = 1;
  if (const MaybeError error = dcn.empty() ? std::nullopt : validate_axes(dcn)) return *error;
  for (std::size_t i = 0; i < dcn.size(); ++i) {
    if (dcn[i].name.empty() && dcn.size() != axes.size())
      return Error{ErrorCode::invalid_axes,
                   {"bare DCN sizes must be as many as the axes: ", axes.size(), ", not ", dcn.size()}};
    std::size_t axis = dcn[i].name.empty() ? i : 0;
    while (!dcn[i].name.empty() && axis < axes.size() && axes[axis].name != dcn[i].name) ++axis;
    if (axis == axes.size())
      return Error{ErrorCode::invalid_axes,
                   {"the DCN axis ", Quoted{dcn[i].name},
                    " is not an axis of the mesh; add it there, with size 1 if need be"}};
    shape.sizes[axis] = dcn[i].size;
  }
  if (shape.has(-1) && !options.num_slices)
    return Error{ErrorCode::slice_count, {"a DCN axis of -1 needs the number of slices; give that too"}};
  const int slices = options.num_slices.value_or(shape.product());
  if (!is_slice_count(slices))
    return Error{ErrorCode::slice_count, {"a job has 1 to ", most_slices, " slices, not ", slices}};
  if (shape.fill(slices)) return shape;
  return Error{ErrorCode::slice_count,
               {"the DCN axes multiply to ", shape.product(), ", but the job has ", Counted{slices, "slice"},
                "; say which axes span the slices, with sizes that multiply to ", slices}};
}

}  // namespace detail

/// The mesh that JAX would build, or its reason to refuse. docs/meshes.md names the version of JAX.
constexpr Result<Mesh> make_mesh(const Slice& slice, const AxisSizes& axes, const MeshOptions& options = {}) {
  if (const detail::MaybeError error = detail::validate_axes(axes)) return *error;
  const Result<detail::Shape> dcn = detail::dcn_shape(axes, options);
  if (!dcn) return dcn.error();
  if (options.contiguous && dcn->product() > 1)
    return Error{ErrorCode::invalid_option,
                 {"JAX has no contiguous submeshes across slices; leave that option out"}};
  detail::MeshPlacement mesh{slice, axes, {{}, axes.size()}, *dcn};
  for (std::size_t i = 0; i < axes.size(); ++i) mesh.ici.sizes[i] = axes[i].size;
  if (!mesh.ici.fill(slice.devices())) return detail::wrong_device_count(slice, mesh.ici);
  mesh.fixed = detail::FixedOrder::find(slice, mesh.ici);
  if (mesh.fixed) return Mesh{mesh};

  if (const detail::MaybeError error =
          options.contiguous ? detail::validate_contiguous(slice, mesh.ici) : std::nullopt)
    return *error;
  mesh.swaps_y_and_z = options.contiguous && detail::is_whole_cubes(slice.chip_bounds());
  mesh.assign(options.as_jax_0_10);
  if (mesh.split && !options.allow_split) return detail::needs_split(mesh);
  return Mesh{mesh};
}

TPUTOPO_END_NAMESPACE
