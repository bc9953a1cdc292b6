// Locale-free, constexpr scanning of text.
#pragma once

#include <cstddef>
#include <string_view>

#include "tputopo/version.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

inline constexpr std::size_t npos = std::string_view::npos;

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
constexpr bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
constexpr bool is_letter(char c) { return is_lower(c) || is_upper(c); }
constexpr bool is_word_char(char c) { return is_letter(c) || is_digit(c) || c == '_'; }
constexpr bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r'; }
constexpr bool is_control(char c) { return static_cast<unsigned char>(c) < 0x20 || c == 0x7f; }
constexpr bool is_utf8_continuation(char c) { return (static_cast<unsigned char>(c) & 0xc0U) == 0x80; }
constexpr char to_lower(char c) { return is_upper(c) ? static_cast<char>(c - 'A' + 'a') : c; }

constexpr std::string_view trim(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

constexpr bool equal_ignoring_case(std::string_view a, std::string_view b) {
  if (a.size() != b.size()) return false;
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (to_lower(a[i]) != to_lower(b[i])) return false;
  }
  return true;
}

// A loop, because g++ cannot evaluate string_view::find at compile time under -fsanitize=undefined.
constexpr std::size_t find_char(std::string_view text, char wanted) {
  if (!__builtin_is_constant_evaluated()) return text.find(wanted);
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == wanted) return i;
  }
  return npos;
}

constexpr bool contains(std::string_view text, char wanted) { return find_char(text, wanted) != npos; }

constexpr bool starts_with(std::string_view text, std::string_view prefix) {
  return text.substr(0, prefix.size()) == prefix;
}

constexpr bool ends_with(std::string_view text, std::string_view suffix) {
  return text.size() >= suffix.size() && text.substr(text.size() - suffix.size()) == suffix;
}

constexpr bool contains(std::string_view text, std::string_view wanted) {
  if (!__builtin_is_constant_evaluated()) return text.find(wanted) != npos;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (starts_with(text.substr(i), wanted)) return true;
  }
  return false;
}

/// Removes `prefix`, in any letter case, and says whether it was there.
constexpr bool strip_prefix(std::string_view& text, std::string_view prefix) {
  if (!equal_ignoring_case(text.substr(0, prefix.size()), prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

/// Removes `suffix`, in any letter case, and says whether it was there.
constexpr bool strip_suffix(std::string_view& text, std::string_view suffix) {
  if (text.size() < suffix.size() || !equal_ignoring_case(text.substr(text.size() - suffix.size()), suffix)) {
    return false;
  }
  text.remove_suffix(suffix.size());
  return true;
}

/// Walks the fields between separators, empty ones included. Empty text is one empty field.
class Fields {
 public:
  constexpr Fields(std::string_view text, char separator) : rest_(text), separator_(separator) {}

  [[nodiscard]] constexpr bool done() const { return done_; }

  constexpr std::string_view next() {
    const std::size_t end = find_char(rest_, separator_);
    const std::string_view field = rest_.substr(0, end);
    done_ = end == npos;
    rest_.remove_prefix(done_ ? rest_.size() : end + 1);
    return field;
  }

 private:
  std::string_view rest_;
  char separator_;
  bool done_ = false;
};

constexpr bool is_one_of(std::string_view word, std::string_view comma_list) {
  for (Fields names{comma_list, ','}; !names.done();) {
    if (names.next() == word) return true;
  }
  return false;
}

/// In any letter case. The empty text is in no list.
constexpr bool is_one_of_any_case(std::string_view spelling, std::string_view comma_list) {
  for (Fields names{comma_list, ','}; !names.done() && !spelling.empty();) {
    if (equal_ignoring_case(spelling, names.next())) return true;
  }
  return false;
}

/// The name of a variable at the start of `text`; empty if there is none.
constexpr std::string_view leading_name(std::string_view text) {
  std::size_t end = 0;
  while (end < text.size() && is_word_char(text[end])) ++end;
  return end == 0 || is_digit(text.front()) ? std::string_view{} : text.substr(0, end);
}

/// Removes `word` and the blanks after it, if it stands first.
constexpr bool strip_word(std::string_view& text, std::string_view word) {
  if (text.size() <= word.size() || !starts_with(text, word) || !is_blank(text[word.size()])) return false;
  text.remove_prefix(word.size());
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  return true;
}

/// Larger numbers read as this one, which is past every limit and cannot overflow a sum.
inline constexpr int huge_number = 1'000'000'000;
inline constexpr int not_a_number = -1;

/// The value of a run of digits, or `not_a_number`.
constexpr int read_natural(std::string_view digits) {
  int value = 0;
  for (const char c : digits) {
    if (!is_digit(c)) return not_a_number;
    value = value >= huge_number / 10 ? huge_number : value * 10 + (c - '0');
  }
  return digits.empty() ? not_a_number : value;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
