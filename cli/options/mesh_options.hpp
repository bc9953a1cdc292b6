// The options of a mesh, for `mesh` and `draw`.
#pragma once

#include "options/command.hpp"
#include "tputopo/mesh.hpp"

namespace tputopo::cli {

Options mesh_options();

MeshLayout layout_from(const Arguments& arguments, const Slice& slice, std::string_view axes);

/// An axis's name, or its number if it has none.
std::string label_of_axis(const Mesh& mesh, std::size_t axis);

}  // namespace tputopo::cli
