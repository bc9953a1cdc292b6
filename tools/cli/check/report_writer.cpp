#include "check/report_writer.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "check/excerpt.hpp"
#include "io/failure.hpp"

namespace tputopo::cli {
namespace {

bool wants_colour() {
  const char* no_colour = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  return ::isatty(STDOUT_FILENO) != 0 && (no_colour == nullptr || *no_colour == '\0') &&
         (terminal == nullptr || std::string_view{terminal} != "dumb");
}

std::string github_escaped(std::string_view text, std::string_view special) {
  std::string escaped;
  for (const char c : text) {
    if (!detail::is_control(c) && !detail::contains(special, c)) {
      escaped += c;
      continue;
    }
    constexpr std::string_view hex = "0123456789ABCDEF";
    const auto byte = static_cast<unsigned char>(c);
    escaped += {'%', hex[byte / 16U], hex[byte % 16U]};
  }
  return escaped;
}

std::string finding_json(const Finding& finding) {
  JsonObject object;
  object.text("severity", name_of(finding.severity)).text("code", finding.code);
  object.number("line", finding.where.line).number("column", finding.where.column);
  return object.text("message", finding.message()).text("fix", finding.fix).str();
}

}  // namespace

ReportWriter::ReportWriter(Output& out, std::string_view format)
    : out_(out), format_(format), colour_(format == "text" && wants_colour()) {}

std::string ReportWriter::coloured(std::string_view style, std::string_view text) const {
  return colour_ ? concat({"\x1b[", style, "m", text, "\x1b[0m"}) : std::string{text};
}

void ReportWriter::write(std::string_view name, std::string_view text, const Report& report) {
  ++verdicts_[static_cast<int>(report.verdict())];
  std::vector<const Finding*> findings;
  for (const Finding& finding : report.findings()) findings.push_back(&finding);
  std::stable_sort(findings.begin(), findings.end(), [](const Finding* a, const Finding* b) {
    return std::pair{a->where.line, a->where.column} < std::pair{b->where.line, b->where.column};
  });
  // An anchor that several pods share shows its fault once.
  const auto repeats = [](const Finding* a, const Finding* b) {
    return a->where.line == b->where.line && a->where.column == b->where.column && a->code == b->code &&
           a->found == b->found;
  };
  findings.erase(std::unique(findings.begin(), findings.end(), repeats), findings.end());

  if (format_ == "json") {
    out_.write(
        {"{\"file\":", json_string(name), ",\"verdict\":\"", name_of(report.verdict()), "\",\"findings\":["});
  }
  SourceCursor source{text};
  for (const Finding* finding : findings) {
    ++severities_[static_cast<int>(finding->severity)];
    if (format_ == "json") out_.write({finding == findings.front() ? "" : ",", finding_json(*finding)});
    if (format_ == "github") write_github(name, *finding);
    if (format_ == "text") write_text(name, *finding, source.excerpt_at(finding->where));
  }
  if (format_ == "json") out_.append("]}\n");
}

void ReportWriter::write_text(std::string_view name, const Finding& finding, const Excerpt& excerpt) {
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
  out_.write({"    fix: ", printable(finding.fix), "\n"});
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
  if (format_ != "text" || files == 0) return;
  out_.write({files, " checked: ", verdicts_[static_cast<int>(Verdict::consistent)], " consistent, ",
              verdicts_[static_cast<int>(Verdict::inconsistent)], " inconsistent, ",
              verdicts_[static_cast<int>(Verdict::unknown)], " unknown; ",
              detail::Counted{severities_[static_cast<int>(Severity::error)], "error"}, ", ",
              detail::Counted{severities_[static_cast<int>(Severity::warning)], "warning"},
              unreadable > 0 ? concat({"; ", unreadable, " unreadable"}) : "", "\n"});
}

}  // namespace tputopo::cli
