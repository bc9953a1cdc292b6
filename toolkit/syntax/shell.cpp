#include "syntax/shell.hpp"

#include <algorithm>

#include "syntax/shell_expressions.hpp"
#include "syntax/shell_words.hpp"
#include "tputopo/check/dump_reader.hpp"
#include "tputopo/slice/parse.hpp"

namespace tputopo::detail {
namespace {

/// As in `cat <<EOF | sed ...`, where the text is not yet what will be used.
bool is_piped_to_editor(std::string_view rest) {
  for (Fields stages{rest.substr(0, rest.find('\n')), '|'}; !stages.done();) {
    if (is_among(leading_name(trim(stages.next())), "sed,awk,perl,yq,jq")) return true;
  }
  return false;
}

class ShellReader {
 public:
  ShellReader(const Passage& script, ShellState& state, const std::function<void(const ShellCommand&)>& visit)
      : script_(script), text_(script.text()), state_(state), visit_(visit) {}

  void run() {
    for (skip_gap(); at_ < text_.size() && !exited_; skip_gap()) {
      const char c = peek();
      if (c == '<' || c == '>' || sees("&>") || (is_digit(c) && contains("<>", peek(1)))) {
        read_redirection();
      } else if (contains("\n;&|()", c)) {
        read_operator();
      } else if (!(command_.words.empty() && read_keyword()) && !read_assignment()) {
        for (ShellWord& word : words().read(WordReader::Mode::split)) add_word(std::move(word));
      }
    }
    finish_command();
    while (!open_.empty()) close();
  }

 private:
  /// What a later keyword or operator closes. All but `group` are branches.
  enum class Scope { branch, condition, case_patterns, case_arm, group, function };
  struct OpenScope {
    Scope kind;
    VariableNames compared;
  };
  static constexpr std::size_t most_words = 100'000;

  [[nodiscard]] char peek(std::size_t ahead = 0) const {
    return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0';
  }
  [[nodiscard]] bool sees(std::string_view start) const { return starts_with(text_.substr(at_), start); }
  [[nodiscard]] bool is_in(Scope scope) const { return !open_.empty() && open_.back().kind == scope; }
  [[nodiscard]] WordReader words() { return {text_, at_, state_}; }
  [[nodiscard]] std::size_t line_end(std::size_t from) const {
    return std::min(text_.find('\n', from), text_.size());
  }

  void skip_gap() {
    while (is_space(peek()) ? peek() != '\n' : sees("\\\n")) at_ += peek() == '\\' ? 2U : 1U;
    if (peek() == '#') at_ = line_end(at_);
  }

  /// A branch that is chosen by a variable's value may be meant for another value, so it hides that one.
  void open(Scope scope) {
    state_.require_depth(open_.size() + 1);
    open_.push_back({scope, std::exchange(compared_, {})});
    if (scope == Scope::function) state_.enter_function(std::exchange(function_, {}), text_);
    if (scope == Scope::function || scope == Scope::group) return;
    state_.enter_branch();
    for (const std::string& name : open_.back().compared) state_.hide(name);
  }

  /// What chose the branch also chooses the `else` or the next arm.
  void close() {
    if (open_.empty()) return;
    if (open_.back().kind != Scope::group) state_.leave_branch();
    for (const std::string& name : open_.back().compared) add_variables_of(name, state_, compared_);
    open_.pop_back();
  }

  void note_test(std::string_view test) {
    if (compares_values(test)) add_variables_of(test, state_, compared_);
    after_test_ = true;
  }

  void add_word(ShellWord word) {
    if (command_.words.size() < most_words) command_.words.push_back(std::move(word));
  }

  bool read_keyword() {
    const std::string_view word =
        text_.substr(at_, text_.substr(at_, 10).find_first_of(" \t\n;&|)")).substr(0, 10);
    if (is_in(Scope::case_patterns) && word != "esac") return false;
    if (!is_among(word, "if,then,elif,else,fi,while,until,do,done,case,esac,{,},!,time,function,$,[["))
      return false;
    at_ += word.size();
    if (is_among(word, "elif,else,fi,done,esac,}")) close();
    if (is_among(word, "then,else,do")) open(Scope::branch);
    if (word == "{") open(function_.empty() ? Scope::group : Scope::function);
    if (is_among(word, "if,elif,while,until,then,do")) awaits_branch_ = !is_among(word, "then,do");
    if (word == "case") {
      const std::string_view subject = text_.substr(at_, 256);
      add_variables_of(subject.substr(0, subject.find(" in")), state_, compared_);
      open(Scope::case_patterns);
    }
    if (word == "[[") {
      const std::size_t start = std::exchange(at_, std::min(text_.find("]]", at_), text_.size()));
      note_test(text_.substr(start, at_ - start));
    }
    if (word == "function") {
      skip_gap();
      function_ = words().read(WordReader::Mode::whole).front().text;
    }
    return true;
  }

  void read_operator() {
    const bool pair = peek() == peek(1) || sees(";&");
    const char c = peek();
    if (is_in(Scope::case_patterns)) {
      command_ = {};
      if (c == ')') open_.back().kind = Scope::case_arm;
    } else if (c == '(' && (pair || !command_.words.empty() || !function_.empty())) {
      // Arithmetic, a function's name, or a pattern.
      if (command_.words.size() == 1 && !pair && function_.empty())
        function_ = std::exchange(command_, {}).words[0].text;
      const std::size_t start = at_;
      words().skip_brackets();
      if (pair) apply_arithmetic(text_.substr(start, at_ - start), state_);
      if (pair && command_.words.empty()) note_test(text_.substr(start, at_ - start));
      return;
    } else {
      finish_command();
      if (c != '(' && is_in(Scope::condition) && !(c == '\n' && awaits_command_)) close();
      if (c == ')') close();
      if (c == '(') open(Scope::branch);
      if (pair && (c == '&' || c == '|')) {
        // What follows a success is taken to run, unless that was a test.
        if (c == '|' || after_test_) open(Scope::condition);
        awaits_command_ = true;
      }
      if (pair && c == ';' && is_in(Scope::case_arm)) {
        close();
        open(Scope::case_patterns);
      }
      if ((c == '\n' || c == ';') && !awaits_branch_) compared_.clear();
    }
    at_ += pair && contains("&|;", c) ? 2U : 1U;
    if (c == '\n') at_ = std::max(at_, std::exchange(after_here_documents_, 0));
  }

  void read_redirection() {
    if (is_digit(peek())) ++at_;
    const bool here_document = sees("<<") && !sees("<<<");
    const bool strips_tabs = sees("<<-");
    while (contains("<>&", peek())) ++at_;
    if (strips_tabs) ++at_;
    if (peek() == '(') return words().skip_brackets();
    skip_gap();
    const ShellWord target = words().read(WordReader::Mode::whole).front();
    if (here_document) read_here_document(target, strips_tabs);
  }

  void read_here_document(const ShellWord& end, bool strips_tabs) {
    std::size_t at = after_here_documents_;
    if (at == 0) {
      for (at = line_end(at_); at < text_.size() && text_[at - 1] == '\\';) at = line_end(at + 1);
      at = std::min(at + 1, text_.size());
    }
    ShellWord body{{}, at};
    while (at < text_.size()) {
      std::string_view line = text_.substr(at, line_end(at) - at);
      at = std::min(at + line.size() + 1, text_.size());
      if (trim(line) == end.text) break;
      if (strips_tabs) line.remove_prefix(std::min(line.find_first_not_of('\t'), line.size()));
      body.text.append(line).push_back('\n');
    }
    after_here_documents_ = at;
    if (is_piped_to_editor(text_.substr(at_, 256))) return;
    if (text_.substr(end.offset, end.size) == end.text) {
      std::size_t inner = 0;
      body.text = WordReader{body.text, inner, state_}.read(WordReader::Mode::here_document).front().text;
    }
    command_.here_documents.push_back(std::move(body));
  }

  [[nodiscard]] bool declares() const {
    return !command_.words.empty() &&
           is_among(command_.words[0].text, "export,declare,typeset,readonly,local");
  }

  bool read_assignment() {
    const std::string name{leading_name(text_.substr(at_))};
    const bool appends = peek(name.size()) == '+';
    if (name.empty() || peek(name.size() + (appends ? 1 : 0)) != '=' ||
        !(command_.words.empty() || declares() ||
          (command_.words.size() == 1 && command_.words[0].text == "env")))
      return false;
    at_ += name.size() + (appends ? 2 : 1);
    const std::size_t start = at_;
    const ShellValue* before = state_.find(name);
    ShellValue value = !appends ? ShellValue{{}} : (before == nullptr ? ShellValue{} : *before);
    for (const std::string& item : value.items) state_.spend(item.size() + 1);
    const bool array = peek() == '(';
    for (const ShellWord& word : array ? read_array() : words().read(WordReader::Mode::whole)) {
      if (array || value.items.empty()) value.items.emplace_back();
      (array ? value.items.back() : value.items.front()) += word.text;
      value.is_default = value.is_default || word.is_default;
    }
    // Only a short value with a digit can state a slice, and finding a position takes time.
    const std::string_view first = value.items.empty() ? std::string_view{} : value.items[0];
    if (!checked_variable(name).empty() ||
        (first.size() < 40 && std::any_of(first.begin(), first.end(), is_digit)))
      value.where = script_.locate(start, at_ - start);
    if (command_.own_variables.size() < most_words)
      command_.own_variables.emplace_back(name, std::move(value));
    return true;
  }

  std::vector<ShellWord> read_array() {
    std::vector<ShellWord> items;
    for (++at_, skip_gap(); at_ < text_.size() && peek() != ')'; skip_gap()) {
      if (contains("\n;&|<>(", peek())) ++at_;
      for (ShellWord& word : words().read(WordReader::Mode::split)) {
        if (items.size() < most_words) items.push_back(std::move(word));
      }
    }
    at_ = std::min(at_ + 1, text_.size());
    return items;
  }

  /// The builtins that change variables.
  void apply_command() {
    const std::vector<ShellWord>& all = command_.words;
    const std::string& name = all[0].text;
    const bool exports = name == "export" || (declares() && all.size() > 1 && all[1].text == "-x");
    for (std::size_t i = 1; i < all.size() && (i == 1 || name != "for"); ++i) {
      if (name == "let" || declares()) apply_arithmetic(all[i].text, state_);
      if (declares() && starts_with(all[i].text, unknown_word)) state_.doubt_all();
      if (leading_name(all[i].text) != all[i].text) continue;
      if (exports) state_.mark_exported(all[i].text);
      if (name == "unset") state_.assign(all[i].text, {{}, {}, false, false, true});
      if (is_among(name, "read,for,select,getopts,mapfile,readarray,local") || all[i - 1].text == "-v")
        state_.assign(all[i].text, {});
    }
    for (auto& variable : command_.own_variables) variable.second.exported = exports || !declares();
    if (name == "eval" || (is_among(name, "source,.") && all.size() > 1 &&
                           !contains(all[1].text, "activate") && !contains(all[1].text, "conda")))
      state_.forget_all();
    if (contains(name, "]=")) state_.assign(std::string{leading_name(name)}, {});
    if (name == "[" || name == "test") note_test(text_.substr(all[0].offset, at_ - all[0].offset));
    // A bare `exit` is also how a transcript leaves ssh.
    exited_ = name == "exit" && all.size() > 1 && open_.empty() &&
              (all[0].offset == 0 || text_[all[0].offset - 1] == '\n');
    state_.call(name);
  }

  void finish_command() {
    const bool only_assigns = command_.words.empty() || declares();
    if (!command_.words.empty() || !command_.own_variables.empty()) {
      after_test_ =
          !only_assigns && !is_among(command_.words[0].text, "cd,pip,pip3,set,source,echo,mkdir,git,unset");
      awaits_command_ = false;
    }
    if (!only_assigns) visit_(command_);
    if (!command_.words.empty()) apply_command();
    for (const auto& [name, value] : command_.own_variables) {
      if (only_assigns) state_.assign(name, value);
    }
    command_ = {};
  }

  const Passage& script_;
  std::string_view text_;
  ShellState& state_;
  const std::function<void(const ShellCommand&)>& visit_;
  std::size_t at_ = 0;
  std::size_t after_here_documents_ = 0;  ///< Where the next line starts, if here-documents come before it.
  ShellCommand command_;
  std::vector<OpenScope> open_;
  VariableNames compared_;  ///< By the tests that choose the next branch.
  std::string function_;    ///< The name of the function whose body comes next.
  bool after_test_ = false;
  bool awaits_command_ = false;
  bool awaits_branch_ = false;  ///< Between `if` and `then`.
  bool exited_ = false;
};

}  // namespace

void read_shell(const Passage& script, ShellState& state,
                const std::function<void(const ShellCommand&)>& visit) {
  ShellReader{script, state, visit}.run();
}

}  // namespace tputopo::detail
