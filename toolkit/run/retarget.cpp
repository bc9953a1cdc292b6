// Moving the statements of one slice to another.
#include <algorithm>
#include <deque>

#include "check/edits/wishes.hpp"
#include "platform/files.hpp"
#include "run/manual_steps.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

std::string_view reason_of(Obstacle obstacle) {
  if (obstacle == Obstacle::no_literal) return "no literal gives it";
  return obstacle == Obstacle::shared ? "its literal gives another value too" : "other values depend on it";
}

class Mover {
 public:
  Mover(const Slice& from, const Slice& to, ManualSteps& chores) : from_(from), to_(to), chores_(chores) {}

  std::vector<Edit> edits_of(const InputFiles& files) && {
    for (const CheckedFile* file : files) {
      for (SliceSlots& found : slots_of(*file)) add(statements_.emplace_back(std::move(found)));
    }
    settle(sets_);
    std::vector<Edit> edits;
    for (const WishSet& set : sets_) {
      for (const Wish& wish : set) {
        if (wish.edit) edits.push_back(*wish.edit);
        if (wish.obstacle != Obstacle::nothing && wish.obstacle != Obstacle::withdrawn) explain(wish);
      }
    }
    return edits;
  }

 private:
  [[nodiscard]] bool matches(const SliceSlots& statement) const {
    const Slice& stated = statement.known->slice;
    if (stated.name() != from_.name()) return false;
    // A bare name stands for every shape and layout that is ordered under it.
    if (from_ != *parse(from_.name())) return stated == from_;
    return stated.chip_bounds() == from_.chip_bounds() ||
           std::any_of(statement.slots.begin(), statement.slots.end(), [](const Slot& slot) {
             return slot.role == Role::name && read_natural(split_name(slot.text).size) != not_a_number;
           });
  }

  void add(const SliceSlots& statement) {
    if (statement.slots.empty() || statement.is_template) return;
    if (!statement.known) return doubt(statement);
    // A shape alone, as a policy has it, moves with whatever names it.
    if (!statement.known->generation_known) return;
    WishSet& set = sets_.emplace_back();
    for (const Slot& slot : statement.slots)
      set.push_back({statement.file, &slot, slot.text, defines_slice(slot.role), is_count(slot.role)});
    const Slice& stated = statement.known->slice;
    if (matches(statement)) return move(statement, set);
    if (stated.name() == from_.name() && stated != to_) {
      chores_.add(*statement.file, statement.slots[0].where, Severity::note,
                  {"this ", stated.name(), " has another shape, and stays; to move it, name it as ",
                   stated.spelling()});
    }
  }

  /// Lists a statement that is of the right generation, and has a shape that is not known.
  void doubt(const SliceSlots& statement) {
    const std::vector<Slot>& slots = statement.slots;
    const bool may_match = std::any_of(slots.begin(), slots.end(), [&](const Slot& slot) {
      return (slot.role == Role::label || slot.role == Role::machine_type) && !slot.text.empty() &&
             fits(slot, from_);
    });
    for (const Slot& slot : slots) {
      if (may_match && defines_slice(slot.role) && slot.text.empty())
        chores_.add(*statement.file, slot.where, Severity::note,
                    {slot.name, " could not be traced, so this stays; it may be a ", from_.name()});
    }
  }

  void move(const SliceSlots& statement, WishSet& set) {
    const CheckedFile& file = *statement.file;
    WishSet moved = set;
    for (Wish& wish : moved) {
      const Slot& slot = *wish.slot;
      if (slot.text.empty()) {
        chores_.add(file, slot.where, Severity::warning,
                    {slot.name, " could not be traced; see that it suits ", to_.name(), " (", to_.topology(),
                     ", ", Counted{to_.hosts(), "host"}, " of ", Counted{to_.chips_per_host(), "chip"}, ")"});
        continue;
      }
      const Result<std::string> text = moved_value(slot, statement.known->slice, to_);
      const std::string& path = file.sources->file(slot.where.file).path;
      const bool is_behind_link = text && *text != slot.text && is_link(path);
      if (text && !is_behind_link) {
        wish.text = *text;
        continue;
      }
      chores_.add(file, slot.where, Severity::warning,
                  {slot.name, " stays ", slot.text, wish.is_essential ? ", and so does its slice: " : ": ",
                   text ? concat({path, link_is_left}) : concat({text.error().message()})});
      // The file behind a link may move under its own name.
      if (is_behind_link) return set.clear();
      if (wish.is_essential) return;
    }
    set = std::move(moved);
    chores_.add_choices(statement);
  }

  void explain(const Wish& wish) {
    const Slot& slot = *wish.slot;
    if (slot.is_unset) {
      return chores_.add(*wish.file, slot.where, Severity::warning,
                         {slot.name, " must be ", wish.text, " on ", to_.name(), "; add the key"});
    }
    chores_.add(*wish.file, slot.where, Severity::warning,
                {slot.name, " must become ", wish.text, ", but ", reason_of(wish.obstacle),
                 wish.is_essential ? "; nothing of this statement is moved" : ""});
  }

  const Slice& from_;
  const Slice& to_;
  ManualSteps& chores_;
  std::deque<SliceSlots> statements_;
  std::vector<WishSet> sets_;
};

Changes retarget(const Slice& from, const Slice& to, const std::vector<std::string>& paths,
                 const CheckOptions& options) {
  require_files(paths);
  ManualSteps chores{from, to};
  EditedFiles draft;
  const KnownFindings before{check_over({}, paths, options, [&](const InputFiles& files) {
    draft.apply(Mover{from, to, chores}.edits_of(files));
  })};
  PathReport after = check_over(draft.overlay(), paths, without_listener(options),
                                [&](const InputFiles& files) { chores.add_leftovers(files, draft); });
  chores.add_findings(after, before, draft);
  return {draft.files(), std::move(chores).take(), std::move(after)};
}

}  // namespace
}  // namespace detail

Result<Changes> plan_retarget(const Slice& from, const Slice& to, const std::vector<std::string>& paths,
                              const CheckOptions& options) {
  return detail::guarded([&] { return detail::retarget(from, to, paths, options); });
}

TPUTOPO_END_NAMESPACE
