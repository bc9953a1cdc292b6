// The ways through a script: branches, loops and calls.
#include <algorithm>
#include <utility>

#include "base/failure.hpp"
#include "syntax/shell/arithmetic.hpp"
#include "syntax/shell/evaluator.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail::shell {

void run_script(const SourceText& input, Genre genre, State& state, const Visitor& visit) {
  const Script script = parse_script(input.text(), genre, state.budget.file);
  Evaluator{input, script, genre, state, visit}.run_all();
}

void run_words(std::vector<Argument> words, const SourceText& file, State& state, const Visitor& visit) {
  const Span source{words.front().used.begin, std::max(words.front().used.end, words.back().used.end)};
  Evaluator{file, {}, Genre::script, state, visit}.perform({std::move(words), source});
}

void Evaluator::run_all() {
  run(text_.script->body);
  // Another script may call the functions that this one does not, having set anything.
  for (const auto& [name, definitions] : functions_) {
    for (const Statement* function : std::vector{definitions}) {
      if (visited_.count(function) != 0 || homes_.at(function).script != text_.script) continue;
      in_subshell([&] {
        alive_ = true;
        state_.doubt_all();
        call({function}, Value::unknown());
      });
    }
  }
}

void Evaluator::run(const Statement& statement) {
  using Kind = Statement::Kind;
  if (!alive_) return;
  state_.budget.step();
  ++depth_;
  const bool captures =
      statement.kind == Kind::pipeline ||
      (!statement.redirections.empty() && !ends_with(trim(source_of(statement.source)), ">&2"));
  captures_ += captures ? 1 : 0;
  if (statement.kind != Kind::command &&
      (!statement.redirections.empty() || !statement.here_documents.empty())) {
    maybe([&] {
      expand(statement.redirections);
      for (const std::size_t index : statement.here_documents)
        expand_whole(text_.script->here_documents[index].parts);
    });
  }
  switch (statement.kind) {
    case Kind::command:
      run_command(statement);
      break;
    case Kind::sequence:
      for (const Statement& child : statement.children) {
        // A template's branch may hold the `exit`.
        if (child.kind == Kind::directive) alive_ = true;
        run(child);
      }
      break;
    case Kind::chain:
      run_chain(statement);
      break;
    case Kind::pipeline:
      run_pipeline(statement);
      break;
    case Kind::subshell:
      in_subshell([&] { run(statement.children[0]); });
      break;
    case Kind::choice:
      run_choice(statement);
      break;
    case Kind::loop:
    case Kind::each:
      run_loop(statement);
      break;
    case Kind::cases:
      run_cases(statement);
      break;
    case Kind::function: {
      std::vector<const Statement*>& definitions = functions_[statement.name];
      if (branches_ == 0) definitions.clear();
      homes_[&statement] = text_;
      if (std::find(definitions.begin(), definitions.end(), &statement) == definitions.end() &&
          (definitions.empty() || state_.budget.step(definitions.size())))
        definitions.push_back(&statement);
      break;
    }
    case Kind::arithmetic:
      calculate(expand_whole(statement.words[0].parts), text_.input->in_file(statement.source), state_);
      note_test(source_of(statement.source));
      break;
    case Kind::test:
      maybe([&] { expand(statement.words); });
      note_test(source_of(statement.source));
      break;
    case Kind::directive:
      run_directive();
      break;
    case Kind::unread:
      if (sourcing_ == 0) visit_.unread(statement.source, statement.name);
      // In a guide it is most often output or prose.
      if (genre_ == Genre::script || contains(source_of(statement.source), '=')) state_.forget_all();
      break;
  }
  captures_ -= captures ? 1 : 0;
  --depth_;
}

/// Adds where `action` leads to `ways`, unless it never comes back, and leaves the state as it was.
void Evaluator::branch(Ways& ways, const Action& action) {
  const State::Mark start = state_.mark();
  const bool was_alive = alive_;
  ++branches_;
  action();
  --branches_;
  if (alive_) ways.push_back(state_.way_since(start));
  state_.roll_back(start);
  alive_ = was_alive;
}

void Evaluator::settle(const Ways& ways) {
  alive_ = !ways.empty();
  state_.join(ways);
}

void Evaluator::maybe(const Action& action) {
  Ways ways{{{}, state_.horizon}};
  branch(ways, action);
  state_.join(ways);
}

void Evaluator::in_subshell(const Action& action) {
  const Reach outer = std::exchange(reach_, {});
  Ways ignored;
  branch(ignored, [&] {
    action();
    alive_ = false;
  });
  reach_ = outer;
}

/// A branch that is chosen by a known value may be meant for another. So that variable is unknown in it, and
/// the others, which may go with it, are only defaults.
void Evaluator::chosen_by(const Names& compared, const Action& action) {
  struct Hidden {
    std::string_view name;
    State::Slot before;
    const Value* stand_in;
  };
  std::vector<Hidden> hidden;
  for (const std::string& name : compared) {
    const State::Slot before = state_.slot_of(name);
    state_.assign(name, Value::unknown());
    hidden.push_back({name, before, state_.find(name)});
  }
  const std::size_t doubted = state_.horizon.doubted;
  if (!hidden.empty()) state_.doubt_all();
  const std::size_t own_doubt = state_.horizon.doubted;
  action();
  if (state_.horizon.doubted == own_doubt) state_.horizon.doubted = doubted;
  for (const Hidden& one : hidden) {
    if (state_.slot_of(one.name).value.get() == one.stand_in) state_.restore(one.name, one.before);
  }
}

/// A test that only asks whether a value is empty, or a file, chooses nothing by it.
void Evaluator::note_test(std::string_view source) {
  const std::initializer_list<std::string_view> signs{"=", "<", ">", " -eq ", " -ne ", " -g", " -l"};
  if (std::any_of(signs.begin(), signs.end(), [&](std::string_view sign) { return contains(source, sign); }))
    note_compared(source, compared_);
}

void Evaluator::note_compared(std::string_view source, Names& names) {
  constexpr std::size_t most_names = 32;
  source = source.substr(0, 1024);
  for (std::string_view name : words_of_expression(source)) {
    if (is_digit(name[0]) && name.data() != source.data() && contains("${", name.data()[-1]))
      name = parameters;
    const Value* value = state_.find(name);
    if (names.size() < most_names && value != nullptr && !value->is_unknown()) names.emplace(name);
  }
}

/// A word such as "auto", which a statement tests for so as to replace it, is no value that the variable
/// keeps.
void Evaluator::forget_replaced(const Names& compared, const Statement& statement) {
  const std::string_view source = source_of(statement.source).substr(0, 4096);
  for (const std::string& name : compared) {
    const Value* value = state_.find(name);
    if (value == nullptr || value->items.size() != 1) continue;
    bool is_tested = false;
    bool is_replaced = false;
    for (std::string_view rest = source; !rest.empty();) {
      const std::string_view word = next_word(rest);
      is_tested |= !is_replaced && word == value->items[0].text() && !word.empty() && is_letter(word[0]);
      is_replaced |= is_tested && word == name && starts_with(rest, "=");
    }
    if (is_replaced) state_.assign(name, Value::unknown());
  }
}

void Evaluator::run_chain(const Statement& chain) {
  const Names outer = std::exchange(compared_, {});
  run(chain.children[0]);
  if (!alive_) return;
  forget_replaced(compared_, chain);
  Ways succeeded{{{}, state_.horizon}};
  Ways failed = succeeded;
  const State::Mark start = state_.mark();
  for (std::size_t i = 1; i < chain.children.size(); ++i) {
    const Statement& link = chain.children[i];
    const Ways entering = std::exchange(link.after_failure ? failed : succeeded, {});
    Ways leaving;
    branch(leaving, [&] {
      settle(entering);
      chosen_by(Names{compared_}, [&] { run(link); });
    });
    for (const State::Way& way : leaving) {
      succeeded.push_back(way);
      failed.push_back(way);
    }
  }
  state_.roll_back(start);
  succeeded.insert(succeeded.end(), failed.begin(), failed.end());
  settle(succeeded);
  compared_.insert(outer.begin(), outer.end());
}

void Evaluator::run_pipeline(const Statement& pipeline) {
  constexpr std::size_t most_stages = 8;
  const std::vector<Statement>& stages = pipeline.children;
  const std::vector<std::string_view> outer = piped_to_;
  for (std::size_t i = 0; i < stages.size(); ++i) {
    piped_to_.clear();
    for (std::size_t later = i + 1; later < std::min(stages.size(), i + most_stages); ++later) {
      if (!stages[later].words.empty()) piped_to_.push_back(source_of(stages[later].words[0].source));
    }
    in_subshell([&] { run(stages[i]); });
  }
  piped_to_ = outer;
}

void Evaluator::run_choice(const Statement& choice) {
  const std::vector<Statement>& parts = choice.children;
  Ways ways;
  Names compared;
  const auto test = [&](const Statement& condition) {
    compared_ = compared;
    run(condition);
    compared = compared_;
  };
  test(parts[0]);
  forget_replaced(compared, choice);
  const State::Mark start = state_.mark();
  ++branches_;
  for (std::size_t i = 1; alive_; i += 2) {
    const State::Mark tested = state_.mark();
    if (i <= parts.size()) chosen_by(compared, [&] { run(parts[std::min(i, parts.size() - 1)]); });
    if (alive_) ways.push_back(state_.way_since(start));
    if (i >= parts.size()) break;  // That was the `else`, or the way past all of them.
    state_.roll_back(tested);
    alive_ = true;
    if (i + 2 < parts.size()) test(parts[i + 1]);
  }
  --branches_;
  state_.roll_back(start);
  settle(ways);
}

void Evaluator::run_cases(const Statement& cases) {
  expand(cases.words);
  Names compared;
  note_compared(source_of(cases.words[0].source), compared);
  forget_replaced(compared, cases);
  const std::vector<Statement>& arms = cases.children;
  const bool falls_through =
      std::any_of(arms.begin(), arms.end(), [](const Statement& arm) { return arm.falls_through; });
  bool takes_all = false;
  Ways ways;
  for (const Statement& arm : arms) {
    const Action action = [&] { chosen_by(compared, [&] { run(arm); }); };
    if (falls_through) maybe(action);
    if (!falls_through) branch(ways, action);
    for (const Word& pattern : arm.words) takes_all = takes_all || source_of(pattern.source) == "*";
  }
  if (falls_through || !takes_all) ways.push_back({{}, state_.horizon});
  settle(ways);
}

Evaluator::Loop Evaluator::run_round(const Statement& loop) {
  Loop round{state_.mark()};
  reach_.loops.push_back(&round);
  branch(round.repeating, [&] {
    compared_.clear();
    if (loop.kind == Statement::Kind::loop) run(loop.children[0]);
    if (alive_) round.leaving.push_back(state_.way_since(round.start));
    if (loop.kind == Statement::Kind::each) assign(loop.name, Value::unknown());
    chosen_by(Names{compared_}, [&] { run(loop.children.back()); });
  });
  reach_.loops.pop_back();
  return round;
}

/// Goes round in silence until the state at its top holds for every round, and then once more to visit.
void Evaluator::run_loop(const Statement& loop) {
  expand(loop.words);
  Loop round{state_.mark()};
  ++state_.silences;
  bool forgets = false;
  bool doubts = false;
  for (bool changed = true; changed && state_.budget.step();) {
    const State::Horizon before = state_.horizon;
    round = run_round(loop);
    round.repeating.push_back({{}, before});
    changed = state_.join(round.repeating);
    if (state_.horizon.forgotten != before.forgotten && !std::exchange(forgets, true)) changed = true;
    if (state_.horizon.doubted != before.doubted && !std::exchange(doubts, true)) changed = true;
  }
  --state_.silences;
  const bool is_followed = state_.budget.step();
  if (!is_followed) state_.forget_all();
  if (state_.silences == 0 || !is_followed) round = run_round(loop);
  settle(round.leaving);
}

/// Any branch of a template may be left out, or repeated.
void Evaluator::run_directive() {
  for (const std::string& name : std::exchange(since_directive_, Names{}).value_or(Names{}))
    state_.assign(name, Value::unknown());
}

/// A name has several `functions` if branches define it.
void Evaluator::call(const std::vector<const Statement*>& functions, const Value& arguments) {
  Ways ways;
  for (const Statement* function : std::vector{functions}) {
    const bool is_new = state_.silences == 0 && visited_.count(function) == 0;
    if (depth_ > deepest_call || !(state_.budget.step() || is_new) || !running_.insert(function).second) {
      branch(ways, [&] { state_.forget_all(); });
      continue;
    }
    if (is_new) visited_.insert(function);
    Call frame{state_.mark(), branches_};
    run_in_frame(function->children[0], homes_.at(function), frame, &arguments);
    ways.insert(ways.end(), frame.returning.begin(), frame.returning.end());
    running_.erase(function);
  }
  settle(ways);
}

/// Leaves the state as it was, and each way out of the body in the frame.
void Evaluator::run_in_frame(const Statement& body, ScriptText text, Call& frame, const Value* arguments) {
  const Reach outer = std::exchange(reach_, {{}, &frame});
  const ScriptText outer_text = std::exchange(text_, text);
  if (arguments != nullptr) {
    make_local(parameters);
    state_.assign(parameters, *arguments);
  }
  run(body);
  return_from_call();
  state_.roll_back(frame.start);
  alive_ = true;
  text_ = outer_text;
  reach_ = outer;
}

void Evaluator::run_sourced(const Command& command) {
  constexpr std::size_t deepest_source = 8;
  const MappedText* text = sourcing_ < deepest_source && depth_ < deepest_call && state_.budget.step()
                               ? visit_.source(command)
                               : nullptr;
  if (text == nullptr) return state_.forget_all(command.source);
  auto file = sourced_.find(text);
  if (file == sourced_.end()) {
    SourcedFile parsed{{*text, *text_.input}, parse_script(text->text(), Genre::script, state_.budget.file)};
    file = sourced_.emplace(text, std::move(parsed)).first;
  }
  Call frame{state_.mark(), branches_};
  frame.is_function = false;
  const Value arguments = Value::unknown();
  ++sourcing_;
  run_in_frame(file->second.script.body, {&file->second.input, &file->second.script}, frame,
               command.words.size() > 2 ? &arguments : nullptr);
  --sourcing_;
  settle(frame.returning);
}

void Evaluator::return_from_call() {
  if (alive_ && reach_.call != nullptr) {
    if (!state_.budget.step(reach_.call->locals.size())) state_.forget_all();
    for (auto local = reach_.call->locals.begin();
         state_.budget.steps > 0 && local != reach_.call->locals.end(); ++local) {
      state_.restore(local->first, local->second.outer);
      if (!local->second.on_every_way) state_.assign(local->first, Value::unknown());
    }
    reach_.call->returning.push_back(state_.way_since(reach_.call->start));
  }
  alive_ = false;
}

/// A command whose name is not known may be any function.
void Evaluator::call_any_function() {
  if (functions_.empty() || calls_any_) return;
  calls_any_ = true;
  ++state_.silences;
  if (!state_.budget.step(functions_.size())) state_.forget_all();
  for (auto function = functions_.begin(); state_.budget.steps > 0 && function != functions_.end();
       ++function) {
    if (running_.count(function->second.front()) == 0)
      maybe([&] { call(function->second, Value::unknown()); });
  }
  --state_.silences;
  calls_any_ = false;
}

}  // namespace detail::shell
TPUTOPO_END_NAMESPACE
