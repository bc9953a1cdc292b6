// Simple commands: assignments, and the builtins that change variables or the way on.
#include <algorithm>
#include <utility>

#include "syntax/shell/arithmetic.hpp"
#include "syntax/shell/evaluator.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail::shell {
namespace {

Value list_of(const std::vector<Argument>& words, std::size_t first, Value list = {}) {
  for (std::size_t i = first; i < words.size(); ++i) {
    if (words[i].may_be_several) list.certain_items = std::min(list.certain_items, list.items.size());
    list.items.push_back(words[i]);
  }
  return list;
}

/// The NAME of a word NAME=VALUE; else empty.
std::string_view assigned_name(const Argument& word) {
  const std::string_view name = leading_name(word.text());
  return starts_with(std::string_view{word.text()}.substr(name.size()), "=") ? name : std::string_view{};
}

Value assigned_value(const Argument& word) {
  const std::size_t start = assigned_name(word).size() + 1;
  const Span place = word.place_of(start, npos).span;
  return {{word.sub(start)}, npos, place.size() != 0 ? place : word.used};
}

/// A virtual environment's script sets nothing that concerns a job.
bool only_activates(const Command& source) {
  return source.words.size() > 1 &&
         (contains(source.words[1].text(), "activate") || contains(source.words[1].text(), "conda"));
}

/// A message for a person decides nothing. A bare value, or an assignment, is printed for a caller to take.
bool only_shows(const std::vector<Argument>& words) {
  if (words[0].text() == ":") return true;
  return is_one_of(words[0].text(), "echo,printf") && words.size() > 1 && words[1].text() != "-v" &&
         !starts_with(words[1].text(), "export") && assigned_name(words[1]).empty() &&
         (contains(words[1].text(), ' ') ||
          (words.size() > 2 && words[0].text() == "echo" && words[1].text() != "-n") ||
          contains(words.back().text(), ' '));
}

}  // namespace

void Evaluator::assign(std::string_view name, Value value) {
  if (opaque_.count(name) != 0) value = {Value::unknown().items, 0, value.written, value.exported};
  value.exported = value.exported || exports_all_;
  if (since_directive_) since_directive_->emplace(name);
  state_.assign(name, std::move(value));
}

Value Evaluator::value_of(const Assignment& assignment) {
  Value value;
  if (assignment.kind == Assignment::Kind::array) {
    value = list_of(expand(assignment.values), 0);
  } else {
    for (const Word& word : assignment.values) value = Value::of(expand_whole(word.parts));
  }
  const Value* before = state_.find(assignment.name);
  // Without brackets, an assignment to an array is to its first item.
  if (assignment.appends ||
      (assignment.kind == Assignment::Kind::scalar && before != nullptr && before->items.size() > 1)) {
    Value whole = before != nullptr ? *before : Value::unknown();
    for (const MappedText& item : whole.items) state_.budget.spend(item.cost() + 1);
    if (assignment.kind == Assignment::Kind::array) {
      if (value.certain_items != npos)
        whole.certain_items = std::min(whole.certain_items, whole.items.size());
      whole.items.insert(whole.items.end(), value.items.begin(), value.items.end());
    } else if (assignment.kind == Assignment::Kind::scalar) {
      whole.items.resize(std::max<std::size_t>(whole.items.size(), 1));
      if (!assignment.appends) whole.items[0] = {};
      whole.items[0].append(value.items[0]);
    }
    value = std::move(whole);
  }
  if (assignment.kind == Assignment::Kind::element) value = Value::unknown();
  value.written = text_.input->in_file(assignment.source);
  return value;
}

void Evaluator::run_command(const Statement& statement) {
  const Span first = text_.input->in_file(statement.source);
  const Span last = text_.input->in_file({statement.source.end - 1, statement.source.end});
  const bool outer_lost_word = std::exchange(lost_word_, false);
  Command command{expand(statement.words), {first.begin, std::max(first.end, last.end), first.file}};
  command.lacks_word_by_default = std::exchange(lost_word_, outer_lost_word);
  // A program's redirections are expanded in a shell of its own, and a builtin's in this one.
  if (!statement.redirections.empty() || !statement.here_documents.empty()) {
    maybe([&] {
      expand(statement.redirections);
      for (const std::size_t index : statement.here_documents)
        command.here_documents.push_back(expand_whole(text_.script->here_documents[index].parts));
    });
  }
  command.piped_to = piped_to_;
  if (command.words.empty()) {
    for (const Assignment& assignment : statement.assignments) assign(assignment.name, value_of(assignment));
    return;
  }
  if (is_declaration(command.words[0].text())) return declare(command, statement.assignments);
  if (is_one_of(command.words[0].text(), "[,test")) note_test(source_of(statement.source));
  perform(std::move(command), statement.assignments);
}

void Evaluator::perform(Command command, const std::vector<Assignment>& assignments) {
  std::vector<State::Slot> outer;
  const auto set_own = [&](std::string_view name, Value value) {
    command.own_variables.emplace_back(name);
    outer.push_back(state_.slot_of(name));
    value.exported = true;
    state_.assign(name, std::move(value));
  };
  for (const Assignment& assignment : assignments) set_own(assignment.name, value_of(assignment));
  std::vector<Argument>& words = command.words;
  // `env` and `sudo` take variables before their program, and may stand behind other such wrappers.
  for (auto word = words.begin(); word + 1 < words.end() && is_one_of(word->text(), "env,sudo,exec,nohup");) {
    const bool is_env = word++->text() == "env";
    while (word + 1 < words.end() && is_one_of(word->text(), "-E,-H,--preserve-env,--")) ++word;
    const auto first = word;
    for (; word + 1 < words.end() && !assigned_name(*word).empty(); ++word)
      set_own(assigned_name(*word), assigned_value(*word));
    if (is_env || word != first) word = words.erase(words.begin(), word);
  }
  std::vector<State::Slot> own;
  own.reserve(outer.size());
  for (const std::string& name : command.own_variables) own.push_back(state_.slot_of(name));
  const auto function = functions_.find(words[0].text());
  const bool is_function = function != functions_.end() && running_.count(function->second.front()) == 0;
  // A function may be a wrapper that hands its words on in a way that is not followed.
  if (state_.silences == 0) visit_.command(command);
  if (is_function) {
    call(function->second, list_of(words, 1));
  } else if (function != functions_.end()) {
    state_.forget_all();
  } else if (!words[0].is_known() && !contains(words[0].text(), '/')) {
    call_any_function();
  } else {
    apply_builtin(command);
    if (captures_ == 0 && only_shows(words)) {
      for (Argument& word : words) state_.uses.drop(word);
    }
  }
  for (std::size_t i = outer.size(); i-- > 0;) {
    // What a function does to such a variable outlives the call in some cases, as with `export`.
    const bool changed = state_.slot_of(command.own_variables[i]).value != own[i].value;
    state_.restore(command.own_variables[i], outer[i]);
    if (changed) state_.assign(command.own_variables[i], Value::unknown());
  }
}

void Evaluator::make_local(std::string_view name) {
  if (reach_.call != nullptr) {
    const auto [local, is_new] = reach_.call->locals.try_emplace(
        std::string{name}, Local{state_.slot_of(name), branches_ == reach_.call->branches});
    // It starts with the value of `A=1 f`, which cannot be told from that of any other exported variable.
    const bool may_inherit = local->second.outer.value && local->second.outer.value->exported;
    if (is_new && !may_inherit) return state_.unset(name);
    if (!is_new && local->second.on_every_way) return;
  }
  state_.assign(name, Value::unknown());
}

void Evaluator::declare(const Command& command, const std::vector<Assignment>& assignments) {
  const std::string& builtin = command.words[0].text();
  std::string options;
  std::vector<std::pair<std::string_view, std::optional<Value>>> variables;
  variables.reserve(assignments.size() + command.words.size());
  for (const Assignment& assignment : assignments)
    variables.emplace_back(assignment.name, value_of(assignment));
  for (auto word = command.words.begin() + 1; word != command.words.end(); ++word) {
    if (starts_with(word->text(), "-")) {
      options += word->text();
    } else if (!assigned_name(*word).empty()) {
      variables.emplace_back(assigned_name(*word), assigned_value(*word));
    } else if (leading_name(word->text()) == word->text()) {
      variables.emplace_back(word->text(), std::nullopt);
    } else {
      state_.doubt_all();
    }
  }
  if (options.find_first_of("fFp") != npos) return;  // Functions, or a listing.
  const bool may_be_local = builtin != "export" && builtin != "readonly";
  if (may_be_local && contains(options, 'n')) state_.doubt_all();  // Another name for any variable.
  for (auto& [name, value] : variables) {
    if (may_be_local && options.find_first_of("Ailnu") != npos) opaque_.emplace(name);
    if (builtin == "local" ||
        (may_be_local && reach_.call != nullptr && reach_.call->is_function && !contains(options, 'g')))
      make_local(name);
    const bool exports = builtin == "export" || contains(options, 'x');
    if (!value && !exports) continue;
    if (!value) {
      const Value* known = state_.find(name);
      value = known != nullptr ? *known : Value::unknown();
      for (const MappedText& item : value->items) state_.budget.spend(item.cost() + 1);
    }
    value->exported = exports;
    assign(name, *std::move(value));
  }
}

void Evaluator::apply_builtin(const Command& command) {
  const std::vector<Argument>& words = command.words;
  const std::string& name = words[0].text();
  if (is_one_of(name, "command,builtin") && words.size() > 1 &&
      is_one_of(words[1].text(), "eval,source,.,read,export,unset"))
    state_.forget_all();
  if (name == "eval") state_.forget_all(command.source);
  for (std::size_t i = 1; name == "trap" && i < words.size(); ++i) {
    for (const std::string_view variable : words_of_expression(words[i].text()))
      state_.escape(variable, command.source);
  }
  if (is_one_of(name, "source,.") && !only_activates(command)) return run_sourced(command);
  if (name == "shift" ||
      (name == "set" && words.size() > 1 && (words[1].text() == "--" || !contains("-+", words[1].text()[0]))))
    state_.assign(parameters, Value::unknown());
  if (is_one_of(name, "break,continue,return,exit")) jump(command);
  if (name == "read" && words.size() == 1) assign("REPLY", Value::unknown());
  for (std::size_t i = 1; i < words.size(); ++i) {
    const std::string& word = words[i].text();
    if (name == "let") calculate(words[i], words[i].used, state_);
    if (name == "set" &&
        (word == "allexport" || (word.size() < 8 && contains("-+", word[0]) && contains(word, 'a'))))
      exports_all_ = word[0] == '-' || words[i - 1].text()[0] == '-';
    const bool is_given = is_one_of(name, "read,getopts,mapfile,readarray") ||
                          (name == "printf" && words[i - 1].text() == "-v");
    if (!is_given && (name != "unset" || words[1].text() == "-f")) continue;
    const std::string_view variable = leading_name(word);
    if (!words[i].is_known() && !starts_with(words[i - 1].text(), "-")) state_.doubt_all();
    if (variable.empty() || (variable != word && word[variable.size()] != '[')) continue;
    // Unsetting a caller's local uncovers the variable behind it.
    const bool unsets = !is_given && variable == word && running_.empty();
    if (unsets) state_.unset(variable);
    if (!unsets) assign(variable, Value::unknown());
  }
}

void Evaluator::jump(const Command& command) {
  const std::string& name = command.words[0].text();
  // In a guide, `exit` leaves ssh or a container, and the reader goes on.
  if (name == "exit") alive_ = genre_ == Genre::guide && branches_ == 0;
  if (name == "return") return_from_call();
  if (!is_one_of(name, "break,continue") || reach_.loops.empty()) return;
  // With a count it may be for any loop around it.
  for (std::size_t i = command.words.size() > 1 ? 0 : reach_.loops.size() - 1; i < reach_.loops.size(); ++i) {
    Loop& loop = *reach_.loops[i];
    (name == "break" ? loop.leaving : loop.repeating).push_back(state_.way_since(loop.start));
  }
  alive_ = false;
}

}  // namespace detail::shell
TPUTOPO_END_NAMESPACE
