// Checks, host lists, detection and `config`.
#include "convert.hpp"

namespace tputopo::python {
namespace {

CheckOptions check_options_of(const nb::dict& settings) {
  CheckOptions options{std::nullopt, vector_of(settings["ignore"], text_of),
                       nb::cast<bool>(settings["together"]), "pass the slice as slice="};
  if (!settings["slice"].is_none()) options.slice = slice_of(settings["slice"]);
  return options;
}

nb::tuple report_tuple(const Report& report, std::string_view file) {
  const auto finding_tuple = [](const Finding& found) {
    return nb::make_tuple(to_str(name_of(found.severity)), to_str(found.code), found.where.line,
                          found.where.column, to_str(found.message()), to_str(found.fix));
  };
  return nb::make_tuple(to_str(file), to_str(name_of(report.verdict())),
                        tuple_of(report.findings(), finding_tuple));
}

nb::tuple hosts_tuple(const HostList& list) {
  return nb::make_tuple(tuple_of(list.hosts, to_str), list.slice ? nb::cast(*list.slice) : nb::none(),
                        notices_tuple(list.notices));
}

nb::tuple config_tuple(const Config& config) {
  return nb::make_tuple(to_str(config.text), notices_tuple(config.notices));
}

void bind_checks(nb::module_& module) {
  module.def("check_text", [](nb::handle text, nb::handle name, const nb::dict& settings) {
    return report_tuple(unwrap(check_text(text_of(text), text_of(name), check_options_of(settings))),
                        text_of(name));
  });
  module.def("check_paths", [](nb::handle paths, const nb::dict& settings) {
    const PathReport all = unwrap(check_paths(vector_of(paths, text_of), check_options_of(settings)));
    return nb::make_tuple(to_str(name_of(all.verdict())), tuple_of(all.files, [](const FileReport& file) {
                            return report_tuple(file, file.file);
                          }));
  });
  module.def("check_cluster", [](const nb::dict& stated) {
    const std::string texts[] = {text_or_empty(stated["accelerator"]), text_or_empty(stated["topology"]),
                                 text_or_empty(stated["machine_type"])};
    const auto count = [&](const char* key) { return optional_number(stated[key]); };
    const Cluster cluster{
        texts[0],        texts[1],         texts[2],           count("hosts"), count("chips_per_host"),
        count("slices"), count("devices"), count("world_size")};
    return report_tuple(Report{(check)(cluster)}, "<cluster>");
  });
}

void bind_platform(nb::module_& module) {
  module.def("read_hosts", [](nb::handle text) { return hosts_tuple(unwrap(read_hosts(text_of(text)))); });
  module.def("read_hosts_file",
             [](nb::handle path) { return hosts_tuple(unwrap(read_hosts_file(text_of(path)))); });
  module.def("read_worker_map",
             [](nb::handle text) { return numbers_tuple(unwrap(read_worker_map(text_of(text)))); });
  module.def("read_worker_map_file",
             [](nb::handle path) { return numbers_tuple(unwrap(read_worker_map_file(text_of(path)))); });
  module.def("expand_host_pattern", [](nb::handle pattern, nb::handle slice, nb::handle slices) {
    return tuple_of(unwrap(expand_host_pattern(text_of(pattern), slice_of(slice), number_of(slices))),
                    to_str);
  });
  module.def("detect", [] { return unwrap(detect()); });
  module.def("detect_from", [](nb::handle variables, nb::handle metadata) {
    const std::vector<std::string> entries = vector_of(variables, text_of);
    std::vector<const char*> pointers(entries.size() + 1);
    std::transform(entries.begin(), entries.end(), pointers.begin(),
                   [](const std::string& entry) { return entry.c_str(); });
    const ExtraVariables pairs = variables_of(metadata);
    return unwrap(detect_from(pointers.data(), {pairs.begin(), pairs.end()}));
  });
  nb::class_<Detection>{module, "Detection"}
      .def("__getstate__",
           [](const Detection& self) {
             const auto port_tuple = [](const auto& port) {
               return nb::make_tuple(static_cast<int>(port.first), port.second);
             };
             return nb::make_tuple(self.slice, tuple_of(self.hosts, to_str), int_or_none(self.worker),
                                   int_or_none(self.local_rank), int_or_none(self.num_slices), self.slice_id,
                                   str_or_none(self.coordinator), notices_tuple(self.notices),
                                   tuple_of(self.ports, port_tuple), self.resiliency_off, self.uses_metadata);
           })
      .def("__setstate__", [](Detection& self, const nb::tuple& state) {
        Detection found{slice_of(state[0]),        vector_of(state[1], text_of), optional_number(state[2]),
                        optional_number(state[3]), optional_number(state[4]),    number_of(state[5]),
                        text_or_empty(state[6])};
        for (const nb::handle port : state[8])
          found.ports[static_cast<Port>(number_of(port[nb::int_(0)]))] = number_of(port[nb::int_(1)]);
        found.resiliency_off = nb::cast<bool>(state[9]);
        found.uses_metadata = nb::cast<bool>(state[10]);
        new (&self) Detection{std::move(found)};
      });
}

void bind_config(nb::module_& module) {
  module.def("gcloud_script", [](nb::handle slice, const nb::dict& given) {
    return config_tuple(unwrap(gcloud_script(
        slice_of(slice),
        {text_of(given["name"]), text_or_empty(given["zone"]), text_or_empty(given["project"]),
         text_or_empty(given["runtime_version"]), nb::cast<bool>(given["spot"]),
         nb::cast<bool>(given["reserved"]), nb::cast<bool>(given["queued"]), number_of(given["num_slices"]),
         vector_of(given["command"], text_of), variables_of(given["extra_variables"])})));
  });
  module.def("jobset_manifest", [](nb::handle slice, const nb::dict& given) {
    return config_tuple(unwrap(jobset_manifest(
        slice_of(slice), {text_of(given["name"]), text_of(given["image"]), number_of(given["num_slices"]),
                          text_or_empty(given["placement_policy"]), vector_of(given["command"], text_of),
                          variables_of(given["extra_variables"])})));
  });
  module.def("slurm_script", [](nb::handle slice, const nb::dict& given) {
    return config_tuple(unwrap(slurm_script(job_spec_from(slice, given),
                                            {text_of(given["name"]), vector_of(given["command"], text_of)})));
  });
  module.def("accelerate_config", [](nb::handle slice, const nb::dict& given) {
    return config_tuple(unwrap(accelerate_config(
        slice_of(slice),
        {nb::cast<bool>(given["tpu_use_cluster"]), text_or_empty(given["name"]), text_or_empty(given["zone"]),
         vector_of(given["vms"], text_of), variables_of(given["extra_variables"])})));
  });
  module.def("lightning_config", [](nb::handle slice, bool as_json) {
    return config_tuple(lightning_config(slice_of(slice), as_json));
  });
}

}  // namespace

void bind_toolkit(nb::module_& module) {
  bind_checks(module);
  bind_platform(module);
  bind_config(module);
}

}  // namespace tputopo::python
