// Statements: bash's grammar, by recursive descent.
#include <utility>

#include "syntax/shell/parser.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail::shell {
namespace {

using StatementKind = Statement::Kind;

Statement statement_of(StatementKind kind, Statement first) {
  Statement parent{kind, first.source};
  parent.children.push_back(std::move(first));
  return parent;
}

/// Of "$ " or "me@host:~$ " at the start of a line; else 0.
std::size_t prompt_size(std::string_view line) {
  line = line.substr(0, 128);
  const std::size_t end = line.find_first_of(" \n");
  if (end == npos || end == 0 || line[end] != ' ' || line[end - 1] != '$') return 0;
  return end == 1 || (contains(line.substr(0, end), '@') && !contains(line.substr(0, end), '=')) ? end + 1
                                                                                                 : 0;
}

bool has_prompt(std::string_view text) {
  for (Fields lines{text, '\n'}; !lines.done();) {
    if (prompt_size(trim(lines.next())) != 0) return true;
  }
  return false;
}

/// {% if x %} and {{- end }}, as opposed to {{ x }}, which stands for a value.
bool is_directive(std::string_view placeholder) {
  if (!starts_with(placeholder, "{")) return false;
  const std::string_view inside =
      placeholder.substr(std::min(placeholder.find_first_not_of("{- "), placeholder.size()));
  return placeholder[1] == '%' || is_one_of(leading_name(inside), "if,else,end,range,with");
}

}  // namespace

bool is_declaration(std::string_view command) {
  return is_one_of(command, "export,declare,typeset,readonly,local");
}

Script parse_script(std::string_view text, Genre genre, std::string_view file) {
  Script script;
  Parser{text, script, file}.read_script(genre);
  return script;
}

void Parser::read_script(Genre genre) {
  // Each refusal may have scanned to the end of the text.
  constexpr std::size_t most_rescans = 32;
  const bool is_transcript = genre == Genre::guide && has_prompt(text_);
  std::size_t rescanned = 0;
  for (skip_lines(); !done(); skip_lines()) {
    const std::size_t prompt = prompt_size(rest());
    const std::size_t start = at_ += prompt;
    std::size_t end = line_end(start);
    while (end < text_.size() && text_[end - 1] == '\\') end = line_end(end + 1);
    Parser line = within({start, is_transcript && prompt == 0 ? end : text_.size()});
    std::vector<Statement> statements;
    try {
      line.read_line(statements);
      at_ = line.at_;
    } catch (const Refusal& refusal) {
      rescanned += text_.size() - start;
      at_ = rescanned > most_rescans * text_.size() + (std::size_t{1} << 20U) ? text_.size() : end;
      count_node();
      statements = {{StatementKind::unread, {start, at_}, refusal.reason}};
    }
    for (Statement& statement : statements) script_.body.children.push_back(std::move(statement));
  }
}

/// What bash parses before it runs any of it.
void Parser::read_line(std::vector<Statement>& statements) {
  for (skip_blanks(); !done() && peek() != '\n'; skip_blanks()) statements.push_back(read_terminated());
  if (take("\n")) read_here_documents();
}

void Parser::skip_blanks() {
  while (is_blank(peek()) || sees("\\\n")) at_ += peek() == '\\' ? 2U : 1U;
  if (peek() == '#') at_ = line_end(at_);
}

void Parser::skip_lines() {
  for (skip_blanks(); take("\n"); skip_blanks()) read_here_documents();
}

std::string_view Parser::keyword() const {
  const std::string_view near = rest().substr(0, 10);
  return near.substr(0, near.find_first_of(" \t\n;&|<>()"));
}

bool Parser::take_keyword(std::string_view word) { return keyword() == word && take(word); }

void Parser::expect_keyword(std::string_view word, const char* otherwise) {
  if (!take_keyword(word)) throw Refusal{otherwise};
}

bool Parser::ends_sequence() const {
  return done() || peek() == ')' || sees(";;") || sees(";&") ||
         is_one_of(keyword(), "then,elif,else,fi,do,done,esac,}");
}

Statement Parser::read_sequence() {
  const Level level{*this};
  Statement sequence{StatementKind::sequence};
  for (skip_lines(); !ends_sequence(); skip_lines()) sequence.children.push_back(read_terminated());
  return sequence;
}

Statement Parser::read_body() {
  Statement body = read_sequence();
  if (body.children.empty()) throw Refusal{"a block has no command"};
  return body;
}

Statement Parser::read_terminated() {
  Statement chain = read_chain();
  if (take("&")) return statement_of(StatementKind::subshell, std::move(chain));
  if (!ends_sequence() && peek() != '\n' && !take(";") && chain.kind != StatementKind::directive)
    throw Refusal{"a command goes on where it must end"};
  return chain;
}

Statement Parser::read_chain() {
  Statement first = read_pipeline();
  if (!sees("&&") && !sees("||")) return first;
  Statement chain = statement_of(StatementKind::chain, std::move(first));
  while (take("&&") || take("||")) {
    const bool after_failure = text_[at_ - 1] == '|';
    skip_lines();
    chain.children.push_back(read_pipeline());
    chain.children.back().after_failure = after_failure;
  }
  return chain;
}

Statement Parser::read_pipeline() {
  while (take_keyword("!") || take_keyword("time") || take_keyword("coproc")) skip_blanks();
  Statement first = read_statement();
  if (peek() != '|' || sees("||")) return first;
  Statement pipeline = statement_of(StatementKind::pipeline, std::move(first));
  while (!sees("||") && (take("|&") || take("|"))) {
    skip_lines();
    pipeline.children.push_back(read_statement());
  }
  return pipeline;
}

Statement Parser::read_statement() {
  count_node();
  const std::size_t start = at_;
  Statement statement = read_unredirected();
  if (statement.kind != StatementKind::command) statement.source = {start, at_};
  for (skip_blanks(); read_redirection(statement);) skip_blanks();
  return statement;
}

Statement Parser::read_unredirected() {
  if (ends_sequence()) throw Refusal{"a command is missing"};
  if (const std::size_t size = placeholder_size(); is_directive(rest().substr(0, size))) {
    at_ += size;
    return {StatementKind::directive};
  }
  if (Word sum{{}, {at_, at_}}; read_arithmetic(sum.parts)) {
    Statement statement{StatementKind::arithmetic};
    statement.words.push_back(std::move(sum));
    return statement;
  }
  if (take("(")) {
    Statement body = read_body();
    if (!take(")")) throw Refusal{"a ( is never closed"};
    return statement_of(StatementKind::subshell, std::move(body));
  }
  if (take_keyword("{")) {
    Statement body = read_body();
    expect_keyword("}", "a { is never closed");
    return body;
  }
  if (take_keyword("while") || take_keyword("until")) {
    Statement loop = statement_of(StatementKind::loop, read_body());
    loop.children.push_back(read_loop_body());
    return loop;
  }
  if (take_keyword("if")) return read_choice();
  if (take_keyword("for") || take_keyword("select")) return read_each();
  if (take_keyword("case")) return read_cases();
  if (take_keyword("[[")) return read_test();
  if (!take_keyword("function")) return read_command();
  skip_blanks();
  const Span name = read_word().source;
  return read_function(text_.substr(name.begin, name.size()));
}

Statement Parser::read_choice() {
  Statement choice{StatementKind::choice};
  do {
    choice.children.push_back(read_body());
    expect_keyword("then", "an if has no then");
    choice.children.push_back(read_body());
  } while (take_keyword("elif"));
  if (take_keyword("else")) choice.children.push_back(read_body());
  expect_keyword("fi", "an if has no fi");
  return choice;
}

Statement Parser::read_loop_body() {
  skip_lines();
  if (keyword() == "{") return read_unredirected();
  expect_keyword("do", "a loop has no do");
  Statement body = read_body();
  expect_keyword("done", "a loop has no done");
  return body;
}

Statement Parser::read_each() {
  skip_blanks();
  if (sees("((")) {
    // The three expressions of for (( ; ; )) count as one test, which makes what they assign unknown.
    Statement loop = statement_of(StatementKind::loop, read_unredirected());
    skip_blanks();
    take(";");
    loop.children.push_back(read_loop_body());
    return loop;
  }
  const Span name = read_word().source;
  if (name.size() == 0) throw Refusal{"a for has no variable"};
  Statement each{StatementKind::each, {}, text_.substr(name.begin, name.size())};
  skip_lines();
  if (take_keyword("in")) {
    for (skip_blanks(); sees_word(); skip_blanks()) each.words.push_back(read_word());
  }
  take(";");
  each.children.push_back(read_loop_body());
  return each;
}

Statement Parser::read_cases() {
  Statement cases{StatementKind::cases};
  skip_blanks();
  cases.words.push_back(read_word());
  skip_lines();
  expect_keyword("in", "a case has no in");
  for (skip_lines(); !take_keyword("esac"); skip_lines()) {
    std::vector<Word> patterns;
    take("(");
    do {
      skip_blanks();
      if (!sees_word()) throw Refusal{"a case has no esac"};
      patterns.push_back(read_word());
      skip_blanks();
    } while (take("|"));
    if (!take(")")) throw Refusal{"a pattern of a case has no )"};
    Statement& arm = cases.children.emplace_back(read_sequence());
    arm.words = std::move(patterns);
    arm.falls_through = take(";;&") || take(";&");
    if (!arm.falls_through && !take(";;") && keyword() != "esac") throw Refusal{"a case has no esac"};
  }
  return cases;
}

Statement Parser::read_test() {
  Statement test{StatementKind::test};
  // In here, the shell's operators are those of the test, or part of a regular expression.
  for (; !take_keyword("]]"); take("\\\n")) {
    if (done()) throw Refusal{"a [[ is never closed"};
    if (peek() == '#' && is_space(text_[at_ - 1])) at_ = line_end(at_);
    if (sees_word()) {
      test.words.push_back(read_word());
    } else {
      ++at_;
    }
  }
  return test;
}

Statement Parser::read_function(std::string_view name) {
  const Level level{*this};
  skip_blanks();
  if (const std::size_t start = at_; take("(")) {
    skip_blanks();
    if (!take(")")) at_ = start;
  }
  skip_lines();
  Statement function = statement_of(StatementKind::function, read_statement());
  if (function.children[0].kind == StatementKind::command) throw Refusal{"a function has no body"};
  function.name = name;
  return function;
}

Statement Parser::read_command() {
  Statement command{StatementKind::command, {at_, at_}};
  std::string_view name;
  for (;; skip_blanks()) {
    if (!read_redirection(command) &&
        !((command.words.empty() || is_declaration(name)) && read_assignment(command))) {
      if (!sees_word()) break;
      const Span word = command.words.emplace_back(read_word()).source;
      if (command.words.size() == 1) name = text_.substr(word.begin, word.size());
    }
    command.source.end = at_;
  }
  if (peek() == '(' && command.words.size() == 1 && starts_with(trim(rest().substr(1, 16)), ")"))
    return read_function(name);
  if (peek() == '(') throw Refusal{"a ( stands among the words of a command"};
  if (command.source.size() == 0) throw Refusal{"a command is missing"};
  return command;
}

bool Parser::read_assignment(Statement& command) {
  Assignment assignment{leading_name(rest())};
  std::string_view after = rest().substr(assignment.name.size(), 256);
  const std::size_t longest = after.size();
  if (const std::size_t end = after.find_first_of("]\n"); starts_with(after, "[") && end != npos) {
    assignment.kind = Assignment::Kind::element;
    after.remove_prefix(end + 1);
  }
  assignment.appends = strip_prefix(after, "+");
  if (assignment.name.empty() || !strip_prefix(after, "=")) return false;
  count_node();
  const std::size_t end = at_ + assignment.name.size() + longest - after.size();
  if (assignment.kind == Assignment::Kind::element) {
    at_ += assignment.name.size() + 1;
    WordPart index{WordPart::Kind::arithmetic, {at_, end}};
    read_until_closed(index.operand, '[', ']');
    assignment.values.push_back({{std::move(index)}});
  }
  assignment.source.begin = at_ = std::max(at_, end);
  if (take("(")) {
    const Level level{*this};
    if (assignment.kind == Assignment::Kind::scalar) assignment.kind = Assignment::Kind::array;
    for (skip_lines(); !take(")"); skip_lines()) {
      if (!sees_word()) throw Refusal{"an array is never closed"};
      if (peek() == '[') assignment.kind = Assignment::Kind::element;
      assignment.values.push_back(read_word());
    }
  } else {
    assignment.values.push_back(read_word());
  }
  assignment.source.end = at_;
  command.assignments.push_back(std::move(assignment));
  return true;
}

bool Parser::read_redirection(Statement& statement) {
  const std::size_t start = at_;
  while (is_digit(peek()) && at_ < start + 4) ++at_;
  std::string_view sign;
  for (const std::string_view known :
       {"<<<", "<<-", "<<", "<&", "<>", "<", ">>", ">&", ">|", ">", "&>>", "&>"}) {
    if (sign.empty() && sees(known) && !sees_word() && (known[0] != '&' || at_ == start)) sign = known;
  }
  if (sign.empty()) {
    at_ = start;
    return false;
  }
  at_ += sign.size();
  skip_blanks();
  if (!sees_word()) throw Refusal{"a redirection has no target"};
  Word target = read_word();
  if (sign != "<<" && sign != "<<-") {
    statement.redirections.push_back(std::move(target));
    return true;
  }
  AwaitedDocument document{script_.here_documents.size(), {}, true, sign == "<<-"};
  for (const WordPart& part : target.parts) {
    document.end += text_.substr(part.source.begin, part.source.size());
    document.expands = document.expands && !part.quoted;
  }
  statement.here_documents.push_back(document.index);
  script_.here_documents.emplace_back();
  awaited_.push_back(std::move(document));
  return true;
}

}  // namespace detail::shell
TPUTOPO_END_NAMESPACE
