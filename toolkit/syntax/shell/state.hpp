// What is known of a shell's variables at one point of a script, whichever way led there.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "source/uses.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail::shell {

struct Value {
  std::vector<MappedText> items = {};  ///< One, unless it is an array or unset.
  /// How many items are certain to stand where they do. What is not known may be any number of words.
  std::size_t certain_items = npos;
  Span written = {};  ///< In the file. Empty for what the script inherits.
  bool exported = false;
  mutable std::shared_ptr<const Value> doubted =
      {};  ///< The State's copy of it as a default, once it needs one.

  static Value of(MappedText text) { return {{std::move(text)}}; }
  static Value unknown() { return {{MappedText::unknown()}, 0}; }
  [[nodiscard]] bool is_unknown() const;
  [[nodiscard]] bool has_default() const;
  [[nodiscard]] Value as_default() const;
};

/// What limits the work on one file.
struct Budget {
  std::string_view file;
  std::size_t bytes;
  /// Once these are spent, loops and calls are no longer followed, and what they may change is unknown.
  std::size_t steps;

  /// Fails once a file has expanded to more than its limit.
  void spend(std::size_t size);
  bool step(std::size_t count = 1);
};

class State {
 public:
  struct Slot {
    std::shared_ptr<const Value> value = {};
    std::size_t assigned_at = 0;
  };
  /// What was assigned up to these times is unknown, or only a default.
  struct Horizon {
    std::size_t forgotten = 0;
    std::size_t doubted = 0;
  };
  struct Mark {
    std::size_t changes;
    Horizon horizon;
  };
  /// What one way through the script has changed since a Mark.
  struct Way {
    std::map<std::string_view, Slot> changed;
    Horizon horizon;
  };

  State(Budget& limits, Uses& all_uses) : budget(limits), uses(all_uses) {}

  /// Null if it is the caller's, or has been forgotten.
  [[nodiscard]] const Value* find(std::string_view name) const { return seen(slot_of(name), horizon); }
  [[nodiscard]] bool was_assigned(std::string_view name) const { return slot_of(name).value != nullptr; }
  [[nodiscard]] std::size_t size() const { return variables_.size(); }
  /// Whether another file or a computed name may have set variables.
  [[nodiscard]] bool has_unseen_variables() const { return horizon.forgotten + horizon.doubted != 0; }
  /// The variables whose names start with `prefix`, as they were last assigned.
  void for_each(std::string_view prefix,
                const std::function<void(std::string_view, const Value&)>& visit) const;

  /// As find(), for a value that is then used. If that is not known, it may be any that the variable has had.
  const Value* read(std::string_view name, Span at);
  /// Marks a text as used, and gives it back.
  MappedText use(const MappedText& text, Span at) { return silences == 0 ? uses.add(text, at) : text; }
  /// Every literal that the variable has had goes where no reader can follow.
  void escape(std::string_view name, Span at);
  /// The same for each variable that a program would get, unless its meaning `is_known`.
  void escape_exported(Span at, bool (*is_known)(std::string_view name));

  /// A variable that was exported stays so.
  void assign(std::string_view name, Value value);
  void unset(std::string_view name);
  [[nodiscard]] Slot slot_of(std::string_view name) const;
  void restore(std::string_view name, Slot slot);
  /// After `source` or `eval`.
  void forget_all(Span at = {});
  /// After `export "$KEY"="$VALUE"`, which makes every value so far a default.
  void doubt_all() { horizon.doubted = ++clock_; }

  [[nodiscard]] Mark mark() const { return {journal_.size(), horizon}; }
  [[nodiscard]] Way way_since(Mark mark);
  void roll_back(Mark mark);
  /// Keeps what all the ways from here agree on. True if that changed anything.
  bool join(const std::vector<Way>& ways);

  Budget& budget;
  Uses& uses;
  Horizon horizon;
  /// While the evaluator only looks for what a statement may change, it visits nothing and uses nothing.
  std::size_t silences = 0;

 private:
  using Variables = std::map<std::string, Slot, std::less<>>;

  [[nodiscard]] const Value* seen(const Slot& slot, Horizon from) const;
  [[nodiscard]] static Value merged(const std::vector<const Value*>& values, const Value* before);

  Variables variables_;
  std::vector<std::pair<Variables::iterator, Slot>> journal_;  ///< Each change, with what it replaced.
  std::size_t clock_ = 0;
  /// The literals that each variable has had, and that have not escaped yet.
  std::map<std::string, std::vector<Span>, std::less<>> literals_;
  std::set<std::string, std::less<>> exported_;  ///< Among those variables.
};

}  // namespace detail::shell
TPUTOPO_END_NAMESPACE
