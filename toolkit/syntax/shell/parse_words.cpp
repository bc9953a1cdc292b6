// Words: quotes, expansions, placeholders and here-documents.
#include <utility>

#include "syntax/shell/parser.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail::shell {
namespace {

using PartKind = WordPart::Kind;

/// A variable's name, a positional parameter or a special one.
std::string_view parameter_name(std::string_view text, bool in_braces) {
  if (const std::string_view name = leading_name(text); !name.empty()) return name;
  if (text.empty() || !(is_digit(text[0]) || contains("@*#?$!-", text[0]))) return {};
  return text.substr(0, in_braces && is_digit(text[0]) ? text.find_first_not_of("0123456789") : 1);
}

}  // namespace

void Parser::count_node() {
  constexpr std::size_t most_nodes = 1'000'000;
  if (++script_.nodes > most_nodes)
    fail({file_, ": its shell code is past the limit of 1 million words and commands"});
}

Parser Parser::within(Span bytes) const {
  Parser inner{text_.substr(0, bytes.end), script_, file_};
  inner.at_ = bytes.begin;
  inner.depth_ = depth_;
  return inner;
}

/// Of <CLUSTER>, <your zone> or {{ x }}, which a person or a template engine fills in; else 0.
std::size_t Parser::placeholder_size() const {
  const std::string_view near = rest().substr(0, 256);
  if (sees("{{") || sees("{%")) {
    const std::size_t end = near.find(peek(1) == '{' ? "}}" : "%}");
    return end == npos || contains(near.substr(0, end), '\n') ? 0 : end + 2;
  }
  if (peek() != '<' || !(is_word_char(peek(1)) || peek(1) == '/')) return 0;
  const std::size_t end = near.find_first_of("<>\n;&$`", 1);
  if (end == npos || near[end] != '>') return 0;
  // But `sort <in >out` and `read x <in 2>out` are two redirections.
  const bool redirects = is_blank(near[end - 1]) || (is_digit(near[end - 1]) && is_blank(near[end - 2]));
  return redirects ? 0 : end + 1;
}

bool Parser::sees_word() const {
  return !done() &&
         (!contains(" \t\n;&|<>()", peek()) || sees("<(") || sees(">(") || placeholder_size() != 0);
}

void Parser::add(Parts& parts, WordPart part) {
  count_node();
  parts.push_back(std::move(part));
}

void Parser::add_text(Parts& parts, std::size_t size, bool quoted) {
  const std::size_t start = std::exchange(at_, at_ + size);
  if (!parts.empty() && parts.back().kind == PartKind::text && parts.back().quoted == quoted &&
      parts.back().source.end == start) {
    parts.back().source.end = at_;
  } else {
    add(parts, {PartKind::text, {start, at_}, quoted});
  }
}

void Parser::add_unknown(Parts& parts, std::size_t size) {
  add(parts, {PartKind::unknown, {at_, at_ + size}});
  at_ += size;
}

Word Parser::read_word() {
  Word word{{}, {at_, at_}};
  while (sees_word()) {
    if (const std::size_t size = placeholder_size()) {
      add_unknown(word.parts, size);
    } else if (contains("<>", peek())) {
      at_ += 2;
      read_substitution(word.parts, at_ - 2, false);
    } else if (contains("?*+@!", peek()) && peek(1) == '(') {
      add_unknown(word.parts, 2);  // An extended pattern.
      read_until_closed(word.parts, '(', ')');
    } else {
      read_part(word.parts, false);
    }
  }
  word.source.end = at_;
  return word;
}

void Parser::read_part(Parts& parts, bool quoted) {
  if (peek() == '$') return read_dollar(parts, quoted);
  if (peek() == '`') return read_backticks(parts, quoted);
  if (peek() == '\\') return read_backslash(parts, quoted ? "$`\\\"" : "");
  if (peek() == '"') return read_double_quoted(parts);
  if (peek() == '\'' && !quoted) return read_single_quoted(parts);
  add_text(parts, 1, quoted);
}

/// With no `escapable`, any character is.
void Parser::read_backslash(Parts& parts, std::string_view escapable) {
  if (take("\\\n")) return;
  const bool escapes = at_ + 1 < text_.size() && (escapable.empty() || contains(escapable, peek(1)));
  if (escapes) ++at_;
  add_text(parts, 1, true);
}

void Parser::read_single_quoted(Parts& parts) {
  const std::size_t end = text_.find('\'', ++at_);
  if (end == npos) throw Refusal{"a ' is never closed"};
  add_text(parts, end - at_, true);
  ++at_;
}

void Parser::read_c_quoted(Parts& parts) {
  for (add_text(parts, 0, true); !take("'");) {
    if (done()) throw Refusal{"a $' is never closed"};
    const std::size_t escape = find_char("nt\\'\"", peek(1));
    if (peek() != '\\') {
      add_text(parts, 1, true);
    } else if (escape == npos) {
      add_unknown(parts, std::min<std::size_t>(2, rest().size()));
    } else {
      add(parts, {PartKind::escape, {at_, at_ + 2}, true, "\n\t\\'\""[escape]});
      at_ += 2;
    }
  }
}

void Parser::read_double_quoted(Parts& parts) {
  ++at_;
  if (peek() == '"') add_text(parts, 0, true);
  while (!take("\"")) {
    if (done()) throw Refusal{"a \" is never closed"};
    read_part(parts, true);
  }
}

void Parser::read_until_closed(Parts& parts, char opener, char closer) {
  for (std::size_t open = 0; open > 0 || !take({&closer, 1});) {
    if (done()) throw Refusal{"a bracket is never closed"};
    if (peek() == opener) ++open;
    if (peek() == closer) --open;
    read_part(parts, false);
  }
}

void Parser::read_dollar(Parts& parts, bool quoted) {
  const std::size_t start = at_++;
  if (sees("{{") && placeholder_size() != 0) return add_unknown(parts, placeholder_size());
  if (take("{")) return read_braces(parts, quoted);
  if (!quoted && take("'")) return read_c_quoted(parts);
  if (!quoted && peek() == '"') return read_double_quoted(parts);
  if (WordPart sum{PartKind::arithmetic, {}, quoted}; read_arithmetic(sum.operand)) {
    sum.source = {start, at_};
    return add(parts, std::move(sum));
  }
  if (take("(")) return read_substitution(parts, start, quoted);
  const std::string_view name = parameter_name(rest(), false);
  if (name.empty()) {
    at_ = start;
    return add_text(parts, 1, quoted);
  }
  at_ += name.size();
  add(parts, {PartKind::parameter, {start, at_}, quoted, '\0', name});
}

void Parser::read_braces(Parts& parts, bool quoted) {
  const Level level{*this};
  WordPart part{PartKind::parameter, {at_ - 2, at_}, quoted};
  part.name = parameter_name(rest(), true);
  at_ += part.name.size();
  for (const std::string_view operation :
       {":-", ":=", ":?", ":+", "-", "=", "?", "+", "##", "#", "%%", "%", "[@]", "[*]"}) {
    if (part.operation.empty() && take(operation)) part.operation = operation;
  }
  if (part.name.empty() || (peek() != '}' && (part.operation.empty() || part.operation[0] == '[')))
    part.operation = "?!";
  while (!take("}")) {
    if (done()) throw Refusal{"a ${ is never closed"};
    // In a pattern, quotes count even within double quotes.
    const bool is_pattern = !part.operation.empty() && contains("#%?", part.operation[0]);
    read_part(part.operand, quoted && !is_pattern && !sees("\\}") && !sees("$'"));
  }
  part.source.end = at_;
  add(parts, std::move(part));
}

/// False, having read nothing, unless (( starts an expression here. It may also be two subshells.
bool Parser::read_arithmetic(Parts& expression) {
  if (!sees("((")) return false;
  // Looking ahead, rather than trying both ways, keeps the time linear.
  const std::string_view near = rest().substr(0, 4096);
  std::size_t end = 2;
  for (std::size_t open = 0; end < near.size() && (open > 0 || near[end] != ')'); ++end) {
    if (near[end] == '(') ++open;
    if (near[end] == ')') --open;
  }
  if (!starts_with(near.substr(end), "))")) return false;
  const Level level{*this};
  at_ += 2;
  read_until_closed(expression, '(', ')');
  if (!take(")")) throw Refusal{"a (( is never closed"};
  return true;
}

void Parser::read_substitution(Parts& parts, std::size_t start, bool quoted) {
  WordPart part{PartKind::substitution, {}, quoted};
  std::vector<AwaitedDocument> outer = std::exchange(awaited_, {});
  part.body = &script_.substitutions.emplace_back(read_sequence());
  if (!take(")")) throw Refusal{"a $( is never closed"};
  outer.insert(outer.end(), awaited_.begin(), awaited_.end());
  awaited_ = std::move(outer);
  part.source = {start, at_};
  add(parts, std::move(part));
}

void Parser::read_backticks(Parts& parts, bool quoted) {
  const std::size_t start = at_;
  for (++at_; !take("`"); at_ += peek() == '\\' ? 2U : 1U) {
    if (done()) throw Refusal{"a ` is never closed"};
  }
  WordPart part{PartKind::substitution, {start, at_}, quoted};
  // bash takes a level of backslashes off before it parses these, and only when it runs them.
  const std::string_view inside = text_.substr(start, at_ - start);
  try {
    if (!contains(inside, "\\`") && !contains(inside, "\\$") && !contains(inside, "\\\\"))
      part.body = &script_.substitutions.emplace_back(within({start + 1, at_ - 1}).read_sequence());
  } catch (const Refusal&) {
    part.kind = PartKind::unknown;
  }
  add(parts, std::move(part));
}

void Parser::read_here_documents() {
  for (const AwaitedDocument& document : std::exchange(awaited_, {})) {
    Span body{at_, text_.size()};
    while (!done()) {
      const std::size_t start = std::exchange(at_, std::min(line_end(at_) + 1, text_.size()));
      std::string_view line = text_.substr(start, line_end(start) - start);
      if (document.strips_tabs) line.remove_prefix(std::min(line.find_first_not_of('\t'), line.size()));
      if (!strip_prefix(line, document.end) || !(line.empty() || line[0] == ')')) continue;
      if (!line.empty()) at_ = line_end(start) - line.size();  // It also closes a substitution.
      body.end = start;
      break;
    }
    try {
      script_.here_documents[document.index] =
          within(body).read_here_document(document.expands, document.strips_tabs);
    } catch (const Refusal&) {
      script_.here_documents[document.index] = {{{PartKind::unknown, body}}, body};
    }
  }
}

Word Parser::read_here_document(bool expands, bool strips_tabs) {
  Word body{{}, {at_, text_.size()}};
  while (!done()) {
    if (strips_tabs && text_[at_ - 1] == '\n')
      at_ = std::min(text_.find_first_not_of('\t', at_), text_.size());
    if (expands && peek() == '\\') {
      read_backslash(body.parts, "$`\\");
    } else if (expands && contains("$`", peek())) {
      read_part(body.parts, true);
    } else if (!done()) {
      add_text(body.parts, 1, true);
    }
  }
  return body;
}

}  // namespace detail::shell
TPUTOPO_END_NAMESPACE
