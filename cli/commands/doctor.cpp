#include "commands/commands.hpp"
#include "commands/report_writer.hpp"
#include "io/failure.hpp"
#include "io/table.hpp"
#include "options/slice_options.hpp"

namespace tputopo::cli {
namespace {

std::string holders_text(const Holders& holders) {
  if (!holders) return "unknown";
  std::vector<std::string> names;
  for (const HostProcess& holder : *holders)
    names.push_back(concat({holder.program, holder.program.empty() ? "" : " ", "(pid ", holder.pid, ")",
                            holder.script.empty() ? "" : " ", holder.script}));
  return names.empty() ? "free" : detail::listed(names);
}

/// In the order of addresses. The nodes give the other order, in which some hosts number their chips.
void write_chips(const HostSnapshot& host, Output& out) {
  Table table{{"CHIP", "ADDRESS", "NUMA", "DRIVER", "NODE", "ACCESS", "HOLDER"}};
  for (std::size_t i = 0; i < host.chips.size(); ++i) {
    const HostChip& chip = host.chips[i];
    for (const ChipFunction& function : chip.functions) {
      const std::string driver = function.driver.value_or("unknown");
      table.push_back(
          {std::to_string(i), function.address, chip.numa_node ? std::to_string(*chip.numa_node) : "-",
           driver.empty() ? "none" : driver, function.node.empty() ? "-" : printable(function.node),
           std::string{name_of(function.access)}, holders_text(function.holders)});
    }
  }
  if (table.size() > 1) write_table(table, out);
}

void write_conclusion(const FileReport& report, const HostSnapshot& host, Output& out) {
  out.write({report.file, ": ", detail::Counted{static_cast<int>(host.chips.size()), "chip"}});
  if (!host.generation.empty()) out.write({" of ", host.generation});
  if (const std::optional<Slice> slice = host.slice())
    out.write({", ", host.worker ? concat({"worker ", *host.worker, " of "}) : "in ", slice->name()});
  int counts[std::size(all_severities)] = {};
  std::vector<std::string> unknown;
  for (const Finding& finding : report.findings()) {
    ++counts[static_cast<int>(finding.severity)];
    if (finding.code == "incomplete") unknown.emplace_back(finding.expected);
  }
  const int errors = counts[static_cast<int>(Severity::error)];
  const int warnings = counts[static_cast<int>(Severity::warning)];
  if (errors + warnings > 0) {
    out.write({"; ", detail::Counted{errors, "error"}, ", ", detail::Counted{warnings, "warning"}});
  } else {
    out.append(report.verdict() == Verdict::unknown ? "; no verdict" : "; no fault found");
  }
  out.write({unknown.empty() ? "" : ", but ", detail::listed(unknown, ", and "), "\n"});
}

int run_doctor(const Arguments& arguments, Output& out) {
  arguments.limit_operands(1);
  const std::string_view name = arguments.operands().empty() ? "auto" : arguments.operands().front();
  bool has_options = false;
  for (const Option& option : slice_options()) has_options = has_options || arguments.has(option.name);
  const std::optional<Slice> slice =
      name == "auto" && !has_options ? std::nullopt : std::optional{slice_named(name, arguments).slice};
  const std::vector<std::string> ignored = ignored_codes(arguments);
  const HostSnapshot host = value_or_fail(observe_host(slice, arguments.text("root").value_or("/")));
  const FileReport report = value_or_fail(diagnose(host, ignored));
  if (arguments.choice("format") == "json") {
    out.append(to_json(report, host));
  } else {
    write_chips(host, out);
    ReportWriter{out, "text", ReportWriter::Detail::faults}.write(report);
    write_conclusion(report, host, out);
  }
  return report.has_errors() ? exit_findings : 0;
}

}  // namespace

Command doctor_command() {
  return {"doctor",
          "[SLICE]",
          "Say whether this host can join its slice, and who holds its chips",
          join({slice_options(),
                {
                    {"root", "DIR", "The folder that has sys, proc, dev and tmp, if it is not /"},
                    ignore_option(),
                    {"format", "NAME", "How to report; `check` reads the JSON again", {"text", "json"}},
                }}),
          "tputopo doctor || echo 'this host cannot join its slice'",
          run_doctor};
}

}  // namespace tputopo::cli
