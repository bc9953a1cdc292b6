// The text helpers that allocate, for detection and for the layers over the headers.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tputopo/core/quoting.hpp"
#include "tputopo/core/text.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

using Words = std::vector<std::string_view>;

/// Strings and integers, joined.
inline std::string concat(Pieces pieces) {
  TextWriter measure{nullptr, 0};
  measure.write(pieces);
  std::string text(measure.size(), '\0');
  TextWriter{text.data(), text.size()}.write(pieces);
  return text;
}

/// "a, b, c".
template <class Strings>
std::string listed(const Strings& words, std::string_view separator = ", ") {
  std::string text;
  for (const auto& word : words) text.append(text.empty() ? "" : separator).append(word);
  return text;
}

/// `text` with a '?' for each character that could drive a terminal or reorder what it shows.
inline std::string printable(std::string_view text) {
  std::string safe;
  while (!text.empty()) {
    const CodePoint point = first_code_point(text);
    if (point.size == 0 || drives_display(point.value)) {
      safe += point.value == '\t' ? ' ' : '?';
    } else {
      safe += text.substr(0, point.size);
    }
    text.remove_prefix(point.size == 0 ? 1 : point.size);
  }
  return safe;
}

/// A string for JSON or YAML, in double quotes.
inline std::string json_string(std::string_view text) {
  std::string quoted;
  write_json_quoted(quoted, text);
  return quoted;
}

/// One word for a POSIX shell, quoted only if it needs to be.
inline std::string shell_word(std::string_view text) {
  if (!text.empty() && is_plain(text)) return std::string{text};
  std::string quoted;
  write_sh_quoted(quoted, text);
  return quoted;
}

/// A command line for a POSIX shell.
template <class Strings>
std::string shell_words(const Strings& words) {
  std::string line;
  for (const std::string_view word : words) line += (line.empty() ? "" : " ") + shell_word(word);
  return line;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
