#include "commands/report_writer.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "io/failure.hpp"

namespace tputopo::cli {
namespace {

bool wants_colour() {
  const char* no_colour = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  return ::isatty(STDOUT_FILENO) != 0 && (no_colour == nullptr || *no_colour == '\0') &&
         (terminal == nullptr || std::string_view{terminal} != "dumb");
}

/// GitHub decodes only these, and `special` in a property.
std::string github_escaped(std::string_view text, std::string_view special) {
  std::string escaped;
  for (detail::Fields lines{text, '\n'}; !lines.done();) {
    for (const char c : printable(lines.next())) {
      constexpr std::string_view hex = "0123456789ABCDEF";
      const auto byte = static_cast<unsigned char>(c);
      escaped +=
          detail::contains(special, c) ? std::string{'%', hex[byte / 16U], hex[byte % 16U]} : std::string{c};
    }
    if (!lines.done()) escaped += "%0A";
  }
  return escaped;
}

std::string doubt_of(const FileReport& report) {
  for (const Finding& finding : report.findings()) {
    if (finding.severity == Severity::warning)
      return concat({report.file, " has a warning [", finding.code, "]"});
  }
  if (report.verdict() == Verdict::unknown)
    return concat({report.file, " has no verdict",
                   report.findings().empty() ? ": it says nothing of TPUs that can be checked" : ""});
  for (const SliceStatement& slice : report.slices) {
    if (!slice.unknown.empty())
      return concat(
          {report.file, ":", slice.line, " states what is not known: ", detail::listed(slice.unknown)});
  }
  return report.has("incomplete") || report.has("unreadable") ? report.file + " has a part with no verdict"
                                                              : "";
}

}  // namespace

Option ignore_option() {
  return {"ignore", "CODE", "Drop the findings with this code; may be repeated", {}, true};
}

std::vector<std::string> ignored_codes(const Arguments& arguments) {
  const Words known{std::begin(finding_codes), std::end(finding_codes)};
  std::vector<std::string> ignored;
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

ReportWriter::ReportWriter(Output& out, std::string_view format, Detail detail)
    : out_(out), format_(format), detail_(detail), colour_(format == "text" && wants_colour()) {}

std::string ReportWriter::coloured(std::string_view style, std::string_view text) const {
  return colour_ ? concat({"\x1b[", style, "m", text, "\x1b[0m"}) : std::string{text};
}

void ReportWriter::write(const FileReport& report) {
  ++verdicts_[static_cast<int>(report.verdict())];
  if (doubt_.empty()) doubt_ = doubt_of(report);
  if (format_ == "text") write_slices(report);
  if (format_ == "json") out_.append(to_json(report));
  if (report.has("incomplete") ||
      std::any_of(report.slices.begin(), report.slices.end(),
                  [](const SliceStatement& slice) { return !slice.unknown.empty(); }))
    ++with_unknowns_;
  for (std::size_t i = 0; i < report.findings().size(); ++i) {
    const Finding& finding = report.findings()[i];
    ++severities_[static_cast<int>(finding.severity)];
    if (finding.code == "incomplete" && detail_ == Detail::faults) continue;
    if (format_ == "github") write_github(report.file, finding);
    if (format_ != "text") continue;
    fixable_ += report.edits[i].empty() ? 0 : 1;
    write_text(report.file, finding, report.excerpts[i], !report.edits[i].empty());
    for (const Related& place : report.related[i]) {
      if (!place.is_same_value && place.file == report.file && detail_ != Detail::all) continue;
      out_.write({"    ", printable(place.file), ":", place.where.line, ":", place.where.column, ": ",
                  place.message, "\n"});
    }
  }
}

void ReportWriter::write_slices(const FileReport& report) {
  for (const SliceStatement& slice : report.slices) {
    if (detail_ == Detail::faults || (detail_ == Detail::unknowns && slice.unknown.empty())) continue;
    out_.write(
        {printable(report.file), ":", slice.line, ": ", slice.name.empty() ? "a slice" : slice.name.view()});
    if (!slice.topology.empty()) out_.write({" (", slice.topology, ")"});
    if (!slice.compared.empty()) out_.write({"; compared: ", detail::listed(slice.compared)});
    if (!slice.unknown.empty()) out_.write({"; not known: ", detail::listed(slice.unknown)});
    out_.append("\n");
  }
}

void ReportWriter::leave_out(std::string_view path, LeftOut why) {
  constexpr std::string_view reasons[] = {
      // In the order of LeftOut.
      "left out", "only mentions a TPU",
      "left out, because it is not text; if it is UTF-16, save it as UTF-8"};
  ++(why == LeftOut::only_mentions_tpus ? mentions_ : excluded_);
  if (format_ == "text" && detail_ == Detail::all)
    out_.write({printable(path), ": ", reasons[static_cast<int>(why)], "\n"});
}

std::string ReportWriter::doubt() const {
  return verdicts_[0] + verdicts_[1] + verdicts_[2] == 0 ? "nothing was checked" : doubt_;
}

void ReportWriter::write_text(std::string_view name, const Finding& finding, const Excerpt& excerpt,
                              bool is_fixable) {
  constexpr std::string_view styles[] = {"1;31", "1;33", "1;36"};  // In the order of Severity.
  const std::string_view style = styles[static_cast<int>(finding.severity)];
  std::string place = printable(name);
  if (finding.where.line > 0) place += concat({":", finding.where.line, ":", finding.where.column});
  out_.write({coloured("1", place + ":"), " ",
              coloured(style, concat({name_of(finding.severity), "[", finding.code, "]"})), ": ",
              printable(finding.message()), "\n"});
  if (!excerpt.text.empty()) {
    out_.write({"    ", printable(excerpt.text), "\n    ", std::string(excerpt.caret, ' '),
                coloured(style, '^' + std::string(excerpt.width - 1, '~')), "\n"});
  }
  out_.write({"    fix: ", printable(finding.fix), is_fixable ? " (--fix can)\n" : "\n"});
}

void ReportWriter::write_github(std::string_view name, const Finding& finding) {
  out_.write({"::", finding.severity == Severity::note ? "notice" : name_of(finding.severity),
              " file=", github_escaped(name, "%:,")});
  if (finding.where.line > 0) out_.write({",line=", finding.where.line, ",col=", finding.where.column});
  out_.write({",title=", finding.code,
              "::", github_escaped(concat({finding.message(), "\nfix: ", finding.fix}), "%"), "\n"});
}

void ReportWriter::write_summary(int unreadable) {
  const int files = verdicts_[0] + verdicts_[1] + verdicts_[2];
  if (format_ != "text" || (files == 0 && unreadable > 0)) return;
  out_.write({files, " checked: ", verdicts_[static_cast<int>(Verdict::consistent)], " consistent, ",
              verdicts_[static_cast<int>(Verdict::inconsistent)], " inconsistent, ",
              verdicts_[static_cast<int>(Verdict::unknown)], " unknown; ",
              detail::Counted{severities_[static_cast<int>(Severity::error)], "error"}, ", ",
              detail::Counted{severities_[static_cast<int>(Severity::warning)], "warning"},
              unreadable > 0 ? concat({"; ", unreadable, " unreadable"}) : "", "\n"});
  if (fixable_ > 0)
    out_.write({detail::Counted{fixable_, "finding"}, " can be fixed with --fix; --diff shows the edits\n"});
  std::vector<std::string> rest;
  if (with_unknowns_ > 0)
    rest.push_back(concat({detail::Counted{with_unknowns_, "file"}, " with something that is not known"}));
  if (mentions_ > 0)
    rest.push_back(concat({detail::Counted{mentions_, "file"}, " with only a mention of a TPU"}));
  if (excluded_ > 0) rest.push_back(concat({detail::Counted{excluded_, "path"}, " left out"}));
  if (!rest.empty())
    out_.write({detail::listed(rest), detail_ == Detail::all ? "\n" : "; --verbose says which\n"});
}

}  // namespace tputopo::cli
