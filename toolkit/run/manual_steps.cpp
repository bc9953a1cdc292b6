#include "run/manual_steps.hpp"

#include <algorithm>

#include "check/mentions.hpp"
#include "check/rules/rules.hpp"
#include "run/write_rights.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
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

void ManualSteps::add_binary(std::string_view path) {
  const std::optional<Language> named = language_named(path.substr(path.find_last_of("./") + 1));
  if (named && named != Language::log && named != Language::source)
    add({std::string{path},
         {1, 1, 0},
         Severity::warning,
         "this is not text, so it was not read; if it is UTF-16, save it as UTF-8"});
}

void ManualSteps::add_leftovers(const InputFiles& files, const EditedFiles& edited_files) {
  std::map<std::string, SearchedFile> by_identity;
  bool is_last = !edited_files.overlay().empty();
  for (const InputFile* file : files) {
    const Sources& sources = *file->sources;
    const std::string& text = sources.checked().text;
    if (file->error && !is_record(*file) && (text.empty() || !first_tpu_statement(text).empty()))
      add({file->path,
           {1, 1, 0},
           Severity::warning,
           concat({"this file was not read to its end: ", file->error->message()})});
    const bool is_changed = std::any_of(sources.all().begin(), sources.all().end(), [&](const auto& source) {
      return edited_files.changes(source->path);
    });
    std::vector<SearchedFile*> own;
    for (const auto& source : sources.all()) {
      own.push_back(
          &by_identity.try_emplace(identity_of(source->path), SearchedFile{source.get()}).first->second);
      own.back()->is_changed |= is_changed;
    }
    own[0]->is_record = is_record(*file);
    own[0]->is_guide = file->language == Language::markdown;
    own[0]->is_code = file->language == Language::source;
    if (is_record(*file)) continue;
    for (const ResolvedSlice& statement : statements_under({from_, {}}, *file)) {
      if (statement.known && statement.known->slice.generation() == from_.generation() &&
          from_.generation() != to_.generation())
        is_last = false;
      if (statement.known && statement.known->slice.chip_bounds() == from_.chip_bounds() &&
          from_.chip_bounds() != to_.chip_bounds())
        is_last = false;
      for (const Expected& value : statement.expected) {
        if (!statement.known || !statement.known->generation_known || value.where.line == 0) continue;
        SearchedFile& searched = *own[static_cast<std::size_t>(value.where.file)];
        searched.traced.insert(sources.span_of(value.where).begin +
                               sources.text_at(value.where).find(value.stated));
        searched.is_loose |= statement.is_loose;
      }
    }
  }
  for (const auto& [identity, searched] : by_identity) {
    for (ManualStep& step : leftovers_in(searched, from_, to_, is_last))
      add({searched.source->path, step.where, step.severity, std::move(step.message)});
  }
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
