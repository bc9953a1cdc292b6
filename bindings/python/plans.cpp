// Plans, and their blocks as dicts.
#include <unordered_map>

#include "convert.hpp"

namespace tputopo::python {
namespace {

/// Blocks share most of their text, so each string is made once. A list of addresses can be 100 KB.
class CachedPlan {
 public:
  CachedPlan(Placement&& placed, Notices&& said) : job(std::move(placed)), notices(std::move(said)) {}

  [[nodiscard]] Block block(Process process) const { return unwrap(job.plan.find_block(process)); }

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

  Placement job;
  Notices notices;

 private:
  /// Each name and value ends in a NUL, so where it starts tells it from the others.
  const nb::object& string(std::string_view text) {
    nb::object& cached = strings_[text.data()];
    if (!cached.is_valid()) cached = to_str(text);
    return cached;
  }

  std::unordered_map<const char*, nb::object> strings_;
};

/// Of a comma list, a list, or a HostList.
std::vector<std::string> hosts_of(const Argument& hosts) {
  if (!hosts.is_text()) return hosts.texts();
  return hosts.text().empty() ? std::vector<std::string>{} : split_hosts(hosts.text()).hosts;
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

CachedPlan place(const Argument& slice, const Argument& settings) {
  JobRequest request{job_spec_from(slice.slice(), settings)};
  const std::string name = slice.is_text() ? slice.text() : "";
  request.slice_name = name;
  if (settings["detected"]) request.detection = detection_from(settings["detected"]);
  if (const Argument list = settings["hosts"]; nb::hasattr(list.value(), "notices")) {
    request.listed = {request.spec.hosts, std::nullopt, notices_from(list.attribute("notices")),
                      list.attribute("num_slices").optional_number().value_or(0)};
    if (list.attribute("slice")) request.listed->slice = list.attribute("slice").slice();
  }
  if (const Argument map = settings["worker_map"]; nb::hasattr(map.value(), "hosts"))
    request.map_hosts = map.attribute("hosts").texts();
  request.slice_id = settings["slice_id"].optional_number();
  request.slice_id_may_follow = true;
  Notices notices = request.detection ? request.detection->notices : Notices{};
  Result<Placement> job = place_job(std::move(request), notices);
  if (!job) raise(job.error(), notices);
  return {*std::move(job), std::move(notices)};
}

/// All that two plans must share to be equal, however their settings were written.
nb::tuple key_of(const Placement& job) {
  nb::list options;
  for (const JobOption& option : job_options()) options.append(tuple_of(option.write(job.spec), to_str));
  const std::optional<Detection>& found = job.detection;
  return nb::make_tuple(job.spec.slice, nb::tuple{options}, tuple_of(job.spec.hosts, to_str),
                        job.slice_id.value_or(0),
                        numbers_tuple(job.spec.worker_map.value_or(std::vector<int>{})),
                        int_or_none(found ? found->worker : std::nullopt),
                        int_or_none(found ? found->local_rank : std::nullopt));
}

ChosenProcess choose(const Placement& job, const Argument& worker, const Argument& local_rank,
                     const Argument& slice_id) {
  ProcessChoice choice;
  choice.finds_worker = worker.is_text() && worker.text() == "auto";
  if (worker.is_text() && !choice.finds_worker) worker.refuse("an int or \"auto\"");
  if (!choice.finds_worker) choice.worker = worker.optional_number();
  choice.local_rank = local_rank.optional_number();
  choice.slice_id = slice_id.optional_number();
  return unwrap(choose_process(job, choice));
}

}  // namespace

std::map<Port, int> ports_from(const Argument& pairs) {
  std::map<Port, int> ports;
  for (const auto& [name, number] : pairs.pairs()) ports[port_named(name.text())] = number.number();
  return ports;
}

JobSpec job_spec_from(const Slice& slice, const Argument& settings) {
  JobSpec spec{slice, unwrap(parse_profile(settings["profile"].text()))};
  spec.hosts = hosts_of(settings["hosts"]);
  spec.service_hosts = hosts_of(settings["service_hosts"]);
  spec.unset = hosts_of(settings["unset"]);
  spec.num_slices = settings["num_slices"].optional_number();
  spec.coordinator = settings["coordinator"].text_or_empty();
  spec.processes_per_host = settings["processes_per_host"].optional_number();
  spec.chips_per_job = settings["chips_per_job"].optional_number();
  if (settings["chips"]) spec.chips = settings["chips"].numbers();
  spec.subslice = settings["subslice"].shape(slice.name());
  if (settings["worker_map"]) spec.worker_map = settings["worker_map"].numbers();
  spec.extra_variables = settings["extra_variables"].variables();
  if (settings["job_bounds"]) {
    const std::vector<int> bounds = settings["job_bounds"].numbers();
    if (bounds.size() != 3)
      raise({ErrorCode::invalid_option, {"job bounds are three numbers, not ", bounds.size()}});
    spec.job_bounds = {bounds[0], bounds[1], bounds[2]};
  }
  spec.ports = ports_from(settings["ports"]);
  spec.no_metadata = settings["no_metadata"] && settings["no_metadata"].flag();
  return spec;
}

void bind_plans(nb::module_& module) {
  nb::class_<CachedPlan>{module, "Plan"}
      .def(
          "__init__",
          [](CachedPlan* self, nb::handle slice, const nb::dict& settings) {
            new (self) CachedPlan{place({slice, "slice"}, {settings, "settings"})};
          },
          nb::arg().none(), nb::arg())
      .def("facts",
           [](const CachedPlan& self) {
             const Plan& plan = self.job.plan;
             const auto note_tuple = [](const Note& note) {
               return nb::make_tuple(to_str(note.code), str_or_none(note.variable), to_str(note.message));
             };
             return nb::make_tuple(plan.slice(), to_str(name_of(plan.profile())), plan.num_slices(),
                                   plan.processes_per_host(), plan.processes(),
                                   tuple_of(plan.blocks()[0].unset(), to_str),
                                   self.job.lacks_slice_id.has_value(), tuple_of(plan.notes(), note_tuple),
                                   notices_tuple(self.notices));
           })
      .def("key", [](const CachedPlan& self) { return key_of(self.job); })
      .def(
          "choose",
          [](CachedPlan& self, nb::handle worker, nb::handle local_rank, nb::handle slice_id) {
            const ChosenProcess chosen =
                choose(self.job, {worker, "worker"}, {local_rank, "local_rank"}, {slice_id, "slice_id"});
            return nb::make_tuple(self.fields_of(self.block(chosen.process)), notices_tuple(chosen.notices));
          },
          nb::arg().none(), nb::arg().none(), nb::arg().none())
      .def("blocks",
           [](CachedPlan& self) {
             if (self.job.lacks_slice_id) raise(*self.job.lacks_slice_id);
             return tuple_of(self.job.plan.blocks(),
                             [&](const Block& block) { return self.fields_of(block); });
           })
      .def(
          "blocks_of_host",
          [](CachedPlan& self, nb::handle host) {
            if (self.job.lacks_slice_id) raise(*self.job.lacks_slice_id);
            return tuple_of(unwrap(self.job.plan.blocks_of_host(Argument{host, "host"}.text())),
                            [&](const Block& block) { return self.fields_of(block); });
          },
          nb::arg().none())
      .def(
          "text",
          [](const CachedPlan& self, int slice_id, int worker, int local_rank, nb::handle format) {
            return to_str(unwrap(to_string(self.block({slice_id, worker, local_rank}),
                                           unwrap(parse_format(Argument{format, "format"}.text())))));
          },
          nb::arg(), nb::arg(), nb::arg(), nb::arg().none());
}

}  // namespace tputopo::python
