// Checks of files and of clusters.
#include "convert.hpp"

namespace tputopo::python {
namespace {

CheckOptions check_options_of(const Argument& given) {
  CheckOptions options{std::nullopt, given["ignore"].texts(), given["together"].flag(),
                       "pass the slice as slice="};
  if (given["slice"]) options.slice = given["slice"].slice();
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

}  // namespace

void bind_checks(nb::module_& module) {
  define(module, "check_text", [](const Argument& given) {
    const std::string name = given["name"].text();
    return report_tuple(unwrap(check_text(given["text"].text(), name, check_options_of(given))), name);
  });
  define(module, "check_paths", [](const Argument& given) {
    const PathReport all = unwrap(check_paths(given["paths"].texts(), check_options_of(given)));
    return nb::make_tuple(to_str(name_of(all.verdict())), tuple_of(all.files, [](const FileReport& file) {
                            return report_tuple(file, file.file);
                          }));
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
    return report_tuple(Report{(check)(cluster)}, "<cluster>");
  });
}

}  // namespace tputopo::python
