#include "check/finish.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "check/excerpt.hpp"

namespace tputopo::detail {
namespace {

auto identity_of(const Finding& finding) {
  return std::tuple{finding.where.line, finding.where.column, finding.code, finding.found.view()};
}

Findings blank_like(const Findings& findings) {
  Findings blank{findings.how_to_supply()};
  if (findings.judged_since({0, 0})) blank.judged();
  return blank;
}

/// The codes that a comment "tputopo: ignore=A,B" drops, for its own line and the next, and for all of a
/// command that starts there.
std::map<int, CodeSet> ignored_by_line(const Passage& whole, const Uses& uses) {
  constexpr int longest_command = 1000;
  constexpr std::string_view mark = "tputopo:";
  std::map<int, CodeSet> ignored;
  for (std::size_t at = whole.text().find(mark); at != npos; at = whole.text().find(mark, at + 1)) {
    std::string_view rest = whole.text().substr(at + mark.size(), 1024);
    rest = trim(rest.substr(0, rest.find('\n')));
    if (!strip_prefix(rest, "ignore=")) continue;
    const int line = whole.locate(at, 0).line;
    int last = line + 1;
    const std::size_t next_line_end = whole.offset_of({line + 2, 1, 0});
    // Only the last of them can go on over further lines.
    if (auto command = uses.commands.lower_bound(next_line_end); command != uses.commands.begin()) {
      --command;
      if (whole.locate(command->first, 0).line >= line)
        last = std::clamp(whole.locate(command->second, 0).line, last, last + longest_command);
    }
    CodeSet named;
    for (Fields codes{rest, ','}; !codes.done();) {
      std::string_view code = trim(codes.next());
      code = code.substr(0, code.find_first_not_of("abcdefghijklmnopqrstuvwxyz-"));
      strip_suffix(code, "--");  // Of "-->".
      named.add(code);
    }
    for (int covered = line; covered <= last; ++covered) ignored[covered].add(named);
  }
  return ignored;
}

std::vector<Related> uses_of(const Finding& finding, const Passage& whole, const Uses& uses) {
  std::vector<Related> related;
  if (uses.of_value.empty() && uses.elsewhere.empty()) return related;
  const std::size_t offset = whole.offset_of(finding.where);
  if (const auto definition = uses.elsewhere.find(offset); definition != uses.elsewhere.end())
    related.push_back(definition->second);
  const auto found = uses.of_value.find(offset);
  if (found == uses.of_value.end()) return related;
  for (const Span use : found->second) related.push_back({{}, whole.locate(use), "it is used here"});
  return related;
}

}  // namespace

void soften_errors_of_defaults(Findings& findings, const Report& certain) {
  std::set<std::tuple<int, int, std::string_view>> errors;
  for (const Finding& finding : certain.findings()) {
    if (finding.severity == Severity::error)
      errors.emplace(finding.where.line, finding.where.column, finding.code);
  }
  Findings softened = blank_like(findings);
  for (Finding finding : findings.report().findings()) {
    if (finding.severity == Severity::error &&
        errors.count({finding.where.line, finding.where.column, finding.code}) == 0) {
      finding.severity = Severity::warning;
      finding.found = {"by default ", Text<191>{finding.found}};
    }
    softened.add(finding);
  }
  findings = std::move(softened);
}

std::vector<SliceStatement> distinct_in_order(std::vector<SliceStatement> slices) {
  const auto key = [](const SliceStatement& one) {
    return std::tuple{one.line, one.name.view(), one.topology.view(), one.compared, one.unknown};
  };
  std::sort(slices.begin(), slices.end(), [&](const auto& a, const auto& b) { return key(a) < key(b); });
  slices.erase(std::unique(slices.begin(), slices.end(),
                           [&](const auto& a, const auto& b) { return key(a) == key(b); }),
               slices.end());
  return slices;
}

FileReport finish_report(const Findings& findings, std::string_view text, const Uses& uses,
                         const std::vector<std::string>& ignore) {
  const Report rest = findings.report().without(ignore);
  std::vector<const Finding*> sorted;
  for (const Finding& finding : rest.findings()) sorted.push_back(&finding);
  std::stable_sort(sorted.begin(), sorted.end(), [](const Finding* a, const Finding* b) {
    return std::pair{a->where.line, a->where.column} < std::pair{b->where.line, b->where.column};
  });
  const Passage whole{text};
  std::map<int, CodeSet> ignored = sorted.empty() ? std::map<int, CodeSet>{} : ignored_by_line(whole, uses);
  std::set<decltype(identity_of(Finding{}))> seen;
  Findings kept = blank_like(findings);
  FileReport report;
  bool lists_an_error = false;
  for (const Finding* finding : sorted) {
    lists_an_error = lists_an_error || finding->severity == Severity::error;
    std::vector<Related> related = uses_of(*finding, whole, uses);
    CodeSet dropped = ignored[finding->where.line];
    for (const Related& use : related) {
      if (use.file.empty()) dropped.add(ignored[use.where.line]);
    }
    // An anchor that several pods share shows its fault once.
    if (dropped.has(finding->code) || !seen.insert(identity_of(*finding)).second) continue;
    report.related.push_back(std::move(related));
    kept.add(*finding);
    report.excerpts.push_back(excerpt_at(whole, finding->where));
  }
  // Past the limit on findings, an error still counts though it is not listed.
  static_cast<Report&>(report) = !rest.ok() && !lists_an_error ? rest : kept.take();
  report.excerpts.resize(report.findings().size());
  report.related.resize(report.findings().size());
  return report;
}

}  // namespace tputopo::detail
