// Moving the statements of one slice to another.
#include <algorithm>
#include <deque>

#include "run/manual_steps.hpp"
#include "run/planning.hpp"
#include "run/write_rights.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

class Mover {
 public:
  Mover(const Slice& from, const Slice& to, ManualSteps& steps) : from_(from), to_(to), steps_(steps) {}

  std::vector<Edit> edits_of(const InputFiles& files, Roots& roots) && {
    for (const InputFile* file : files) {
      if (is_record(*file)) continue;
      const std::vector<ResolvedSlice> before = statements_under({from_, {}}, *file);
      for (const ResolvedSlice& statement : after_.emplace_back(statements_under({from_, to_}, *file)))
        add(*file, before[statement.id], statement);
    }
    plan_edits(groups_, files, roots);
    std::vector<Edit> edits;
    for (const Proposals& group : groups_) {
      for (const Proposal& proposal : group) {
        if (proposal.edit) edits.push_back(*proposal.edit);
        if (proposal.obstacle.empty()) continue;
        steps_.add(*proposal.sources, proposal.value->where, Severity::warning,
                   {proposal.value->name, " must become ", proposal.text,
                    proposal.is_essential ? " for this slice to move" : "", ", but ", proposal.obstacle});
      }
    }
    add_unseen_values();
    return edits;
  }

 private:
  void add(const InputFile& file, const ResolvedSlice& before, const ResolvedSlice& after) {
    statements_.push_back(&after);
    Proposals& group = groups_.emplace_back();
    for (const Expected& value : after.expected)
      group.push_back({file.sources.get(), &value, value.stated, value.role != Expected::Role::follows});
    if (after.moved_from && !move(group, before, *file.sources)) return;
    for (const ManualStep& step : after.steps)
      steps_.add(*file.sources, step.where, step.severity, {step.message});
  }

  /// A file of settings is whole if a statement that a reader knows all about takes its slice from there.
  void add_unseen_values() {
    std::set<std::string_view> whole;
    std::vector<std::pair<const Proposal*, const char*>> partial;
    for (std::size_t i = 0; i < groups_.size(); ++i) {
      const auto moved =
          std::find_if(groups_[i].begin(), groups_[i].end(), [](const Proposal& one) { return one.edit; });
      if (moved == groups_[i].end()) continue;
      if (statements_[i]->unseen != nullptr) partial.emplace_back(&*moved, statements_[i]->unseen);
      if (statements_[i]->unseen == nullptr && !statements_[i]->is_loose) whole.insert(moved->source().path);
    }
    for (const auto& [moved, unseen] : partial) {
      if (whole.count(moved->source().path) == 0)
        steps_.add(*moved->sources, moved->value->where, Severity::warning,
                   {moved->value->name, " moves, but no ", unseen,
                    " was found for it; see that whatever uses it suits ", described(to_)});
    }
  }

  /// False if nothing of the statement moves.
  bool move(Proposals& group, const ResolvedSlice& before, const Sources& sources) {
    std::map<std::pair<PlaceKey, UseId>, const Expected*> old;
    for (const Expected& value : before.expected) old[{key_of(value.where), value.use}] = &value;
    Proposals moved = group;
    for (Proposal& proposal : moved) {
      const Expected& value = *proposal.value;
      const Expected* was = old[{key_of(value.where), value.use}];
      // A count that did not follow the old slice means something else.
      const bool is_own_count =
          was != nullptr && read_natural(value.stated) != not_a_number && was->text != value.stated;
      if (is_own_count && was->text == value.text && value.doubt.empty()) continue;
      std::string doubt = value.doubt;
      if (doubt.empty() && is_own_count)
        doubt = concat(
            {"it does not follow ", from_.name(), ", and on ", to_.name(), " it would be ", value.text});
      if (value.stated.empty()) {
        steps_.add(
            sources, value.where, Severity::warning,
            {value.name, " ",
             value.doubt.empty() ? "could not be traced; see that it suits " + described(to_) : value.doubt});
      } else if (doubt.empty()) {
        proposal.text = value.text;
      } else {
        steps_.add(sources, value.where, Severity::warning,
                   {value.name, " stays ", value.stated,
                    proposal.is_essential ? ", and so does its slice: " : ": ", doubt});
        if (proposal.is_essential) return false;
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
  std::vector<const ResolvedSlice*> statements_;  ///< One for each group.
};

Changes retarget(const Slice& from, const Slice& to, const std::vector<std::string>& paths,
                 const CheckOptions& options) {
  require_files(paths);
  ManualSteps steps{from, to};
  EditedFiles edited_files;
  CheckOptions first = options;
  first.on_left_out = [&](std::string_view path, LeftOut why) {
    if (why == LeftOut::not_text) steps.add_binary(path);
    if (options.on_left_out) options.on_left_out(path, why);
  };
  const Inspection move = [&](const InputFiles& files, Roots& roots) {
    edited_files.apply(Mover{from, to, steps}.edits_of(files, roots));
  };
  const KnownFindings before{check_over({}, paths, first, move).report};
  const Inspection search = [&](const InputFiles& files, Roots& /*roots*/) {
    steps.add_leftovers(files, edited_files);
  };
  PathReport after = check_over(edited_files.overlay(), paths, without_listener(options), search).report;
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
