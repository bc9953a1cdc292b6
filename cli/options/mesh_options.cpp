#include "options/mesh_options.hpp"

#include "io/failure.hpp"

namespace tputopo::cli {

Options mesh_options() {
  Words orders;
  for (const MeshOrder order : all_mesh_orders) orders.push_back(name_of(order));
  return {
      {"allow-split", "", "Let an axis take part of a physical one (allow_split_physical_axes)"},
      {"contiguous", "", "Keep each host's devices together (contiguous_submeshes)"},
      {"order", "NAME", "The order along each axis", orders},
  };
}

MeshLayout layout_from(const Arguments& arguments, const Slice& slice, std::string_view axes) {
  MeshOptions options{arguments.has("allow-split"), arguments.has("contiguous")};
  if (const auto dcn = arguments.text("dcn")) options.dcn = value_or_fail(parse_axes(*dcn));
  options.num_slices = arguments.number("num-slices");
  const MeshOrder order = value_or_fail(parse_mesh_order(arguments.choice("order")));
  options.as_jax_0_10 = order == MeshOrder::jax_0_10;
  const Result<Mesh> mesh = make_mesh(slice, value_or_fail(parse_axes(axes)), options);
  if (!mesh) {
    const ErrorCode code = mesh.error().code();
    fail({mesh.error().message(), code == ErrorCode::needs_split ? ", or add --allow-split" : "",
          code == ErrorCode::slice_count ? " (--dcn, --num-slices)" : ""});
  }
  if (!mesh->version_caveat().empty()) tell("note", {mesh->version_caveat()});
  return MeshLayout{*mesh, order};
}

std::string label_of_axis(const Mesh& mesh, std::size_t axis) {
  return mesh.axis(axis).name.empty() ? std::to_string(axis) : std::string{mesh.axis(axis).name};
}

}  // namespace tputopo::cli
