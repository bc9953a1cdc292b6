#include "run/report.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "check/mentions.hpp"
#include "run/excerpt.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

/// The codes that a comment "tputopo: ignore=A,B" drops, for its own line and the next, and for all of a
/// command that starts there.
std::map<int, CodeSet> ignored_by_line(const SourceText& whole, const Places& places) {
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
    if (auto command = places.commands.lower_bound(next_line_end); command != places.commands.begin()) {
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

/// Moves a diagnostic into the checked file's own lines, and relates the other places of its value. False if
/// the value is neither written nor used there, but only in a file that it sources.
bool place_in_checked_file(Diagnostic& diagnostic, const CheckedFile& file) {
  Position& where = diagnostic.finding.where;
  const Position written = where;
  std::vector<RelatedPlace> places;
  const auto uses = file.places.of_value.find(key_of(written));
  for (std::size_t i = 0; uses != file.places.of_value.end() && i < uses->second.size(); ++i) {
    const Position use = file.sources->locate(uses->second[i]);
    const bool moves = use.file == 0 && where.file != 0;
    places.push_back(moves ? RelatedPlace{written, "it is written here", true}
                           : RelatedPlace{use, "it is used here", true});
    if (moves) where = use;
  }
  const bool is_own = where.file == 0;
  if (!is_own) places.push_back({written, "it is written here", true});
  diagnostic.related.insert(diagnostic.related.begin(), places.begin(), places.end());
  // A file is sourced by one that was included before it.
  while (where.file != 0) {
    const auto command = file.places.sourced_at.find(where.file);
    where =
        command == file.places.sourced_at.end() ? Position{1, 1, 0} : file.sources->locate(command->second);
  }
  return is_own;
}

int real_line(int line, const std::vector<int>& real_lines) {
  const auto index = static_cast<std::size_t>(line);
  return index > 0 && index <= real_lines.size() ? real_lines[index - 1] : line;
}

/// A function that is called twice states its slice twice.
std::vector<SliceStatement> distinct_statements(const CheckedFile& file, const std::vector<int>& real_lines) {
  std::vector<SliceStatement> slices;
  Diagnostic at_statement;
  for (const ResolvedSlice& statement : file.statements) {
    if (!statement.is_listed) continue;
    at_statement.finding.where = statement.where;
    if (statement.where.file != 0) place_in_checked_file(at_statement, file);
    slices.emplace_back(statement.summary()).line = real_line(at_statement.finding.where.line, real_lines);
    at_statement.related.clear();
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

/// Those that the report may list, in the order of their lines.
std::vector<Diagnostic*> placed_diagnostics(InputFile& file, const std::vector<std::string>& ignore,
                                            const OwnFindings& reported) {
  std::set<std::pair<PlaceKey, std::string_view>> errors;
  for (const Diagnostic& one : file.diagnostics.list) {
    if (one.finding.severity == Severity::error) errors.emplace(key_of(one.finding.where), one.finding.code);
  }
  std::vector<Diagnostic*> placed;
  for (Diagnostic& one : file.diagnostics.list) {
    const std::string_view code = one.finding.code;
    const Position written = one.finding.where;
    // A variable is a doubt where it is set, and that gives way to the error where it is used.
    if (std::count(ignore.begin(), ignore.end(), code) != 0 ||
        (one.finding.severity == Severity::warning && errors.count({key_of(written), code}) != 0))
      continue;
    if (place_in_checked_file(one, file) ||
        reported.count({file.sources->file(written.file).path, written.line, written.column, code}) == 0)
      placed.push_back(&one);
  }
  const auto place = [&](const Diagnostic* one) {
    return std::pair{real_line(one->finding.where.line, file.real_lines), one->finding.where.column};
  };
  std::stable_sort(placed.begin(), placed.end(),
                   [&](const Diagnostic* a, const Diagnostic* b) { return place(a) < place(b); });
  return placed;
}

/// A comment drops it at its own place, and wherever its value is written or used in the checked file.
bool is_ignored(const Diagnostic& diagnostic, std::map<int, CodeSet>& ignored) {
  const auto drops = [&](Position where) {
    return where.file == 0 && ignored[where.line].has(diagnostic.finding.code);
  };
  return drops(diagnostic.finding.where) ||
         std::any_of(diagnostic.related.begin(), diagnostic.related.end(),
                     [&](const RelatedPlace& place) { return place.is_same_value && drops(place.where); });
}

}  // namespace

void require_codes(const std::vector<std::string>& codes) {
  for (const std::string& code : codes) {
    if (!CodeSet{}.add(code))
      fail(ErrorCode::invalid_option,
           {"there is no finding code ", Quoted{code}, "; a finding shows its code in brackets"});
  }
}

bool explain_result(InputFile& file, const CheckOptions& options) {
  const auto any_statement = [&](const auto& test) {
    return std::any_of(file.statements.begin(), file.statements.end(), test);
  };
  const bool has_result = !file.diagnostics.list.empty() ||
                          any_statement([](const ResolvedSlice& one) { return one.compared != 0; });
  const std::string_view text = file.sources ? std::string_view{file.sources->checked().text} : "";
  const std::string_view mention = has_result ? "" : first_tpu_statement(text);
  Findings& findings = file.diagnostics.findings;
  if (file.error && file.is_found) {
    if (!has_result && mention.empty() && !text.empty()) return false;
    if (file.is_broken_manifest) {
      findings.error(Code::unreadable, {1, 1, 0}, {"this manifest asks for TPUs"}, {file.error->message()},
                     {"repair it, because kubectl refuses it too"});
    } else {
      findings.add(Severity::note, Code::unreadable, {1, 1, 0}, {"this file may be about TPUs"},
                   {file.error->message()}, {"repair it, or leave it out with --exclude"});
    }
    file.error.reset();
    return true;
  }
  if (has_result || file.error || mention.empty()) return has_result || !file.is_found;
  if (file.is_found && !any_statement([](const ResolvedSlice& one) { return one.is_listed; })) {
    if (options.on_left_out) options.on_left_out(file.path, LeftOut::only_mentions_tpus);
    return false;
  }
  const char* why =
      "it stands in no command, manifest or environment that the check knows, or beside values that are "
      "unknown";
  if (file.language == Language::source) why = "the check does not read source code";
  if (file.language == Language::markdown)
    why = "no fenced block has a command or a manifest whose values are all there";
  findings.incomplete(file.sources->whole().locate(mention), {"this file mentions ", mention}, {why},
                      {"check the script or manifest that is finally run"});
  return true;
}

FileReport report_of(InputFile& file, const std::vector<std::string>& ignore, const OwnFindings& reported,
                     std::vector<Chore>* unmade_edits) {
  const std::vector<int>& real_lines = file.real_lines;
  const std::vector<Diagnostic*> placed = placed_diagnostics(file, ignore, reported);
  const SourceText no_text{std::string_view{}};
  const SourceText& whole = file.sources ? file.sources->checked().located : no_text;
  std::map<int, CodeSet> ignored =
      placed.empty() ? std::map<int, CodeSet>{} : ignored_by_line(whole, file.places);
  std::set<std::tuple<PlaceKey, std::string_view, std::string_view>> seen;
  Findings kept;
  FileReport report;
  for (Diagnostic* one : placed) {
    Finding& finding = one->finding;
    // An anchor that several pods share shows its fault once.
    if (is_ignored(*one, ignored) ||
        !seen.emplace(key_of(finding.where), finding.code, finding.expected).second)
      continue;
    report.excerpts.push_back(excerpt_at(whole, finding.where));
    report.edits.push_back(std::move(one->edits));
    if (unmade_edits != nullptr && !one->obstacle.empty())
      unmade_edits->push_back(
          {file.path, finding.where, Severity::note, "no edit is made, because " + one->obstacle});
    std::vector<Related>& related = report.related.emplace_back();
    for (const auto& [where, message, is_same_value] : one->related) {
      related.push_back({where.file == 0 ? file.path : file.sources->file(where.file).path,
                         {real_line(where.line, real_lines), where.column, where.length},
                         message,
                         is_same_value});
    }
    if (!one->worker.empty()) finding.found = {one->worker, ": ", Text<191>{finding.found}};
    finding.where.line = real_line(finding.where.line, real_lines);
    kept.add(finding);
  }
  for (const ResolvedSlice& statement : file.statements) {
    if (statement.compared != 0) kept.judged();
  }
  static_cast<Report&>(report) = kept.take();
  report.excerpts.resize(report.findings().size());
  report.related.resize(report.findings().size());
  report.edits.resize(report.findings().size());
  report.file = file.path;
  report.error = file.error;
  report.slices = distinct_statements(file, real_lines);
  return report;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
