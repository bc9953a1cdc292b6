// Plans, and their blocks as dicts.
#include <unordered_map>

#include "convert.hpp"

namespace tputopo::python {
namespace {

/// Blocks share most of their text, so each string is made once. A list of addresses can be 100 KB.
class CachedPlan {
 public:
  explicit CachedPlan(Plan&& made) : plan(std::move(made)) {}

  [[nodiscard]] Block block(nb::handle slice_id, nb::handle worker, nb::handle local_rank) const {
    return unwrap(plan.find_block({optional_number(slice_id).value_or(plan.block(0).process().slice),
                                   number_of(worker), number_of(local_rank)}));
  }

  nb::tuple fields_of(const Block& block) {
    const nb::dict variables;
    for (const Variable variable : block) {
      if (PyDict_SetItem(variables.ptr(), string(variable.name).ptr(), string(variable.value).ptr()) != 0)
        throw nb::python_error{};
    }
    const Process process = block.process();
    return nb::make_tuple(variables, process.slice, process.worker, process.local_rank, string(block.host()),
                          int_or_none(block.subslice()));
  }

  Plan plan;

 private:
  /// Each name and value ends in a NUL, so where it starts tells it from the others.
  const nb::object& string(std::string_view text) {
    nb::object& cached = strings_[text.data()];
    if (!cached.is_valid()) cached = to_str(text);
    return cached;
  }

  std::unordered_map<const char*, nb::object> strings_;
};

std::vector<std::string> hosts_of(nb::handle hosts) {
  if (!PyUnicode_Check(hosts.ptr())) return vector_of(hosts, text_of);
  return nb::len(hosts) == 0 ? std::vector<std::string>{} : split_hosts(text_of(hosts)).hosts;
}

Port port_named(std::string name) {
  std::replace(name.begin(), name.end(), '_', '-');
  Text<200> names;
  for (const Port port : all_ports) {
    if (name_of(port) == name) return port;
    names.write({names.empty() ? "" : ", ", name_of(port)});
  }
  raise({ErrorCode::invalid_option, {"there is no port ", detail::Quoted{name}, "; choose from ", names}});
}

}  // namespace

JobSpec job_spec_from(nb::handle slice, const nb::dict& settings) {
  const auto get = [&](const char* key) {
    return settings.contains(key) ? nb::object{settings[key]} : nb::none();
  };
  const auto numbers = [&](const char* key) {
    return get(key).is_none() ? std::nullopt : std::optional{vector_of(get(key), number_of)};
  };
  JobSpec spec{slice_of(slice), unwrap(parse_profile(text_of(get("profile"))))};
  spec.hosts = hosts_of(get("hosts"));
  spec.service_hosts = hosts_of(get("service_hosts"));
  spec.unset = hosts_of(get("unset"));
  spec.num_slices = optional_number(get("num_slices"));
  spec.coordinator = text_or_empty(get("coordinator"));
  spec.slice_id = optional_number(get("slice_id")).value_or(0);
  spec.processes_per_host = optional_number(get("processes_per_host"));
  spec.chips_per_job = optional_number(get("chips_per_job"));
  spec.chips = numbers("chips");
  spec.subslice = text_or_empty(get("subslice"));
  spec.worker_map = numbers("worker_map");
  spec.extra_variables = variables_of(get("extra_variables"));
  if (const auto bounds = numbers("job_bounds")) {
    if (bounds->size() != 3)
      raise({ErrorCode::invalid_option, {"job bounds are three numbers, not ", bounds->size()}});
    spec.job_bounds = {(*bounds)[0], (*bounds)[1], (*bounds)[2]};
  }
  for (const nb::handle pair : get("ports"))
    spec.ports[port_named(text_of(pair[nb::int_(0)]))] = number_of(pair[nb::int_(1)]);
  if (get("detected").is_none()) return spec;
  return nb::cast<const Detection&>(get("detected").attr("_native")).fill(std::move(spec));
}

void bind_plans(nb::module_& module) {
  nb::class_<CachedPlan>{module, "Plan"}
      .def("__init__",
           [](CachedPlan* self, nb::handle slice, const nb::dict& settings) {
             const JobSpec spec = job_spec_from(slice, settings);
             new (self) CachedPlan{unwrap(make_plan(spec.job()))};
           })
      .def("facts",
           [](const CachedPlan& self) {
             const Plan& plan = self.plan;
             const auto note_tuple = [](const Note& note) {
               return nb::make_tuple(to_str(note.code), str_or_none(note.variable), to_str(note.message));
             };
             return nb::make_tuple(plan.slice(), to_str(name_of(plan.profile())), plan.num_slices(),
                                   plan.processes_per_host(), plan.processes(),
                                   tuple_of(plan.block(0).unset(), to_str),
                                   tuple_of(plan.notes(), note_tuple));
           })
      .def(
          "block",
          [](CachedPlan& self, nb::handle slice_id, nb::handle worker, nb::handle rank) {
            return self.fields_of(self.block(slice_id, worker, rank));
          },
          nb::arg().none(), nb::arg(), nb::arg())
      .def("block_at",
           [](CachedPlan& self, nb::handle index) {
             const int number = number_of(index);
             if (number < 0 || number >= self.plan.processes()) throw nb::index_error();
             return self.fields_of(self.plan.blocks()[static_cast<std::size_t>(number)]);
           })
      .def("text", [](const CachedPlan& self, nb::handle slice_id, nb::handle worker, nb::handle rank,
                      nb::handle format) {
        return to_str(
            unwrap(to_string(self.block(slice_id, worker, rank), unwrap(parse_format(text_of(format))))));
      });
}

}  // namespace tputopo::python
