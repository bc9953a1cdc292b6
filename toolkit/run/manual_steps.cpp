#include "run/manual_steps.hpp"

#include <algorithm>

#include "check/mentions.hpp"
#include "check/rules/rules.hpp"
#include "platform/files.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

/// "us-east5-b" or "us-central1-ai1a".
bool looks_like_zone(std::string_view word) {
  Fields parts{word, '-'};
  const std::string_view area = parts.next();
  const std::string_view region = parts.done() ? "" : parts.next();
  const std::string_view zone = parts.done() ? "" : parts.next();
  return is_one_of_any_case(area, "us,europe,asia,australia,northamerica,southamerica,africa,me") &&
         parts.done() && !region.empty() && is_digit(region.back()) &&
         (zone.size() == 1 || starts_with(zone, "ai"));
}

Words words_of_text(std::string_view text) {
  Words words;
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    for (end = start; end < text.size() && (is_word_char(text[end]) || text[end] == '-');) ++end;
    std::string_view word = text.substr(start, end - start);
    strip_prefix(word, "-");  // Of `${NAME:-word}`.
    if (word.size() > 2 && word.size() < 40) words.push_back(word);
  }
  return words;
}

}  // namespace

std::vector<ResolvedSlice> statements_under(const Move& move, const InputFile& file) {
  Diagnostics unheard{{}};
  const std::optional<Slice> no_slice;
  RuleContext context{unheard, no_slice, {}, {}, nullptr, &move};
  run_each_rule(file.facts, context);
  return std::move(context.statements);
}

void ManualSteps::add(const Sources& sources, Position where, Severity severity, Pieces message) {
  add({sources.file(where.file).path, {where.line, where.column, where.length}, severity, concat(message)});
}

void ManualSteps::add_words(const SourceFile& source, const std::set<std::size_t>& traced, bool is_changed) {
  const Words words = words_of_text(source.text);
  const auto is_hardware = [&](std::string_view word) {
    return word == from_.gke_accelerator() || word == from_.machine_type();
  };
  // A shape or a label alone may be that of any other slice.
  const bool is_about_slice =
      is_changed || (std::any_of(words.begin(), words.end(), is_hardware) &&
                     std::find(words.begin(), words.end(), from_.topology().view()) != words.end());
  std::set<std::string_view> zones;
  for (const std::string_view word : words) {
    const auto offset = static_cast<std::size_t>(word.data() - source.text.data());
    const auto add_here = [&](Severity severity, Pieces message) {
      add({source.path, source.located.locate(offset, word.size()), severity, concat(message)});
    };
    if (is_changed && looks_like_zone(word) && zones.insert(word).second)
      add_here(Severity::note,
               {"the zone ", word, " stays; see that it has ", to_.name(), ", and quota for it"});
    const auto named = looks_like_slice_name(word) ? std::optional{parse(word)} : std::nullopt;
    const bool is_old_name =
        named && *named && (*named)->name() == from_.name() && from_.name() != to_.name();
    const bool is_old_part = is_about_slice && (is_hardware(word) || word == from_.topology()) &&
                             word != to_.topology() && word != to_.gke_accelerator() &&
                             word != to_.machine_type();
    if ((is_old_name || is_old_part) && traced.count(offset) == 0)
      add_here(Severity::note, {word, " stays, because it could not be traced to a statement of the slice"});
  }
}

void ManualSteps::add_leftovers(const InputFiles& files, const EditedFiles& edited_files) {
  struct Searched {
    const SourceFile* source;
    std::set<std::size_t> traced = {};
  };
  std::map<std::string, Searched> by_real_path;
  for (const InputFile* file : files) {
    const Sources& sources = *file->sources;
    std::map<const SourceFile*, Searched*> own;
    for (const auto& source : sources.all())
      own[source.get()] =
          &by_real_path.try_emplace(real_path(source->path), Searched{source.get()}).first->second;
    for (const ResolvedSlice& statement : statements_under({from_, {}}, *file)) {
      for (const Expected& value : statement.expected) {
        if (!statement.known || !statement.known->generation_known || value.where.line == 0) continue;
        own[&sources.file(value.where.file)]->traced.insert(sources.span_of(value.where).begin +
                                                            sources.text_at(value.where).find(value.stated));
      }
    }
  }
  for (const auto& [real, searched] : by_real_path)
    add_words(*searched.source, searched.traced, edited_files.changes(real));
}

void ManualSteps::add_findings(const PathReport& after, const KnownFindings& before,
                               const EditedFiles& edited_files) {
  for (const FileReport& file : after.files) {
    for (const Finding& finding : file.findings()) {
      const bool is_error = finding.severity == Severity::error;
      if (finding.severity == Severity::note ||
          (before.has(file, finding) && !(is_error && edited_files.changes(file.file))))
        continue;
      add({file.file, finding.where, finding.severity,
           concat({finding.message(), "; ", finding.fix, " [", finding.code, "]"})});
    }
  }
}

std::vector<Chore> ManualSteps::take() && {
  std::vector<Chore> all;
  all.reserve(chores_.size());
  for (auto& [key, chore] : chores_) all.push_back(std::move(chore));
  return all;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
