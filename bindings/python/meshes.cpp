// Meshes.
#include "convert.hpp"

namespace tputopo::python {
namespace {

/// Of text, or of (name, size) pairs in which a name may be None.
AxisSizes axes_of(const Argument& value) {
  if (value.is_text()) return unwrap(parse_axes(value.text()));
  AxisSizes axes;
  for (const auto& [name, size] : value.pairs()) axes.push_back({name.text_or_empty(), size.number()});
  return axes;
}

nb::list axis_tuples(const MeshLayout& layout) {
  nb::list all;
  for (std::size_t i = 0; i < layout.mesh().rank(); ++i) {
    const MeshAxis axis = layout.mesh().axis(i);
    const AxisCost cost = layout.cost(i);
    const PhysicalFactors from = axis.physical.value_or(PhysicalFactors{});
    all.append(nb::make_tuple(
        str_or_none(axis.name), axis.ici, axis.dcn,
        axis.physical ? nb::object{nb::make_tuple(from.x, from.y, from.z, from.core)} : nb::none(),
        cost.longest_hop, cost.link_load, cost.is_closed_ring()));
  }
  return all;
}

}  // namespace

void bind_meshes(nb::module_& module) {
  nb::class_<MeshLayout>{module, "Mesh"}
      .def(
          "__init__",
          [](MeshLayout* self, nb::handle slice, const nb::dict& settings) {
            const Argument given{settings, "settings"};
            const MeshOptions options{
                given["allow_split"].flag(), given["contiguous"].flag(), axes_of(given["dcn"]),
                given["num_slices"].optional_number(),
                // Pickles from before JAX preferred the core axis lack the setting, and keep their order.
                !given["prefers_core"] || !given["prefers_core"].flag()};
            new (self) MeshLayout{
                unwrap(make_mesh(Argument{slice, "slice"}.slice(), axes_of(given["axes"]), options)),
                unwrap(parse_mesh_order(given["order"].text()))};
          },
          nb::arg().none(), nb::arg())
      .def(
          "facts",
          [](const MeshLayout& self) {
            nb::list shape;
            for (std::size_t i = 0; i < self.mesh().rank(); ++i)
              shape.append(nb::make_tuple(str_or_none(self.mesh().axis(i).name), self.mesh().axis(i).size()));
            return nb::make_tuple(self.mesh().slice(), self.mesh().num_slices(), self.mesh().is_split(),
                                  str_or_none(self.mesh().version_caveat()), shape);
          })
      .def("axes", axis_tuples)
      .def("ids", [](const MeshLayout& self) { return numbers_tuple(self.ids()); })
      .def("slices", [](const MeshLayout& self) { return numbers_tuple(self.slices()); })
      .def("to_json", [](const MeshLayout& self) { return to_str(to_json(self)); })
      .def("shards", [](const MeshLayout& self, nb::handle axes) {
        const std::vector<std::string> names = Argument{axes, "batch_axes"}.texts();
        return tuple_of(unwrap(self.shards({names.begin(), names.end()})), numbers_tuple);
      });
}

}  // namespace tputopo::python
