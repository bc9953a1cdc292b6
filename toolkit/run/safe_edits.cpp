#include <algorithm>
#include <deque>
#include <map>

#include <set>
#include "check/mentions.hpp"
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

/// Slices that something other than a statement's own values speaks for.
struct Witnesses {
  std::set<Slice> slices = {};
  std::set<std::string_view> shapes = {};  ///< Of any generation.
};

/// What a file's path, names and comments speak of, as in "train-v5e-16" and "pool-4x4".
Witnesses names_in_file(const SourceFile& source) {
  Witnesses named;
  for (const std::string_view text : {std::string_view{source.path}, std::string_view{source.text}}) {
    for (std::string_view rest = text, previous, word; !rest.empty(); previous = word) {
      word = next_word(rest, {});
      if (word.empty() || !is_digit(word[0]) || previous.empty()) continue;
      if (word.data()[-1] == '-' && word.data()[-2] != ':' && looks_like_topology(word))
        named.shapes.insert(word);
      if (!contains("vt", previous[0])) continue;
      if (const Result<Slice> slice = parse(concat({previous, "-", word}))) named.slices.insert(*slice);
    }
  }
  return named;
}

/// The slices of the pools, or of the workloads, in all the files.
Witnesses slices_of(std::vector<Capacity> Facts::*side, const InputFiles& files) {
  Witnesses stated;
  for (const InputFile* file : files) {
    for (const Capacity& one : file->facts.*side) {
      const MaybeSlice known = one.statement == npos ? std::nullopt : file->statements[one.statement].known;
      if (known && known->generation_known) stated.slices.insert(known->slice);
    }
  }
  return stated;
}

/// Another slice of the evidence that the wrong count is right for, unless it has the stated one too.
std::optional<Slice> rival_of(const Diagnostic& one, const Slice& stated, const Witnesses& evidence) {
  std::set<Slice> slices = evidence.slices;
  for (const std::string_view shape : evidence.shapes) {
    if (const Result<Slice> slice = parse(concat({row_of(stated).prefix, "-", shape}))) slices.insert(*slice);
  }
  const int count = read_natural(one.expected[0].stated);
  const auto rival = std::find_if(slices.begin(), slices.end(), [&](const Slice& other) {
    return other.generation() == stated.generation() &&
           (one.finding.code == "chips-per-host" ? other.hosts() == 1 && other.chips() == count
                                                 : other.hosts() == count);
  });
  return rival == slices.end() || slices.count(stated) != 0 ? std::nullopt : std::optional{*rival};
}

/// Why the slice may be the slip, and not the values that a finding is about. Empty if nothing says so.
std::string doubt_of(const Diagnostic& one, const InputFile& file, const Witnesses& named,
                     const Witnesses& other_side) {
  const ResolvedSlice& statement = file.statements[one.about];
  if (statement.doubt != nullptr) return statement.doubt;
  for (const Expected& value : one.expected) {
    if (file.language == Language::yaml && value.where.file != 0)
      return "the value is that of a base, which is used without this patch too";
    if (value.certainty == Certainty::certain && statement.certainty != Certainty::certain)
      return "the slice is only a default, and the caller may give one that this value is right for";
  }
  if (!statement.known) return {};
  const Slice& slice = statement.known->slice;
  if (const std::optional<Slice> rival = rival_of(one, slice, named))
    return concat(
        {"a name in the file or its path speaks of a ", rival->name(), ", which this value is right for"});
  if (const std::optional<Slice> rival = rival_of(one, slice, other_side))
    return concat({"a pool or a workload elsewhere is a ", rival->name(), ", which this value is right for"});
  return {};
}

void refuse_doubtful_edits(InputFile& file, const Witnesses& pools, const Witnesses& workloads) {
  std::map<StatementId, const Finding*> doubts;
  for (const Diagnostic& one : file.diagnostics.list) {
    if (doubts_slice(one)) doubts.emplace(one.about, &one.finding);
  }
  const Witnesses named = names_in_file(file.sources->checked());
  std::set<StatementId> offers;
  for (const Capacity& offer : file.facts.offers) offers.insert(offer.statement);
  for (Diagnostic& one : file.diagnostics.list) {
    if (one.expected.empty() || one.about == npos) continue;
    const auto doubt = doubts.find(one.about);
    one.obstacle = doubt == doubts.end()
                       ? doubt_of(one, file, named, offers.count(one.about) != 0 ? workloads : pools)
                       : concat({"the slice itself may be wrong, or the workload could still not run; see [",
                                 doubt->second->code, "] at line ", doubt->second->where.line});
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
  if (std::none_of(files.begin(), files.end(), [](const InputFile* file) { return expects_edits(*file); }))
    return;
  const Witnesses pools = slices_of(&Facts::offers, files);
  const Witnesses workloads = slices_of(&Facts::demands, files);
  for (InputFile* file : files) {
    if (!expects_edits(*file)) continue;
    refuse_doubtful_edits(*file, pools, workloads);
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
