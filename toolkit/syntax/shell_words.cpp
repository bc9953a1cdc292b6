#include "syntax/shell_words.hpp"

#include <algorithm>
#include <utility>

#include "tputopo/check/dump_reader.hpp"

namespace tputopo::detail {

std::vector<ShellWord> WordReader::read(Mode mode) {
  state_.require_depth(depth_);
  mode_ = mode;
  const std::size_t start = at_;
  if (mode != Mode::split) put("");
  if (mode == Mode::here_document) read_double_quoted('\0');
  while (at_ < text_.size() && !is_space(peek()) && !contains(";&|<>()", peek())) read_unquoted();
  for (ShellWord& word : words_) word = {std::move(word.text), start, at_ - start, has_default_};
  return std::move(words_);
}

void WordReader::put(std::string_view text) {
  if (!in_word_) words_.emplace_back();
  in_word_ = true;
  words_.back().text += text;
}

void WordReader::put_expansion(std::string_view text, bool quoted) {
  state_.spend(text.size());
  if (quoted || mode_ != Mode::split) return put(text);
  for (const char& c : text) {
    if (is_space(c) && in_word_) state_.spend(sizeof(ShellWord));
    if (is_space(c)) in_word_ = false;
    if (!is_space(c)) put({&c, 1});
  }
}

void WordReader::put_value(const ShellValue* value, bool all_items, bool quoted) {
  if (value == nullptr) return put(unknown_word);
  has_default_ = has_default_ || value->is_default;
  for (std::size_t i = 0; i < value->items.size() && (all_items || i == 0); ++i) {
    if (i > 0) put_expansion(" ", false);
    put_expansion(value->items[i], quoted);
  }
}

void WordReader::read_unquoted() {
  const char c = peek();
  if (c == '$') return read_dollar(false);
  if (c == '`') return skip_backticks();
  if (c == '\'') return read_single_quoted(false);
  if (c == '\\' && peek(1) != '\n' && at_ + 1 < text_.size()) put(text_.substr(at_ + 1, 1));
  if (c != '\\' && c != '"') put(text_.substr(at_, 1));
  advance(c == '\\' ? 2 : 1);
  if (c == '"') read_double_quoted('"');
}

void WordReader::read_double_quoted(char end) {
  if (!starts_with(text_.substr(at_), "${")) put("");  // An empty array gives no word, even in quotes.
  std::size_t joined_lines = 0;
  while (at_ < text_.size() && (end == '\0' || peek() != end)) {
    // Empty lines stand in for those that a here-document joins, so that later ones keep their numbers.
    if (end == '\0' && peek() == '\\' && peek(1) == '\n') ++joined_lines;
    if (peek() == '\n') put(std::string(std::exchange(joined_lines, 0), '\n'));
    if (peek() == '$') {
      read_dollar(true);
    } else if (peek() == '`') {
      skip_backticks();
    } else {
      const bool escape =
          peek() == '\\' && at_ + 1 < text_.size() && (contains("$`\\\n", peek(1)) || peek(1) == end);
      if (!escape || peek(1) != '\n') put(text_.substr(escape ? at_ + 1 : at_, 1));
      advance(escape ? 2 : 1);
    }
  }
  if (at_ == text_.size() && end != '\0') put(unknown_word);
  advance(1);
}

void WordReader::read_single_quoted(bool escapes) {
  put("");
  for (advance(1); at_ < text_.size() && peek() != '\''; advance(1)) {
    std::size_t escape = npos;
    if (escapes && peek() == '\\') {
      advance(1);
      escape = std::min<std::size_t>(find_char("nt\\'\"", peek()), 5);
    }
    put(escape == npos ? text_.substr(at_, 1) : std::string_view{"\n\t\\'\"\x01"}.substr(escape, 1));
  }
  if (at_ == text_.size()) put(unknown_word);
  advance(1);
}

void WordReader::skip_backticks() {
  for (advance(1); at_ < text_.size() && peek() != '`';) advance(peek() == '\\' ? 2 : 1);
  advance(1);
  put(unknown_word);
}

void WordReader::skip_brackets() {
  std::string closers;
  do {
    const char c = peek();
    const char innermost = closers.empty() ? '\0' : closers.back();
    if (c == innermost) {
      if (!closers.empty()) closers.pop_back();
    } else if (c == '\\') {
      advance(1);
    } else if (c == '\'' && innermost == ')') {
      at_ = std::min(text_.find('\'', at_ + 1), text_.size());
    } else if (c == '#' && innermost == ')' && is_space(text_[at_ - 1])) {
      at_ = std::min(text_.find('\n', at_), text_.size());
    } else if (c == '"' || ((c == '(' || c == '{') && (innermost != '"' || text_[at_ - 1] == '$'))) {
      closers += "\")}"[find_char("\"({", c)];
      state_.require_depth(depth_ + closers.size());
    }
    advance(1);
  } while (!closers.empty() && at_ < text_.size());
}

void WordReader::read_dollar(bool quoted) {
  advance(1);
  const char c = peek();
  const std::size_t start = at_;
  const std::string_view name = leading_name(text_.substr(at_));
  if (c == '(' || c == '{') {
    skip_brackets();
    if (c == '(' || text_[at_ - 1] != '}') return put(unknown_word);
    read_braces(text_.substr(start + 1, at_ - start - 2), quoted);
  } else if (c == '\'' && !quoted) {
    read_single_quoted(true);
  } else if (!name.empty()) {
    advance(name.size());
    put_value(state_.find(name), false, quoted);
  } else if (is_digit(c) || contains("@*#?$!-", c)) {
    advance(1);
    put(unknown_word);
  } else {
    put("$");
  }
}

void WordReader::read_braces(std::string_view inside, bool quoted) {
  std::size_t end = 0;
  while (end < inside.size() && is_word_char(inside[end])) ++end;
  const std::string name{inside.substr(0, end)};
  std::string_view rest = inside.substr(end);
  const ShellValue* value = state_.find(name);
  if (rest.empty() || rest == "[@]") return put_value(value, !rest.empty(), quoted);
  const bool or_empty = strip_prefix(rest, ":");
  if (name.empty() || rest.empty() || !contains("-=?", rest.front())) return put(unknown_word);
  const bool lacks =
      value != nullptr && (value->unset || (or_empty && (value->items.empty() || value->items[0].empty())));
  if ((value != nullptr && !lacks) || rest.front() == '?') return put_value(value, false, quoted);
  if (value == nullptr && !state_.trusts_default()) return put(unknown_word);

  // Blanks do not end a default, so it is read in pieces.
  ShellValue fallback{{""}, {}, value == nullptr};
  for (std::size_t at = 1; at < rest.size();) {
    const ShellWord piece = WordReader{rest, at, state_, depth_ + 1}.read(Mode::whole).front();
    fallback.items[0] += piece.text;
    if (at < rest.size()) fallback.items[0] += rest[at++];
  }
  // "${X:-}" stands for whatever the caller gives.
  if (value == nullptr && fallback.items[0].empty()) return put(unknown_word);
  put_value(&fallback, false, quoted);
  if (rest.front() == '=') state_.assign(name, fallback);
}

}  // namespace tputopo::detail
