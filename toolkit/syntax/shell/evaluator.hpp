// The evaluator's three parts, which call each other: evaluate_flow.cpp, evaluate_commands.cpp and
// evaluate_words.cpp.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "syntax/shell/run.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail::shell {

class Evaluator {
 public:
  Evaluator(const SourceText& input, const Script& script, Genre genre, State& state, const Visitor& visit)
      : text_{&input, &script}, genre_(genre), state_(state), visit_(visit) {}

  void run_all();
  /// `assignments` are those that stand before its words.
  void perform(Command command, const std::vector<Assignment>& assignments = {});

 private:
  using Ways = std::vector<State::Way>;
  using Names = std::set<std::string, std::less<>>;
  using Action = std::function<void()>;
  /// The name under which the State keeps the positional parameters.
  static constexpr std::string_view parameters = "@";
  static constexpr std::size_t deepest_call = 100;  // In statements, each of which takes some of the stack.

  /// The script's own text, or that of a file which it sources.
  struct ScriptText {
    const SourceText* input;
    const Script* script;
  };
  struct SourcedFile {
    SourceText input;
    Script script;
  };
  struct Loop {
    State::Mark start;
    Ways repeating = {};
    Ways leaving = {};
  };
  struct Local {
    State::Slot outer;
    bool on_every_way;
  };
  struct Call {
    State::Mark start;
    std::size_t branches;  ///< That were open when it began.
    std::map<std::string, Local, std::less<>> locals = {};
    Ways returning = {};
    bool is_function = true;  ///< As opposed to a sourced file, which has no locals.
  };
  /// What `break`, `return` and `local` can reach. A call and a subshell each start anew.
  struct Reach {
    std::vector<Loop*> loops = {};
    Call* call = nullptr;
  };
  struct Expansion;

  [[nodiscard]] std::string_view source_of(Span bytes) const {
    return text_.input->text().substr(bytes.begin, bytes.size());
  }

  // Flow.
  void run(const Statement& statement);
  void branch(Ways& ways, const Action& action);
  void settle(const Ways& ways);
  void maybe(const Action& action);
  void in_subshell(const Action& action);
  void chosen_by(const Names& compared, const Action& action);
  void note_test(std::string_view source);
  void note_compared(std::string_view source, Names& names);
  void forget_replaced(const Names& compared, const Statement& statement);
  void run_chain(const Statement& chain);
  void run_pipeline(const Statement& pipeline);
  void run_choice(const Statement& choice);
  void run_cases(const Statement& cases);
  Loop run_round(const Statement& loop);
  void run_loop(const Statement& loop);
  void run_directive();
  void call(const std::vector<const Statement*>& functions, const Value& arguments);
  void run_in_frame(const Statement& body, ScriptText text, Call& frame, const Value* arguments);
  void run_sourced(const Command& command);
  void return_from_call();
  void call_any_function();

  // Commands.
  void run_command(const Statement& statement);
  Value value_of(const Assignment& assignment);
  void assign(std::string_view name, Value value);
  void declare(const Command& command, const std::vector<Assignment>& assignments);
  void make_local(std::string_view name);
  void apply_builtin(const Command& command);
  void jump(const Command& command);

  // Words.
  std::vector<Argument> expand(const std::vector<Word>& words);
  MappedText expand_whole(const std::vector<WordPart>& parts);
  void expand(const std::vector<WordPart>& parts, Expansion& out, bool splits_text);
  void expand_parameter(const WordPart& part, Expansion& out);
  void expand_item(const WordPart& part, const Value* item, Expansion& out);
  void expand_fallback(const WordPart& part, const Value* value, Expansion& out);
  MappedText without_match(const MappedText& text, const WordPart& part);

  ScriptText text_;
  Genre genre_;
  State& state_;
  const Visitor& visit_;

  bool alive_ = true;         ///< False after `exit`, `return` or `break`, until another way comes in.
  std::size_t captures_ = 0;  ///< Pipes, substitutions and redirections that may take what is printed.
  std::size_t branches_ = 0;
  std::size_t depth_ = 0;
  std::size_t sourcing_ = 0;
  Reach reach_;
  Names compared_;  ///< By the tests that choose the next branch.
  Names opaque_;    ///< Variables with an attribute that changes what is assigned, as from `declare -i`.
  bool exports_all_ = false;
  bool calls_any_ = false;
  bool lost_word_ = false;  ///< A default has expanded to no word.
  std::vector<std::string_view> piped_to_;
  std::map<std::string_view, std::vector<const Statement*>> functions_;
  std::map<const Statement*, ScriptText> homes_;  ///< Of the functions.
  std::map<const MappedText*, SourcedFile> sourced_;
  std::set<const Statement*> running_;
  std::set<const Statement*> visited_;
  std::optional<Names> since_directive_;  ///< What has been assigned since a template's last directive.
};

}  // namespace detail::shell
TPUTOPO_END_NAMESPACE
