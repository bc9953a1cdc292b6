#include <algorithm>
#include <deque>

#include "check/checked_file.hpp"
#include "check/report_writer.hpp"
#include "commands/commands.hpp"
#include "io/failure.hpp"
#include "io/input.hpp"
#include "options/slice_options.hpp"
#include "tputopo/check/cluster.hpp"

namespace tputopo::cli {
namespace {

Words ignored_codes(const Arguments& arguments) {
  const Words known{std::begin(finding_codes), std::end(finding_codes)};
  Words ignored;
  for (const std::string_view list : arguments.all("ignore")) {
    for (detail::Fields codes{list, ','}; !codes.done();) {
      const std::string_view code = ignored.emplace_back(codes.next());
      if (std::find(known.begin(), known.end(), code) != known.end()) continue;
      fail({"--ignore knows no code ", detail::Quoted{code}, "; a finding shows its code in brackets",
            suggestion(code, known)});
    }
  }
  return ignored;
}

/// Beside files, the options that name a slice only supply it; the others state a cluster to check.
bool states_cluster(const Arguments& arguments) {
  const auto any_of = [&](std::initializer_list<std::string_view> names) {
    return std::any_of(names.begin(), names.end(),
                       [&](std::string_view name) { return arguments.has(name); });
  };
  return any_of({"machine-type", "host-count", "num-slices", "devices", "world-size"}) ||
         (arguments.operands().empty() && any_of({"accelerator", "topology", "chips-per-host"}));
}

Cluster cluster_from(const Arguments& arguments) {
  return {arguments.text("accelerator").value_or(""),
          arguments.text("topology").value_or(""),
          arguments.text("machine-type").value_or(""),
          arguments.number("host-count"),
          arguments.number("chips-per-host"),
          arguments.number("num-slices"),
          arguments.number("devices"),
          arguments.number("world-size")};
}

std::optional<Slice> supplied_slice(const Arguments& arguments) {
  const std::optional<std::string_view> name = arguments.text("accelerator");
  if (name && (!arguments.operands().empty() || arguments.has("twisted")))
    return slice_named(*name, arguments);
  for (const Option& option : slice_options()) {
    if (arguments.has(option.name) && !states_cluster(arguments))
      fail({"--", option.name, " needs --accelerator"});
  }
  return std::nullopt;
}

void check_files_together(std::deque<CheckedFile>& files) {
  std::vector<detail::Member> members;
  for (CheckedFile& file : files) {
    if (file.facts) members.push_back({*file.facts, display_name(file.name), &file.findings});
  }
  if (!members.empty()) detail::JobCheck{members}.run();
}

int run_check(const Arguments& arguments, Output& out) {
  const Words& paths = arguments.operands();
  const Words ignored = ignored_codes(arguments);
  const detail::Findings blank{ignored.data(), ignored.size()};
  const std::optional<Slice> supplied = supplied_slice(arguments);
  if (paths.empty() && !states_cluster(arguments)) {
    fail(
        {"check needs files, - for standard input, or a cluster, as in --accelerator v5p-16 --host-count 2"});
  }

  ReportWriter writer{out, arguments.choice("format")};
  if (states_cluster(arguments)) {
    detail::Findings findings = blank;
    detail::check_cluster(cluster_from(arguments), findings);
    writer.write("<flags>", {}, findings.report());
  }
  std::deque<CheckedFile> files;
  const auto write_files = [&] {
    for (const CheckedFile& file : files) writer.write(file.name, file.text, file.findings.report());
    files.clear();
    out.flush();
  };
  int unreadable = 0;
  for (const std::string_view path : paths) {
    try {
      files.emplace_back(path, read_text(path), supplied, blank);
    } catch (const Failure& failure) {
      tell("error", {failure.what()});
      ++unreadable;
    }
    if (!arguments.has("together")) write_files();
  }
  check_files_together(files);
  write_files();
  writer.write_summary(unreadable);

  if (unreadable > 0) return exit_bad_input;
  return writer.saw_error() || (arguments.has("strict") && writer.saw_doubt()) ? exit_findings : 0;
}

}  // namespace

Command check_command() {
  return {"check",
          "[FILE...]",
          "Find faults in manifests, configs, environments and device listings",
          join({{{"accelerator", "SLICE",
                  "The slice, for files that name none, or of the cluster that the flags state"}},
                slice_options(),
                {
                    {"machine-type", "NAME", "Cluster: the machine type of its hosts"},
                    {"host-count", "N", "Cluster: the hosts of one slice"},
                    {"num-slices", "N", "Cluster: its slices"},
                    {"devices", "N", "Cluster: the devices of one slice"},
                    {"world-size", "N", "Cluster: the ranks over all slices"},
                    {"together", "", "Take the files as the environments of one job's processes"},
                    {"strict", "", "Exit 1 on a warning or an unknown verdict too"},
                    {"ignore", "CODE", "Drop the findings with this code; may be repeated", {}, true},
                    {"format", "NAME", "How to report", {"text", "json", "github"}},
                }}),
          "tputopo check --accelerator v5p-16 --host-count 2\n"
          "tputopo env v4-8 | tputopo check -\n"
          "tputopo devices v3-32 | tputopo check --accelerator v3-32 -",
          run_check};
}

}  // namespace tputopo::cli
