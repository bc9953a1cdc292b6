// Host lists, worker maps and detection.
#include <algorithm>

#include "convert.hpp"

namespace tputopo::python {
namespace {

nb::tuple hosts_tuple(const HostList& list) {
  return nb::make_tuple(tuple_of(list.hosts, to_str), list.slice ? nb::cast(*list.slice) : nb::none(),
                        notices_tuple(list.notices),
                        list.slices == 0 ? nb::none() : int_or_none(list.slices));
}

}  // namespace

nb::tuple detection_tuple(const Detection& found) {
  const auto port_tuple = [](const auto& port) {
    return nb::make_tuple(to_str(name_of(port.first)), port.second);
  };
  return nb::make_tuple(found.slice, tuple_of(found.hosts, to_str), int_or_none(found.worker),
                        int_or_none(found.local_rank), int_or_none(found.num_slices), found.slice_id,
                        str_or_none(found.coordinator), notices_tuple(found.notices),
                        tuple_of(found.ports, port_tuple), found.resiliency_off, found.uses_metadata,
                        str_or_none(found.metrics_ports),
                        found.wrap ? nb::object{to_tuple(*found.wrap)} : nb::none());
}

Notices notices_from(const Argument& notices) {
  Notices all;
  for (const Argument& notice : notices.items()) {
    const bool warns = notice.attribute("severity").text() == name_of(Severity::warning);
    all.push_back({warns ? Severity::warning : Severity::note, notice.attribute("message").text()});
  }
  return all;
}

Detection detection_from(const Argument& found) {
  Detection detection{found.attribute("slice").slice()};
  detection.hosts = found.attribute("hosts").texts();
  detection.worker = found.attribute("worker").optional_number();
  detection.local_rank = found.attribute("local_rank").optional_number();
  detection.num_slices = found.attribute("num_slices").optional_number();
  detection.slice_id = found.attribute("slice_id").number();
  detection.coordinator = found.attribute("coordinator").text_or_empty();
  detection.notices = notices_from(found.attribute("notices"));
  detection.ports = ports_from(found.attribute("ports"));
  detection.resiliency_off = found.attribute("resiliency_off").flag();
  detection.uses_metadata = found.attribute("uses_metadata").flag();
  detection.metrics_ports = found.attribute("metrics_ports").text_or_empty();
  if (const Argument wrap = found.attribute("wrap")) {
    const std::vector<Argument> axes = wrap.items();
    if (axes.size() != 3) wrap.refuse("three booleans");
    detection.wrap = {axes[0].flag(), axes[1].flag(), axes[2].flag()};
  }
  return detection;
}

void bind_platform(nb::module_& module) {
  define(module, "read_hosts",
         [](const Argument& given) { return hosts_tuple(unwrap(read_hosts(given["text"].text()))); });
  define(module, "read_hosts_file",
         [](const Argument& given) { return hosts_tuple(unwrap(read_hosts_file(given["path"].text()))); });
  define(module, "read_worker_map",
         [](const Argument& given) { return numbers_tuple(unwrap(read_worker_map(given["text"].text()))); });
  define(module, "read_worker_map_file", [](const Argument& given) {
    const NamedWorkerMap map = unwrap(read_named_worker_map_file(given["path"].text()));
    return nb::make_tuple(numbers_tuple(map.process_indexes), tuple_of(map.hosts, to_str));
  });
  define(module, "make_worker_map", [](const Argument& given) {
    std::map<int, int> indexes;
    for (const auto& [worker, index] : given["worker_map"].pairs()) indexes[worker.number()] = index.number();
    return numbers_tuple(unwrap(make_worker_map(indexes)));
  });
  define(module, "expand_host_pattern", [](const Argument& given) {
    return tuple_of(unwrap(expand_host_pattern(given["pattern"].text(), given["slice"].slice(),
                                               given["num_slices"].number())),
                    to_str);
  });
  module.def("detect", [] { return detection_tuple(unwrap(detect())); });
  define(module, "detect_from", [](const Argument& given) {
    const std::vector<std::string> entries = given["variables"].texts();
    std::vector<const char*> pointers(entries.size() + 1);
    std::transform(entries.begin(), entries.end(), pointers.begin(),
                   [](const std::string& entry) { return entry.c_str(); });
    const ExtraVariables pairs = given["metadata"].variables();
    return detection_tuple(unwrap(detect_from(pointers.data(), {pairs.begin(), pairs.end()})));
  });
}

}  // namespace tputopo::python
