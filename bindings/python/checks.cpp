// Checks of files and of clusters.
#include "convert.hpp"

namespace tputopo::python {
namespace {

CheckOptions check_options_of(const Argument& given) {
  CheckOptions options{std::nullopt, given["ignore"].texts(), given["together"].flag(),
                       "pass the slice as slice="};
  if (given["slice"]) options.slice = given["slice"].slice();
  if (given["exclude"]) options.exclude = given["exclude"].texts();
  return options;
}

nb::tuple report_tuple(const FileReport& report) {
  const auto finding_tuple = [](const Finding& found) {
    return nb::make_tuple(to_str(name_of(found.severity)), to_str(found.code), found.where.line,
                          found.where.column, to_str(found.message()), to_str(found.fix));
  };
  const auto related_tuple = [](const std::vector<Related>& places) {
    return tuple_of(places, [](const Related& place) {
      return nb::make_tuple(to_str(place.file), place.where.line, place.where.column, to_str(place.message));
    });
  };
  const auto slice_tuple = [](const SliceStatement& slice) {
    const auto text = [](std::string_view aspect) { return to_str(aspect); };
    return nb::make_tuple(to_str(slice.name), to_str(slice.topology), slice.line,
                          tuple_of(slice.compared, text), tuple_of(slice.unknown, text));
  };
  return nb::make_tuple(to_str(report.file), to_str(name_of(report.verdict())),
                        tuple_of(report.findings(), finding_tuple), tuple_of(report.related, related_tuple),
                        tuple_of(report.slices, slice_tuple));
}

}  // namespace

void bind_checks(nb::module_& module) {
  define(module, "check_text", [](const Argument& given) {
    const std::string name = given["name"].text();
    return report_tuple(unwrap(report_on_text(given["text"].text(), name, check_options_of(given))));
  });
  define(module, "check_paths", [](const Argument& given) {
    const PathReport all = unwrap(check_paths(given["paths"].texts(), check_options_of(given)));
    return nb::make_tuple(to_str(name_of(all.verdict())), tuple_of(all.files, report_tuple));
  });
  define(module, "check_cluster", [](const Argument& given) {
    const std::string accelerator = given["accelerator"].text_or_empty();
    const std::string machine = given["machine_type"].text_or_empty();
    const std::string texts[] = {
        accelerator, given["topology"].shape(accelerator.empty() ? machine : accelerator), machine};
    const auto count = [&](const char* key) { return given[key].optional_number(); };
    const Cluster cluster{
        texts[0],        texts[1],         texts[2],           count("hosts"), count("chips_per_host"),
        count("slices"), count("devices"), count("world_size")};
    return report_tuple({Report{(check)(cluster)}, "<cluster>"});
  });
}

}  // namespace tputopo::python
