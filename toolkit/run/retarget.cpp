// Moving the statements of one slice to another.
#include <algorithm>
#include <deque>

#include "platform/files.hpp"
#include "run/manual_steps.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

std::string reason_of(const Proposal& proposal) {
  if (proposal.obstacle == Obstacle::no_literal) return "no literal gives it";
  if (proposal.obstacle == Obstacle::shared) return "its literal gives another value too";
  return proposal.other_use.empty() ? "other values may depend on it"
                                    : "it is also used at " + proposal.other_use;
}

class Mover {
 public:
  Mover(const Slice& from, const Slice& to, ManualSteps& steps) : from_(from), to_(to), steps_(steps) {}

  std::vector<Edit> edits_of(const InputFiles& files, Roots& roots) && {
    for (const InputFile* file : files) {
      const std::vector<ResolvedSlice> before = statements_under({from_, {}}, *file);
      for (const ResolvedSlice& statement : after_.emplace_back(statements_under({from_, to_}, *file)))
        add(*file, before[statement.id], statement);
    }
    plan_edits(groups_, files, roots);
    std::vector<Edit> edits;
    for (const Proposals& group : groups_) {
      for (const Proposal& proposal : group) {
        if (proposal.edit) edits.push_back(*proposal.edit);
        if (proposal.obstacle == Obstacle::nothing || proposal.obstacle == Obstacle::withdrawn) continue;
        steps_.add(*proposal.sources, proposal.value->where, Severity::warning,
                   {proposal.value->name, " must become ", proposal.text, ", but ", reason_of(proposal),
                    proposal.is_essential ? "; nothing of this statement is moved" : ""});
      }
    }
    return edits;
  }

 private:
  void add(const InputFile& file, const ResolvedSlice& before, const ResolvedSlice& after) {
    Proposals& group = groups_.emplace_back();
    for (const Expected& value : after.expected)
      group.push_back({file.sources.get(), &value, value.stated, value.role != Expected::Role::follows});
    if (after.moved_from && !move(group, before, *file.sources)) return;
    for (const ManualStep& step : after.steps)
      steps_.add(*file.sources, step.where, step.severity, {step.message});
  }

  /// False if nothing of the statement moves.
  bool move(Proposals& group, const ResolvedSlice& before, const Sources& sources) {
    std::map<std::pair<PlaceKey, UseId>, const Expected*> old;
    for (const Expected& value : before.expected) old[{key_of(value.where), value.use}] = &value;
    Proposals moved = group;
    for (Proposal& proposal : moved) {
      const Expected& value = *proposal.value;
      const std::string& path = sources.file(value.where.file).path;
      const Expected* was = old[{key_of(value.where), value.use}];
      // A count that did not follow the old slice means something else.
      const bool is_own_count =
          was != nullptr && read_natural(value.stated) != not_a_number && was->text != value.stated;
      if (is_own_count && was->text == value.text && value.doubt.empty()) continue;
      const bool is_behind_link = value.text != value.stated && is_link(path);
      std::string doubt = value.doubt;
      if (doubt.empty() && is_own_count)
        doubt = concat(
            {"it does not follow ", from_.name(), ", and on ", to_.name(), " it would be ", value.text});
      if (is_behind_link) doubt = concat({path, link_is_left});
      if (value.stated.empty()) {
        steps_.add(sources, value.where, Severity::warning,
                   {value.name, " ",
                    !value.doubt.empty() ? value.doubt
                                         : concat({"could not be traced; see that it suits ", to_.name(),
                                                   " (", to_.topology(), ", ", Counted{to_.hosts(), "host"},
                                                   " of ", Counted{to_.chips_per_host(), "chip"}, ")"})});
      } else if (doubt.empty()) {
        proposal.text = value.text;
      } else {
        steps_.add(sources, value.where, Severity::warning,
                   {value.name, " stays ", value.stated,
                    proposal.is_essential ? ", and so does its slice: " : ": ", doubt});
        if (is_behind_link) group.clear();  // The file behind it may move under its own name.
        if (is_behind_link || proposal.is_essential) return false;
      }
    }
    group = std::move(moved);
    return true;
  }

  const Slice& from_;
  const Slice& to_;
  ManualSteps& steps_;
  std::deque<std::vector<ResolvedSlice>> after_;
  std::vector<Proposals> groups_;
};

Changes retarget(const Slice& from, const Slice& to, const std::vector<std::string>& paths,
                 const CheckOptions& options) {
  require_files(paths);
  ManualSteps steps{from, to};
  EditedFiles edited_files;
  const KnownFindings before{check_over({}, paths, options, [&](const InputFiles& files, Roots& roots) {
    edited_files.apply(Mover{from, to, steps}.edits_of(files, roots));
  })};
  PathReport after = check_over(
      edited_files.overlay(), paths, without_listener(options),
      [&](const InputFiles& files, Roots& /*roots*/) { steps.add_leftovers(files, edited_files); });
  steps.add_findings(after, before, edited_files);
  return {edited_files.files(), std::move(steps).take(), std::move(after)};
}

}  // namespace
}  // namespace detail

Result<Changes> plan_retarget(const Slice& from, const Slice& to, const std::vector<std::string>& paths,
                              const CheckOptions& options) {
  return detail::guarded([&] { return detail::retarget(from, to, paths, options); });
}

TPUTOPO_END_NAMESPACE
