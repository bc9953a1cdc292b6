#include <algorithm>

#include "check/shell/script.hpp"

namespace tputopo::detail {

StatedText if_known(StatedText text) {
  if (text && contains(*text, unknown_text)) return {std::nullopt, text.name, text.where, true};
  return text;
}

std::size_t Invocation::after(std::initializer_list<std::string_view> phrase) const {
  const auto found =
      std::search(words.begin(), words.end(), phrase.begin(), phrase.end(),
                  [](const ShellWord& word, std::string_view wanted) { return word.text == wanted; });
  return found == words.end() ? 0 : static_cast<std::size_t>(found - words.begin()) + phrase.size();
}

StatedText Invocation::tail(const ShellWord& word, std::size_t skip, std::string_view name) const {
  const std::string_view text = word.text;
  Position where = script_.locate(word.offset, word.size);
  // A word that a variable gave has no place of its own for its value.
  if (where.length > static_cast<int>(skip) &&
      script_.text().substr(word.offset, skip) == text.substr(0, skip))
    where = {where.line, where.column + static_cast<int>(skip), where.length - static_cast<int>(skip)};
  return {text.substr(skip), name, where};
}

StatedText Invocation::raw_flag(std::string_view flag) const {
  for (std::size_t i = words.size(); i-- > 1;) {
    const std::string_view word = words[i].text;
    if (!starts_with(word, flag)) continue;
    if (word.size() > flag.size() && word[flag.size()] == '=') return tail(words[i], flag.size() + 1, flag);
    if (word.size() > flag.size()) continue;
    if (i + 1 < words.size() && !starts_with(words[i + 1].text, "--")) return tail(words[i + 1], 0, flag);
    return {std::nullopt, flag, tail(words[i], 0, flag).where, true};
  }
  return {};
}

StatedText Invocation::flag(std::string_view flag) const { return if_known(raw_flag(flag)); }

bool Invocation::is_open(std::size_t from) const {
  for (std::size_t i = std::max<std::size_t>(from, 1); i < words.size(); ++i) {
    const std::string& before = words[i - 1].text;
    if (words[i].text == "..." || words[i].text == "\xe2\x80\xa6") return true;
    const bool is_value = starts_with(before, "--") && !contains(before, '=');
    if (!words[i].text.empty() && words[i].text.front() == unknown_text && !is_value &&
        !contains(words[i].text, '/'))
      return true;
  }
  return false;
}

const ShellValue* Invocation::variable(std::string_view name) const {
  for (const auto& own : command_.own_variables) {
    if (own.first == name) return &own.second;
  }
  return state.find(name);
}

}  // namespace tputopo::detail
