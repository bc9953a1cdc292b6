// What happens to a file's findings after the rules have run.

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "check/checked_file.hpp"
#include "check/excerpt.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

auto identity_of(const Finding& finding) {
  return std::tuple{finding.where.line, finding.where.column, finding.code, finding.expected.view()};
}

/// The codes that a comment "tputopo: ignore=A,B" drops, for its own line and the next, and for all of a
/// command that starts there.
std::map<int, CodeSet> ignored_by_line(const SourceText& whole, const Uses& uses) {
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

/// A finding in the checked file's own lines, with the other places that bear on it.
struct PlacedFinding {
  Finding finding;
  std::vector<Related> related = {};
  bool is_in_sourced_file = false;
  std::vector<Edit> edits = {};
  std::vector<int> ignorable_at = {};  ///< The lines on which a comment drops it.
};

PlacedFinding place_finding(const Finding& finding, const CheckedFile& file,
                            const std::map<PlaceKey, Position>& held_to) {
  const Sources& sources = *file.sources;
  const auto is_own = [&](Position where) { return where.file == 0; };
  PlacedFinding placed{finding};
  const auto relate = [&](Position where, const char* message) {
    placed.related.push_back(
        {sources.file(where.file).path, {where.line, where.column, where.length}, message});
  };
  const auto uses = file.uses.of_value.find(key_of(finding.where));
  for (std::size_t i = 0; uses != file.uses.of_value.end() && i < uses->second.size(); ++i) {
    const Position use = sources.whole().locate(uses->second[i]);
    if (is_own(use)) placed.ignorable_at.push_back(use.line);
    if (is_own(use) && !is_own(placed.finding.where)) {
      placed.finding.where = use;
      relate(finding.where, "it is written here");
    } else {
      relate(use, "it is used here");
    }
  }
  placed.is_in_sourced_file = !is_own(placed.finding.where);
  if (placed.is_in_sourced_file) relate(finding.where, "it is written here");
  // A file is sourced by one that was included before it.
  while (!is_own(placed.finding.where)) {
    const auto command = file.uses.sourced_at.find(placed.finding.where.file);
    placed.finding.where =
        command == file.uses.sourced_at.end() ? Position{1, 1, 0} : sources.whole().locate(command->second);
  }
  const auto slice = held_to.find(key_of(finding.where));
  if (slice != held_to.end()) {
    relate(slice->second,
           finding.code == "no-matching-pool" ? "that is created here" : "the slice is stated here");
    placed.related.back().is_same_value = false;
  }
  placed.ignorable_at.push_back(placed.finding.where.line);
  return placed;
}

/// The line of the checked file on which a value is written, or else first used.
int own_line(Position where, const CheckedFile& file) {
  return place_finding({{}, {}, where, {}, {}, {}}, file, {}).finding.where.line;
}

int real_line(int line, const CheckedFile& file) {
  const auto index = static_cast<std::size_t>(line);
  return index > 0 && index <= file.real_lines.size() ? file.real_lines[index - 1] : line;
}

/// A function that is called twice states its slice twice.
std::vector<SliceStatement> distinct_statements(const CheckedFile& file) {
  std::vector<SliceStatement> slices;
  for (const ResolvedSlice& statement : file.statements) {
    if (statement.is_listed)
      slices.emplace_back(statement.summary()).line = real_line(own_line(statement.where, file), file);
  }
  const auto key = [](const SliceStatement& one) {
    return std::tie(one.line, one.name, one.topology, one.compared, one.unknown);
  };
  std::sort(slices.begin(), slices.end(), [&](const auto& a, const auto& b) { return key(a) < key(b); });
  slices.erase(std::unique(slices.begin(), slices.end(),
                           [&](const auto& a, const auto& b) { return key(a) == key(b); }),
               slices.end());
  return slices;
}

}  // namespace

FileReport finish_report(const CheckedFile& file, const std::vector<std::string>& ignore,
                         const OwnFindings& reported) {
  const Report rest = file.findings.report().without(ignore);
  Findings kept;
  std::map<PlaceKey, Position> held_to;
  for (const ResolvedSlice& statement : file.statements) {
    if (statement.compared != 0) kept.judged();
    for (std::size_t i = 0; !rest.findings().empty() && i < statement.compared_values.size(); ++i)
      held_to.try_emplace(key_of(statement.compared_values[i]), statement.where);
  }
  for (const auto& [own, other] : file.contradictions) held_to[key_of(own)] = other;
  std::vector<PlacedFinding> sorted;
  std::set<std::pair<PlaceKey, std::string_view>> errors;
  for (const Finding& finding : rest.findings()) {
    if (finding.severity == Severity::error) errors.emplace(key_of(finding.where), finding.code);
  }
  for (const Finding& finding : rest.findings()) {
    // A variable is a doubt where it is set, and that gives way to the error where it is used.
    if (finding.severity == Severity::warning && errors.count({key_of(finding.where), finding.code}) != 0)
      continue;
    PlacedFinding placed = place_finding(finding, file, held_to);
    if (const auto edits = file.edits.find({key_of(finding.where), finding.code}); edits != file.edits.end())
      placed.edits = edits->second;
    if (!placed.is_in_sourced_file ||
        reported.count({file.sources->file(finding.where.file).path, finding.where.line, finding.where.column,
                        finding.code}) == 0)
      sorted.push_back(std::move(placed));
  }
  std::stable_sort(sorted.begin(), sorted.end(), [](const PlacedFinding& a, const PlacedFinding& b) {
    return std::pair{a.finding.where.line, a.finding.where.column} <
           std::pair{b.finding.where.line, b.finding.where.column};
  });
  const SourceText& whole = file.sources->checked().located;
  std::map<int, CodeSet> ignored =
      sorted.empty() ? std::map<int, CodeSet>{} : ignored_by_line(whole, file.uses);
  std::set<decltype(identity_of(Finding{}))> seen;
  FileReport report;

  for (PlacedFinding& placed : sorted) {
    const Finding& finding = placed.finding;

    const bool is_ignored = std::any_of(placed.ignorable_at.begin(), placed.ignorable_at.end(),
                                        [&](int line) { return ignored[line].has(finding.code); });
    // An anchor that several pods share shows its fault once.
    if (is_ignored || !seen.insert(identity_of(finding)).second) continue;
    report.related.push_back(std::move(placed.related));
    report.edits.push_back(std::move(placed.edits));
    const auto speaker = file.speakers.find(finding.where.line);
    // Who is missing is no fault of the worker at whose line that is said.
    if (speaker != file.speakers.end() && finding.code != "missing-process" &&
        finding.code != "worker-failed")
      placed.finding.found = {speaker->second, ": ", Text<191>{finding.found}};
    report.excerpts.push_back(excerpt_at(whole, finding.where));
    placed.finding.where.line = real_line(finding.where.line, file);
    for (Related& place : report.related.back()) place.where.line = real_line(place.where.line, file);
    kept.add(finding);
  }
  // Past the limit on findings, an error still counts though it is not listed.
  static_cast<Report&>(report) = rest.has_errors() && errors.empty() ? rest : kept.take();
  report.excerpts.resize(report.findings().size());
  report.related.resize(report.findings().size());
  report.edits.resize(report.findings().size());
  report.file = file.path;
  report.error = file.error;
  report.slices = distinct_statements(file);
  return report;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
