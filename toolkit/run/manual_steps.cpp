#include "run/manual_steps.hpp"

#include <algorithm>

#include "check/mentions.hpp"
#include "check/nearest_sizes.hpp"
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

void ManualSteps::add(const CheckedFile& file, Position where, Severity severity, Pieces message) {
  add({file.sources->file(where.file).path,
       {where.line, where.column, where.length},
       severity,
       concat(message)});
}

void ManualSteps::add_sizes(const SliceSlots& statement, const std::vector<StatedNumber>& sizes,
                            bool takes_rest) {
  std::vector<int> values(sizes.size());
  std::transform(sizes.begin(), sizes.end(), values.begin(), [](const StatedNumber& size) { return *size; });
  const auto spelt = [&](const std::vector<int>& some) {
    std::vector<std::string> settings(some.size());
    for (std::size_t i = 0; i < some.size(); ++i) settings[i] = concat({sizes[i].name, "=", some[i]});
    return listed(settings, " ");
  };
  if (sizes.empty()) return;
  const std::vector<std::vector<int>> nearest = nearest_sizes(values, to_.devices(), takes_rest);
  std::vector<std::string> choices(nearest.size());
  std::transform(nearest.begin(), nearest.end(), choices.begin(), spelt);
  const bool still_fits = !nearest.empty() && nearest[0] == values;
  add(*statement.file, sizes[0].where, still_fits ? Severity::note : Severity::warning,
      {"the parallelism ", spelt(values), " was chosen for ",
       Counted{statement.known->slice.devices(), "device"}, ", and ", to_.name(), " has ", to_.devices(),
       still_fits        ? "; it still fits"
       : nearest.empty() ? "; choose sizes that multiply to that"
                         : "; the nearest sizes that fit are " + listed(choices, ", or ")});
}

void ManualSteps::add_choices(const SliceSlots& statement) {
  const CheckedFile& file = *statement.file;
  const Slice& old = statement.known->slice;
  const Position where = statement.slots[0].where;
  if (to_.hosts() > 1 && !statement.has(Role::topology) && !statement.has(Role::name)) {
    add(file, where, Severity::warning,
        {"this orders single hosts, and a ", to_.name(), " has ", to_.hosts(), "; add the topology ",
         to_.topology()});
  }
  if (statement.is_on_gke && old.needs_workload_policy() != to_.needs_workload_policy()) {
    add(file, where, Severity::warning,
        {to_.name(), to_.needs_workload_policy()
                         ? concat({" needs a workload policy; create one with the topology ", to_.topology(),
                                   ", and name it as the placement policy"})
                         : " needs no workload policy; give its pool the topology in place of one"});
  }
  if (old.devices() == to_.devices()) return;
  for (const MaxTextRun& run : file.facts.maxtext_runs) {
    if ((run.compiled_for == npos ? run.on.statement : run.compiled_for) != statement.id) continue;
    std::vector<StatedNumber> sizes;
    bool takes_rest = false;
    bool has_fsdp = false;  // It takes the rest by default.
    for (const StatedText& setting : run.settings) {
      if (!starts_with(setting.name, "ici_")) continue;
      has_fsdp = has_fsdp || setting.name == "ici_fsdp_parallelism";
      takes_rest = takes_rest || setting.value == "-1";
      if (count_of(setting).value.value_or(1) > 1) sizes.push_back(count_of(setting));
    }
    add_sizes(statement, sizes, takes_rest || !has_fsdp);
  }
  for (const VllmRun& run : file.facts.vllm_runs) {
    std::vector<StatedNumber> sizes;
    for (const StatedNumber& size : {run.tensor, run.data, run.pipeline}) {
      if (run.on.statement == statement.id && size.value.value_or(0) > 0) sizes.push_back(size);
    }
    add_sizes(statement, sizes, false);
  }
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

void ManualSteps::add_leftovers(const InputFiles& files, const EditedFiles& draft) {
  struct Searched {
    const SourceFile* source;
    std::set<std::size_t> traced = {};
  };
  std::map<std::string, Searched> by_real_path;
  for (const CheckedFile* file : files) {
    const Sources& sources = *file->sources;
    std::map<const SourceFile*, Searched*> own;
    for (const auto& source : sources.all())
      own[source.get()] =
          &by_real_path.try_emplace(real_path(source->path), Searched{source.get()}).first->second;
    for (const SliceSlots& statement : slots_of(*file)) {
      for (const Slot& slot : statement.slots) {
        if (!statement.known || !statement.known->generation_known || slot.where.line == 0) continue;
        own[&sources.file(slot.where.file)]->traced.insert(sources.span_of(slot.where).begin +
                                                           sources.text_at(slot.where).find(slot.text));
      }
    }
  }
  for (const auto& [real, searched] : by_real_path)
    add_words(*searched.source, searched.traced, draft.changes(real));
}

void ManualSteps::add_findings(const PathReport& after, const KnownFindings& before,
                               const EditedFiles& draft) {
  for (const FileReport& file : after.files) {
    for (const Finding& finding : file.findings()) {
      const bool is_error = finding.severity == Severity::error;
      if (finding.severity == Severity::note ||
          (before.has(file, finding) && !(is_error && draft.changes(file.file))))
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
