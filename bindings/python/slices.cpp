// Slice is the one class that users see from here, because a look-up must cost no Python call.
#include <nanobind/operators.h>

#include "convert.hpp"
#include "tputopo/core/concat.hpp"

namespace tputopo::python {
namespace {

using namespace nb::literals;

Slice parse_with(nb::handle name, nb::handle topology, nb::handle chips_per_host, bool twisted) {
  if (topology.is_none() && chips_per_host.is_none() && !twisted && PyUnicode_Check(name.ptr()) &&
      PyUnicode_IS_COMPACT_ASCII(name.ptr()))
    return unwrap(parse({static_cast<const char*>(PyUnicode_DATA(name.ptr())),
                         static_cast<std::size_t>(PyUnicode_GET_LENGTH(name.ptr()))}));
  return unwrap(
      parse(text_of(name), {text_or_empty(topology), optional_number(chips_per_host).value_or(0), twisted}));
}

nb::tuple device_tuple(const Device& device) {
  return nb::make_tuple(device.id, device.process_index,
                        nb::make_tuple(device.coords.x, device.coords.y, device.coords.z),
                        device.core_on_chip);
}

std::string repr_of(const Slice& slice) {
  const bool usual_hosts = parse(slice.name(), {slice.topology()})->hosts() == slice.hosts();
  return detail::concat({"tputopo.parse('", slice.name(), "'",
                         slice.has_default_topology() ? "" : ", topology='" + slice.topology() + "'",
                         usual_hosts ? "" : detail::concat({", chips_per_host=", slice.chips_per_host()}),
                         slice.twisted() ? ", twisted=True)" : ")"});
}

void bind_facts(nb::class_<Slice>& type) {
  const auto count = [&](const char* name, int (Slice::*get)() const, const char* doc) {
    type.def_prop_ro(
        name,
        [get](const Slice& slice) {
          return (slice.*get)() == 0 ? nb::none() : nb::object{nb::int_((slice.*get)())};
        },
        doc);
  };
  const auto text = [&](const char* name, auto get, const char* doc) {
    type.def_prop_ro(
        name, [get](const Slice& slice) { return str_or_none((slice.*get)()); }, doc);
  };
  const auto bounds = [&](const char* name, Bounds (Slice::*get)() const, const char* doc) {
    type.def_prop_ro(
        name, [get](const Slice& slice) { return to_tuple((slice.*get)()); }, doc);
  };
  text("name", &Slice::name, "The platform's name, whose number counts TensorCores.");
  text("topology", &Slice::topology, "The grid of chips, as '2x2x4'.");
  text("gke_accelerator", &Slice::gke_accelerator, "GKE's node label, or None.");
  text("machine_type", &Slice::machine_type, "The machine type of each host, or None.");
  text("runtime_version", &Slice::runtime_version, "The usual TPU software version, or None.");
  text("pathways_name", &Slice::pathways_name, "Pathways' instance type, or None.");
  text("compiler_name", &Slice::compiler_name, "The topology name that MaxText compiles for, or None.");
  text("device_kind", &Slice::device_kind, "JAX's device_kind.");
  text("caveat", &Slice::caveat,
       "Where this slice rests on weak evidence, a sentence that says so; else None.");
  count("hosts", &Slice::hosts, "Its VMs.");
  count("chips", &Slice::chips, "Its chips.");
  count("cores", &Slice::cores, "Its TensorCores.");
  count("devices", &Slice::devices, "What jax.device_count() gives.");
  count("chips_per_host", &Slice::chips_per_host, "The chips of one host.");
  count("cores_per_host", &Slice::cores_per_host, "The TensorCores of one host.");
  count("devices_per_host", &Slice::devices_per_host, "The devices of one host.");
  count("cores_per_chip", &Slice::cores_per_chip, "The TensorCores of one chip.");
  count("devices_per_chip", &Slice::devices_per_chip, "The devices of one chip.");
  count("hbm_gib_per_chip", &Slice::hbm_gib_per_chip, "The memory of one chip.");
  count("hbm_gb_per_s_per_chip", &Slice::hbm_gb_per_s_per_chip,
        "The peak memory bandwidth of one chip, or None.");
  count("bf16_tflops_per_chip", &Slice::bf16_tflops_per_chip, "The peak speed of one chip, or None.");
  count("host_vcpus", &Slice::host_vcpus, "The vCPUs of one host, or None.");
  count("host_memory_gb", &Slice::host_memory_gb, "The memory of one host, or None.");
  bounds("chip_bounds", &Slice::chip_bounds, "The chips along x, y and z.");
  bounds("host_bounds", &Slice::host_bounds, "The hosts along x, y and z.");
  bounds("chips_per_host_bounds", &Slice::chips_per_host_bounds, "The chips of one host along x, y and z.");
  type.def_prop_ro(
      "generation", [](const Slice& slice) { return to_str(name_of(slice.generation())); }, "As 'v5e'.");
  type.def_prop_ro(
      "wrap",
      [](const Slice& slice) { return nb::make_tuple(slice.wrap().x, slice.wrap().y, slice.wrap().z); },
      "Which axes close into rings.");
  type.def_prop_ro("twisted", &Slice::twisted, "Whether it is a twisted torus.");
  type.def_prop_ro("has_default_topology", &Slice::has_default_topology,
                   "Whether the name alone gives this topology.");
  type.def_prop_ro(
      "device_order_caveat", [](const Slice& slice) { return str_or_none(device_order_caveat(slice)); },
      "Why the order of its devices is not certain, or None.");
}

}  // namespace

void bind_slices(nb::module_& module) {
  nb::class_<Slice> type{module, "Slice", "A set of chips wired as one grid. Get one from parse().",
                         nb::is_final()};
  bind_facts(type);
  // NOLINTBEGIN(misc-redundant-expression): nanobind's way to name operators.
  type.def(nb::self == nb::self)
      .def(nb::self != nb::self)
      .def(nb::self < nb::self)
      .def(nb::self <= nb::self)
      .def(nb::self > nb::self)
      .def(nb::self >= nb::self);
  // NOLINTEND(misc-redundant-expression)
  type.def("__hash__", [](const Slice& slice) { return std::hash<Slice>{}(slice); });
  type.def("__str__", [](const Slice& slice) { return to_str(slice.name()); });
  type.def("__repr__", [](const Slice& slice) { return to_str(repr_of(slice)); });
  type.def("__reduce__", [](const Slice& slice) {
    return nb::make_tuple(nb::module_::import_("tputopo._slices").attr("restore_slice"),
                          nb::make_tuple(to_str(slice.name()), to_str(slice.topology()),
                                         slice.chips_per_host(), slice.twisted()));
  });
  type.def(
      "to_json", [](const Slice& slice) { return to_str(to_json(slice)); },
      "The line that `tputopo describe --format json` prints.");
  type.attr("__module__") = "tputopo";

  module.def("parse", parse_with, "name"_a, nb::kw_only(), "topology"_a = nb::none(),
             "chips_per_host"_a = nb::none(), "twisted"_a = false,
             "The slice of any accelerator name: 'v4-32', 'tpu-v5e-16', 'tpu7x-4x4x4'. With a topology, the "
             "name may be\n"
             "a generation, a GKE label or a machine type.");
  const auto slices_tuple = [](const SliceRange& range) {
    return tuple_of(range, [](const Slice& slice) { return slice; });
  };
  module.def(
      "named_slices",
      [=](nb::handle name) {
        return slices_tuple(name.is_none() ? named_slices()
                                           : named_slices(unwrap(parse_generation(text_of(name)))));
      },
      nb::arg().none());
  module.def("variants_of", [=](nb::handle slice) { return slices_tuple(variants_of(slice_of(slice))); });
  module.def("smallest_slice", [](nb::handle name, nb::handle chips, nb::handle devices, nb::handle hbm_gib) {
    return unwrap(smallest_slice(unwrap(parse_generation(text_of(name))),
                                 {number_of(chips), number_of(devices), number_of(hbm_gib)}));
  });
  module.def("devices", [](nb::handle value) {
    const Slice slice = slice_of(value);
    nb::list all;
    for (int i = 0; i < slice.devices(); ++i)
      all.append(
          device_tuple(*local_device(slice, i / slice.devices_per_host(), i % slice.devices_per_host())));
    return all;
  });
  module.def("device_by_id", [](nb::handle slice, nb::handle id) {
    return device_tuple(unwrap(device_by_id(slice_of(slice), number_of(id))));
  });
  module.def("tiling", [](nb::handle slice, nb::handle shape) {
    const Tiling tiling = unwrap(make_tiling(slice_of(slice), text_of(shape)));
    std::vector<std::vector<int>> tiles(static_cast<std::size_t>(tiling.size()));
    for (int host = 0; host < tiling.parent().hosts(); ++host)
      tiles[static_cast<std::size_t>(tiling.tile_of(host))].push_back(host);
    return nb::make_tuple(tiling.parent(), tiling.tile(), tuple_of(tiles, numbers_tuple),
                          nb::make_tuple(tiling.wrap().x, tiling.wrap().y, tiling.wrap().z));
  });
}

}  // namespace tputopo::python
