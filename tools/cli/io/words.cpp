#include "io/words.hpp"

#include "tputopo/core/ascii.hpp"

namespace tputopo::cli {

std::string concat(detail::Pieces pieces) {
  detail::TextWriter measure{nullptr, 0};
  measure.write(pieces);
  std::string text(measure.size(), '\0');
  detail::TextWriter{text.data(), text.size()}.write(pieces);
  return text;
}

std::string printable(std::string_view text) {
  std::string safe{text};
  for (char& c : safe) {
    if (detail::is_control(c)) c = c == '\t' ? ' ' : '?';
  }
  return safe;
}

std::string listed(const Words& words, std::string_view separator) {
  std::string text;
  for (const std::string_view word : words) text.append(text.empty() ? "" : separator).append(word);
  return text;
}

}  // namespace tputopo::cli
