#include <algorithm>
#include <deque>
#include <map>

#include "run/planning.hpp"
#include "run/safe_edits.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

/// Such a finding may have the same cause as a wrong count: a slice that is not the one that was meant.
bool doubts_slice(const Diagnostic& one) {
  return one.finding.severity != Severity::note && one.expected.empty() &&
         is_one_of(one.finding.code,
                   "multi-host-pod,host-count,hosts-in-replicas,parallelism,world-size,topology-mismatch,"
                   "group-shapes");
}

/// The slices that a file's path, names and comments speak of, as in "train-v5e-16".
std::set<Slice> slices_named_in(const SourceFile& source) {
  std::set<Slice> named;
  for (std::string_view rest : {std::string_view{source.path}, std::string_view{source.text}}) {
    for (std::string_view previous, word; !rest.empty(); previous = word) {
      word = next_word(rest, {});
      if (word.empty() || !is_digit(word[0]) || previous.size() < 2 || !contains("vt", previous[0])) continue;
      if (const Result<Slice> slice = parse(concat({previous, "-", word}))) named.insert(*slice);
    }
  }
  return named;
}

/// Why the slice may be the slip, and not the values that a finding is about. Empty if nothing says so.
std::string doubt_of(const Diagnostic& one, const InputFile& file, const std::set<Slice>& named) {
  const ResolvedSlice& statement = file.statements[one.about];
  if (statement.doubt != nullptr) return statement.doubt;
  for (const Expected& value : one.expected) {
    if (file.language == Language::yaml && value.where.file != 0)
      return "the value is that of a base, which is used without this patch too";
    if (value.certainty == Certainty::certain && statement.certainty != Certainty::certain)
      return "the slice is only a default, and the caller may give one that this value is right for";
  }
  if (!statement.known || named.count(statement.known->slice) != 0) return {};
  for (const Slice& other : named) {
    const int right = one.finding.code == "chips-per-host" ? other.chips_per_host() : other.hosts();
    if (other.generation() == statement.known->slice.generation() &&
        read_natural(one.expected[0].stated) == right &&
        (one.finding.code != "chips-per-host" || other.hosts() == 1))
      return concat({"the file also speaks of a ", other.name(), ", which this value is right for"});
  }
  return {};
}

void refuse_doubtful_edits(InputFile& file) {
  std::map<StatementId, const Finding*> doubts;
  for (const Diagnostic& one : file.diagnostics.list) {
    if (doubts_slice(one)) doubts.emplace(one.about, &one.finding);
  }
  const std::set<Slice> named = slices_named_in(file.sources->checked());
  for (Diagnostic& one : file.diagnostics.list) {
    if (one.expected.empty() || one.about == npos) continue;
    const auto doubt = doubts.find(one.about);
    one.obstacle = doubt == doubts.end()
                       ? doubt_of(one, file, named)
                       : concat({"the workload could still not run, because of [", doubt->second->code,
                                 "] at line ", doubt->second->where.line});
  }
}

void take_edits(const Proposals& group, Diagnostic& one) {
  for (const Proposal& proposal : group) {
    const auto is_same = [&](const Edit& edit) {
      return edit.begin == proposal.edit->begin && edit.file == proposal.edit->file;
    };
    if (proposal.edit && std::none_of(one.edits.begin(), one.edits.end(), is_same))
      one.edits.push_back(*proposal.edit);
    if (one.obstacle.empty()) one.obstacle = proposal.obstacle;
  }
  std::sort(one.edits.begin(), one.edits.end(),
            [](const Edit& a, const Edit& b) { return a.begin < b.begin; });
}

}  // namespace

bool expects_edits(const InputFile& file) {
  const std::deque<Diagnostic>& list = file.diagnostics.list;
  return file.real_lines.empty() &&
         std::any_of(list.begin(), list.end(), [](const Diagnostic& one) { return !one.expected.empty(); });
}

void offer_edits(const InputFiles& files, Roots& roots) {
  std::vector<Proposals> groups;
  std::vector<Diagnostic*> mended;
  std::deque<Expected> slices;
  for (InputFile* file : files) {
    if (!expects_edits(*file)) continue;
    refuse_doubtful_edits(*file);
    for (Diagnostic& one : file->diagnostics.list) {
      if (one.expected.empty() || !one.obstacle.empty()) continue;
      mended.push_back(&one);
      Proposals& group = groups.emplace_back();
      for (const Expected& value : one.expected) group.push_back({file->sources.get(), &value, value.text});
      if (one.about == npos) continue;
      // It does not change, but another file may override it.
      slices.push_back({{}, file->statements[one.about].where, 0, {}, {}, {}, {}, Expected::Role::defines});
      group.push_back({file->sources.get(), &slices.back(), {}});
    }
  }
  if (groups.empty()) return;
  plan_edits(groups, files, roots);
  for (std::size_t i = 0; i < groups.size(); ++i) take_edits(groups[i], *mended[i]);
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
