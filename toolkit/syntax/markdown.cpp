#include "syntax/markdown.hpp"

#include <algorithm>
#include <string>

namespace tputopo::detail {
namespace {

/// A block may stand in a list or a quotation.
std::size_t indentation_of(std::string_view line) {
  return std::min(line.find_first_not_of(" \t>"), line.size());
}

/// The run of three or more backticks or tildes that `text` starts with, if any.
std::string_view fence_of(std::string_view text) {
  if (!starts_with(text, "```") && !starts_with(text, "~~~")) return {};
  return text.substr(0, text.find_first_not_of(text.front()));
}

std::string language_of(std::string_view info) {
  std::string language;
  for (const char c : info.substr(std::min(info.find_first_not_of(" {."), info.size()))) {
    if (!is_word_char(c) && c != '-' && c != '+') break;
    language += to_lower(c);
  }
  return language;
}

}  // namespace

void read_fences(std::string_view text, const std::function<void(const Passage&, std::string_view)>& visit) {
  int number = 0;
  bool in_comment = false;
  for (Fields lines{text, '\n'}; !lines.done();) {
    const std::string_view opening = lines.next();
    ++number;
    const std::size_t indent = std::min(opening.find_first_not_of(" \t>-*+.)0123456789"), opening.size());
    in_comment = (in_comment || starts_with(opening.substr(indent), "<!--")) && !contains(opening, "-->");
    if (in_comment) continue;
    const std::string_view fence = fence_of(opening.substr(indent));
    const std::string_view info = opening.substr(indent + fence.size());
    if (fence.empty() || contains(info, '`')) continue;
    const Origin origin{number, static_cast<int>(indent)};
    std::string block;
    while (!lines.done()) {
      const std::string_view line = lines.next();
      ++number;
      const std::string_view bare = trim(line.substr(indentation_of(line)));
      if (starts_with(bare, fence) && fence_of(bare) == bare) break;
      const std::size_t start = block.size();
      const bool continues = ends_with(block, "\\\n");
      block.append(line.substr(std::min(indent, indentation_of(line)))).push_back('\n');
      // A transcript shows the shell's second prompt before each further flag.
      if (continues && block[start] == '>' && starts_with(bare, "--")) block[start] = ' ';
    }
    visit(Passage{block, origin}, language_of(info));
  }
}

}  // namespace tputopo::detail
