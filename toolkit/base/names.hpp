// The parts of paths and of keys.
#pragma once

#include <string>
#include <string_view>

#include <algorithm>
#include "tputopo/core/concat.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// A path up to its last slash, and the rest of it.
inline std::string folder_of(const std::string& path) { return path.substr(0, path.rfind('/') + 1); }
inline std::string_view base_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

/// What messages call a file. An Error has room for only so much, so a long path loses its start.
inline std::string display_name(std::string_view path) {
  constexpr std::size_t longest = 160;
  if (path == "-") return "standard input";
  return printable(path.size() > longest ? concat({"...", path.substr(path.size() - longest)})
                                         : std::string{path});
}

/// Whether a key or a path has `word` whole, or its plural, in any letter case. "acceleratorType" has "type"
/// and "accelerator_type", and "output" has no "tpu".
inline bool has_word(std::string_view name, std::string_view word) {
  std::string words = "_";
  for (std::size_t i = 0; i < name.size(); ++i) {
    if (i > 0 && is_upper(name[i]) &&
        (is_lower(name[i - 1]) || (i + 1 < name.size() && is_lower(name[i + 1]))) && words.back() != '_')
      words += '_';
    if (is_letter(name[i]) || words.back() != '_') words += is_letter(name[i]) ? to_lower(name[i]) : '_';
  }
  words += '_';
  return contains(words, concat({"_", word, "_"})) || contains(words, concat({"_", word, "s_"}));
}

/// Takes the first run of letters, digits, underscores and `also` off a text. Empty if there is none.
inline std::string_view next_word(std::string_view& text, std::string_view also = "-") {
  const auto is_inside = [&](char c) { return is_word_char(c) || contains(also, c); };
  std::size_t start = 0;
  while (start < text.size() && !is_inside(text[start])) ++start;
  std::size_t end = start;
  while (end < text.size() && is_inside(text[end])) ++end;
  const std::string_view word = text.substr(start, end - start);
  text.remove_prefix(end);
  return word;
}

/// Takes the first line off a text, with those that a backslash joins to it.
inline std::string_view next_continued_line(std::string_view& text) {
  std::size_t end = text.find('\n');
  while (end != npos && end > 0 && text[end - 1] == '\\') end = text.find('\n', end + 1);
  const std::string_view line = text.substr(0, end);
  text.remove_prefix(std::min(text.size(), line.size() + 1));
  return line;
}

/// Where a view of a text starts in it.
inline std::size_t offset_in(std::string_view text, std::string_view part) {
  return static_cast<std::size_t>(part.data() - text.data());
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
