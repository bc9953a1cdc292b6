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
  const auto edits_tuple = [](const std::vector<Edit>& edits) {
    return tuple_of(edits, [](const Edit& edit) {
      return nb::make_tuple(to_str(edit.file), edit.begin, edit.end, to_str(edit.text));
    });
  };
  return nb::make_tuple(to_str(report.file), to_str(name_of(report.verdict())),
                        tuple_of(report.findings(), finding_tuple), tuple_of(report.related, related_tuple),
                        tuple_of(report.edits, edits_tuple), tuple_of(report.slices, slice_tuple));
}

nb::tuple path_report_tuple(const PathReport& all) {
  return nb::make_tuple(to_str(name_of(all.verdict())), tuple_of(all.files, report_tuple));
}

nb::tuple changes_tuple(const Changes& changes) {
  const auto change_tuple = [](const FileChange& change) {
    return nb::make_tuple(to_str(change.file), nb::bytes(change.before.data(), change.before.size()),
                          nb::bytes(change.after.data(), change.after.size()));
  };
  const auto chore_tuple = [](const Chore& chore) {
    return nb::make_tuple(to_str(name_of(chore.severity)), to_str(chore.file), chore.where.line,
                          chore.where.column, to_str(chore.message));
  };
  const std::string patch = to_patch(changes.files);
  return nb::make_tuple(tuple_of(changes.files, change_tuple), tuple_of(changes.left, chore_tuple),
                        path_report_tuple(changes.report), nb::bytes(patch.data(), patch.size()));
}

}  // namespace

void bind_checks(nb::module_& module) {
  define(module, "check_text", [](const Argument& given) {
    const std::string name = given["name"].text();
    return report_tuple(unwrap(report_on_text(given["text"].text(), name, check_options_of(given))));
  });
  define(module, "check_paths", [](const Argument& given) {
    return path_report_tuple(unwrap(check_paths(given["paths"].texts(), check_options_of(given))));
  });
  define(module, "plan_fixes", [](const Argument& given) {
    return changes_tuple(unwrap(plan_fixes(given["paths"].texts(), check_options_of(given))));
  });
  define(module, "plan_retarget", [](const Argument& given) {
    return changes_tuple(unwrap(plan_retarget(given["old"].slice(), given["new"].slice(),
                                              given["paths"].texts(), check_options_of(given))));
  });
  define(module, "observe_host", [](const Argument& given) {
    const std::optional<Slice> slice = given["slice"] ? std::optional{given["slice"].slice()} : std::nullopt;
    return to_str(to_json(unwrap(observe_host(slice, given["root"].text()))));
  });
  define(module, "diagnose", [](const Argument& given) {
    const std::vector<HostSnapshot> hosts = unwrap(read_snapshots(given["host"].text()));
    if (hosts.size() != 1)
      raise({ErrorCode::unreadable, {"host is no snapshot; observe_host() gives one"}}, {});
    const FileReport report = unwrap(diagnose(hosts.front(), given["ignore"].texts()));
    return nb::make_tuple(report_tuple(report), to_str(to_json(report, hosts.front())));
  });
  define(module, "require_finding_code", [](const Argument& given) {
    // A check of nothing refuses a bad code in the words that `ignore` gets.
    unwrap(check_paths({}, {std::nullopt, {given["code"].text()}}));
    return nb::none();
  });
  define(module, "check_cluster", [](const Argument& given) {
    const std::string accelerator = given["accelerator"].text_or_empty();
    const std::string machine = given["machine_type"].text_or_empty();
    const std::string texts[] = {
        accelerator, given["topology"].shape(accelerator.empty() ? machine : accelerator), machine};
    const auto count = [&](const char* key) { return given[key].optional_number(); };
    const Cluster cluster{texts[0],
                          texts[1],
                          texts[2],
                          count("hosts"),
                          count("chips_per_host"),
                          count("slices"),
                          count("devices"),
                          count("world_size"),
                          count("chips")};
    return report_tuple({Report{(check)(cluster)}, "<cluster>"});
  });
}

}  // namespace tputopo::python
