// Slice is the one class that users see from here, because a look-up must cost no Python call.
#include <nanobind/operators.h>

#include "convert.hpp"
#include "tputopo/core/concat.hpp"

namespace tputopo::python {
namespace {

using namespace nb::literals;

Slice parse_with(nb::handle name, nb::handle topology, nb::handle chips_per_host, nb::handle twisted,
                 nb::handle dialect) {
  if (dialect.is_none() && topology.is_none() && chips_per_host.is_none() && twisted.ptr() == Py_False &&
      PyUnicode_Check(name.ptr())) {
    Py_ssize_t size = 0;
    if (const char* bytes = PyUnicode_AsUTF8AndSize(name.ptr(), &size))
      return unwrap(parse({bytes, static_cast<std::size_t>(size)}));
    PyErr_Clear();  // It has surrogates, which the slower way takes.
  }
  const std::string text = Argument{name, "name"}.name();
  std::string shape = Argument{topology, "topology"}.shape(text);
  SliceOptions options{shape, Argument{chips_per_host, "chips_per_host"}.optional_number().value_or(0),
                       Argument{twisted, "twisted"}.flag()};
  const std::optional<Dialect> tool =
      dialect.is_none() ? std::nullopt
                        : std::optional{unwrap(parse_dialect(Argument{dialect, "dialect"}.text()))};
  if (!nb::isinstance<Slice>(name)) return unwrap(tool ? parse(text, options, *tool) : parse(text, options));
  const Slice given = nb::cast<Slice>(name);
  if (shape.empty()) options.topology = shape = given.suffixed_topology();
  if (options.chips_per_host == 0) options.chips_per_host = given.chips_per_host();
  return unwrap(parse(text, options));
}

/// The other keys of to_dict() follow from these four, and must agree with them.
void construct(Slice* self, nb::handle name, nb::handle topology, nb::handle chips_per_host,
               nb::handle twisted, const nb::kwargs& facts) {
  const std::string spelling =
      facts.contains("spelling") ? Argument{facts["spelling"], "spelling"}.text() : "";
  const Slice slice =
      parse_with(spelling.empty() ? name : facts["spelling"], topology, chips_per_host, twisted, nb::none());
  const nb::dict own = nb::cast<nb::dict>(nb::cast(slice).attr("to_dict")());
  for (const auto [key, value] : facts) {
    const Argument fact{value, nb::borrow<nb::str>(key).c_str()};
    if (!own.contains(key)) fact.refuse("left out, as it is no fact of a slice");
    if (!nb::object{own[key]}.equal(PyTuple_Check(value.ptr()) ? nb::list{value} : value))
      raise({ErrorCode::invalid_option,
             {nb::borrow<nb::str>(key).c_str(), " is not that of ", slice.spelling(), "; leave it out"}});
  }
  new (self) Slice{slice};
}

/// A generation or a machine type. A slice, or its name, stands for its generation.
std::string family_of(const Argument& given) {
  const std::string name = given.name();
  return parse(name) ? std::string{name_of(parse(name)->generation())} : name;
}

nb::tuple device_tuple(const Device& device) {
  return nb::make_tuple(device.id, device.process_index,
                        nb::make_tuple(device.coords.x, device.coords.y, device.coords.z),
                        device.core_on_chip);
}

std::string repr_of(const Slice& slice) {
  const bool usual_hosts = parse(slice.name(), {slice.topology()})->hosts() == slice.hosts();
  return detail::concat(
      {"tputopo.parse('", slice.name(), "'",
       slice.has_default_topology() && !slice.untwisted()
           ? ""
           : ", topology='" + (slice.untwisted() ? slice.suffixed_topology() : slice.topology()) + "'",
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
  text("name", &Slice::name, "Google's name for it, whose number counts TensorCores.");
  text("topology", &Slice::topology, "The grid of chips, as '2x2x4'.");
  text("gke_accelerator", &Slice::gke_accelerator, "GKE's node label, or None.");
  text("machine_type", &Slice::machine_type, "The machine type of each host, or None.");
  text("runtime_version", &Slice::runtime_version, "The usual TPU software version, or None.");
  text("pathways_name", &Slice::pathways_name, "Pathways' instance type, or None.");
  text("compiler_name", &Slice::compiler_name, "The topology name that libtpu compiles for, or None.");
  text("chip_config_name", &Slice::chip_config_name,
       "What the compiler needs beside that name: 'megacore' or 'default'.");
  text("spelling", &Slice::spelling, "Text that parse() turns back into this very slice.");
  text("device_kind", &Slice::device_kind, "JAX's device_kind.");
  text("caveat", &Slice::caveat,
       "Where this slice is based on weak evidence, a sentence that says so; else None.");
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
      "wrap", [](const Slice& slice) { return to_tuple(slice.wrap()); }, "Which axes close into rings.");
  type.def_prop_ro("twisted", &Slice::twisted, "Whether it is a twisted torus.");
  type.def_prop_ro("on_sale", &Slice::on_sale, "False for a size past the largest that Google offers.");
  type.def_prop_ro("can_twist", &Slice::can_twist, "Whether its shape can be ordered as a twisted torus.");
  type.def_prop_ro("needs_workload_policy", &Slice::needs_workload_policy,
                   "Whether its node pool needs a workload policy.");
  type.def_prop_ro("untwisted", &Slice::untwisted,
                   "Whether its name ruled a twist out. It takes no part in equality.");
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
  type.def("__format__", [](const Slice& slice, nb::handle format) {
    return to_str(slice.name()).attr("__format__")(format);
  });
  type.def("__init__", construct, "name"_a.none(), nb::kw_only(), "topology"_a = nb::none(),
           "chips_per_host"_a = nb::none(), "twisted"_a.none() = false, "facts"_a);
  type.def(
      "name_in",
      [](const Slice& slice, nb::handle dialect) {
        return to_str(unwrap(name_in(slice, unwrap(parse_dialect(Argument{dialect, "dialect"}.text())))));
      },
      "dialect"_a.none(), "That tool's name for it. It raises Error if the tool has none.");
  type.def("__repr__", [](const Slice& slice) { return to_str(repr_of(slice)); });
  type.def("__reduce__", [](const Slice& slice) {
    return nb::make_tuple(nb::module_::import_("tputopo._slices").attr("restore_slice"),
                          nb::make_tuple(to_str(slice.name()), to_str(slice.suffixed_topology()),
                                         slice.chips_per_host(), slice.twisted()));
  });
  type.def(
      "to_json", [](const Slice& slice) { return to_str(to_json(slice)); },
      "The line that `tputopo describe --format json` prints.");
  type.def(
      "to_dict",
      [](const Slice& slice) { return nb::module_::import_("json").attr("loads")(to_str(to_json(slice))); },
      "The same as a dict.");
  type.attr("__module__") = "tputopo";

  module.def(
      "parse", parse_with, "name"_a.none(), nb::kw_only(), "topology"_a = nb::none(),
      "chips_per_host"_a = nb::none(), "twisted"_a.none() = false, "dialect"_a = nb::none(),
      "The slice of any accelerator name: 'v4-32', 'tpu-v5e-16', 'tpu7x-4x4x4'. With a topology, the "
      "name may be\n"
      "a generation, a GKE label or a machine type. With a dialect, it is read as that tool reads it.");
  const auto slices_tuple = [](const SliceRange& range) {
    return tuple_of(range, [](const Slice& slice) { return slice; });
  };
  define(module, "named_slices", [=](const Argument& given) {
    return slices_tuple(given["generation"] ? unwrap(named_slices(family_of(given["generation"])))
                                            : named_slices());
  });
  define(module, "variants_of",
         [=](const Argument& given) { return slices_tuple(variants_of(given["slice"].slice())); });
  define(module, "smallest_slice", [](const Argument& given) {
    const std::string family = family_of(given["generation"]);
    const SliceNeeds needs{given["chips"].number(), given["devices"].number(), given["hbm_gib"].number()};
    const Slice smallest = unwrap(smallest_slice(unwrap(parse_generation(family)), needs));
    for (const Slice slice : unwrap(named_slices(family))) {
      if (needs.met_by(slice)) return slice;
    }
    raise({ErrorCode::no_such_size,
           {"no slice of ", family, " hosts is that large; ", smallest.name(), " is, on ",
            smallest.machine_type()}});
  });
  define(module, "facts_of", [](const Argument& given) {
    const GenerationFacts facts = facts_of(unwrap(parse_generation(family_of(given["generation"]))));
    return nb::make_tuple(to_str(name_of(facts.generation)), to_str(facts.prefix), to_str(facts.device_kind),
                          facts.axes, facts.cores_per_chip, facts.devices_per_chip, facts.chips_per_host,
                          facts.hbm_gib_per_chip, facts.hbm_gb_per_s_per_chip, facts.bf16_tflops_per_chip,
                          facts.multislice);
  });
  define(module, "device_at", [](const Argument& given) {
    std::vector<int> at = given["coords"].numbers();
    if (at.size() != 2 && at.size() != 3) given["coords"].refuse("two or three numbers");
    at.resize(3);
    return device_tuple(
        unwrap(device_at(given["slice"].slice(), {at[0], at[1], at[2]}, given["core_on_chip"].number())));
  });
  define(module, "subslice_shapes",
         [](const Argument& given) { return tuple_of(subslice_shapes(given["slice"].slice()), to_str); });
  define(module, "devices", [](const Argument& given) {
    const Slice slice = given["slice"].slice();
    nb::list all;
    for (int i = 0; i < slice.devices(); ++i)
      all.append(
          device_tuple(*local_device(slice, i / slice.devices_per_host(), i % slice.devices_per_host())));
    return all;
  });
  define(module, "device_by_id", [](const Argument& given) {
    return device_tuple(unwrap(device_by_id(given["slice"].slice(), given["id"].number())));
  });
  define(module, "tiling", [](const Argument& given) {
    const Slice parent = given["slice"].slice();
    const Tiling tiling = unwrap(make_tiling(parent, given["shape"].shape(parent.name())));
    std::vector<std::vector<int>> tiles(static_cast<std::size_t>(tiling.size()));
    for (int host = 0; host < tiling.parent().hosts(); ++host)
      tiles[static_cast<std::size_t>(tiling.tile_of(host))].push_back(host);
    return nb::make_tuple(tiling.parent(), tiling.tile(), tuple_of(tiles, numbers_tuple),
                          to_tuple(tiling.wrap()));
  });
}

}  // namespace tputopo::python
