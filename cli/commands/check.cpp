#include <algorithm>

#include "commands/changes.hpp"
#include "commands/commands.hpp"
#include "commands/report_writer.hpp"
#include "io/failure.hpp"
#include "options/slice_options.hpp"

namespace tputopo::cli {
namespace {

/// Beside files, the options that name a slice only supply it; the others state a cluster to check.
bool states_cluster(const Arguments& arguments) {
  const auto any_of = [&](std::initializer_list<std::string_view> names) {
    return std::any_of(names.begin(), names.end(),
                       [&](std::string_view name) { return arguments.has(name); });
  };
  return any_of({"machine-type", "host-count", "devices", "world-size"}) ||
         (arguments.has("num-slices") && (!arguments.has("together") || arguments.operands().empty())) ||
         (arguments.operands().empty() && any_of({"accelerator", "topology", "chips-per-host"}));
}

FileReport check_flags(const Arguments& arguments, const CheckOptions& options) {
  Cluster cluster{arguments.text("accelerator").value_or(""),
                  arguments.text("topology").value_or(""),
                  arguments.text("machine-type").value_or(""),
                  arguments.number("host-count"),
                  arguments.number("chips-per-host"),
                  arguments.number("num-slices"),
                  arguments.number("devices"),
                  arguments.number("world-size")};
  if (arguments.text("accelerator") == "auto" || (options.slice && arguments.has("dialect"))) {
    cluster.accelerator = options.slice->name();
    cluster.topology = options.slice->topology();
    cluster.chips_per_host = options.slice->chips_per_host();
  }
  FileReport report{Report{check(cluster).without(options.ignore)}, "<flags>"};
  report.excerpts.resize(report.findings().size());
  report.related.resize(report.findings().size());
  report.edits.resize(report.findings().size());
  return report;
}

std::optional<Slice> supplied_slice(const Arguments& arguments) {
  const std::optional<std::string_view> name = arguments.text("accelerator");
  if (name && (!arguments.operands().empty() || arguments.has("twisted") || arguments.has("dialect") ||
               name == "auto"))
    return slice_named(*name, arguments).slice;
  for (const Option& option : slice_options()) {
    if (arguments.has(option.name) && !states_cluster(arguments))
      fail({"--", option.name, " needs --accelerator"});
  }
  return std::nullopt;
}

std::vector<std::string> paths_to_check(const Arguments& arguments) {
  arguments.allow_one_of({"diff", "fix"});
  arguments.allow_one_of({"diff", "format"});
  const Words& paths = arguments.operands();
  const bool edits = arguments.has("diff") || arguments.has("fix");
  if (edits && states_cluster(arguments))
    fail({"--diff and --fix edit files; name those, and check the flags of a cluster by themselves"});
  if (edits && paths.empty()) return {"."};
  return {paths.begin(), paths.end()};
}

int run_check(const Arguments& arguments, Output& out) {
  const std::vector<std::string> paths = paths_to_check(arguments);
  ReportWriter::Detail detail =
      arguments.has("strict") ? ReportWriter::Detail::unknowns : ReportWriter::Detail::faults;
  if (arguments.has("verbose")) detail = ReportWriter::Detail::all;
  ReportWriter writer{out, arguments.has("diff") ? "" : arguments.choice("format"), detail};
  const Words excluded = arguments.all("exclude");
  const CheckOptions options{supplied_slice(arguments),
                             ignored_codes(arguments),
                             arguments.has("together"),
                             "give the slice with --accelerator",
                             {excluded.begin(), excluded.end()},
                             [&](std::string_view path, LeftOut why) { writer.leave_out(path, why); },
                             arguments.number("num-slices")};
  if (paths.empty() && !states_cluster(arguments)) {
    fail(
        {"check needs files or folders, - for standard input, or a cluster, as in --accelerator v5p-16 "
         "--host-count 2"});
  }

  if (states_cluster(arguments)) writer.write(check_flags(arguments, options));
  int unreadable = 0;
  const auto write_report = [&](const FileReport& report) {
    if (!report.error || !report.findings().empty()) writer.write(report);
    if (!report.error) return;
    out.flush();
    tell("error", {report.error->message()});
    ++unreadable;
  };
  if (arguments.has("diff") || arguments.has("fix")) {
    const Changes changes = value_or_fail(plan_fixes(paths, options));
    if (arguments.has("diff")) out.append(to_patch(changes.files));
    if (arguments.has("fix")) {
      write_changes(changes);
      for (const FileReport& report : changes.report.files) write_report(report);
    }
    tell_chores(changes);
  }
  // With --diff the files stay as they are, and so they give the exit status.
  if (!arguments.has("fix")) {
    if (const std::optional<Error> error = check_each(paths, options, write_report)) fail({error->message()});
  }
  writer.write_summary(unreadable);
  out.flush();

  const bool doubted = arguments.has("strict") && !writer.doubt().empty();
  if (doubted) tell("error", {"--strict fails because ", writer.doubt()});
  if (unreadable > 0) return exit_bad_input;
  return writer.saw_error() || doubted ? exit_findings : 0;
}

}  // namespace

Command check_command() {
  return {
      "check",
      "[PATH...]",
      "Find faults in manifests, scripts, Terraform, environments and logs",
      join({{{"accelerator", "SLICE",
              "The slice, for files that name none, or of the cluster that the flags state"}},
            slice_options(),
            {
                {"machine-type", "NAME", "The machine type of the cluster to check"},
                {"host-count", "N", "The hosts in one slice of that cluster"},
                {"num-slices", "N", "The slices of the cluster, or with --together those of the job"},
                {"devices", "N", "The devices in one slice of that cluster"},
                {"world-size", "N", "The ranks over all slices of that cluster"},
                {"together", "", "Take the environments, logs or snapshots as those of one job"},
                {"strict", "", "Also exit 1 on a warning, and on a value or a file that could not be read"},
                ignore_option(),
                exclude_option(),
                {"diff", "", "Print a patch that fixes the findings that have one remedy"},
                {"fix", "", "Make those edits, and report what is left"},
                {"verbose", "", "Also say what was compared, what is not known, and what was left out"},
                {"format", "NAME", "How to report", {"text", "json", "github"}},
            }}),
      "tputopo check --accelerator v5p-16 --host-count 2\n"
      "tputopo env v4-8 | tputopo check -\n"
      "tputopo devices v3-32 | tputopo check --accelerator v3-32 -",
      run_check};
}

}  // namespace tputopo::cli
