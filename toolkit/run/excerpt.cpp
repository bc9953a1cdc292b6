#include "run/excerpt.hpp"

#include <algorithm>

#include "tputopo/check/dump_reader.hpp"
#include "tputopo/core/concat.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

constexpr std::size_t longest_excerpt_part = 100;

/// What stands before a value, cut down to its own key unless the rest is only indentation or a keyword.
std::string lead_of(std::string_view before, bool starts_line) {
  std::size_t key = before.size();
  const auto back_over = [&](std::string_view characters, bool words) {
    while (key > 0 && (contains(characters, before[key - 1]) || (words && is_word_char(before[key - 1]))))
      --key;
  };
  back_over(" \t\"'", false);
  const bool has_key = key > 0 && (before[key - 1] == ':' || before[key - 1] == '=');
  if (has_key) {
    --key;
    back_over(" \t", false);
    back_over("./-\"'", true);
  }
  std::string_view rest = before.substr(0, key);
  rest.remove_prefix(std::min(rest.find_first_not_of(" \t-["), rest.size()));
  strip_export(rest);
  const bool harmless = starts_line && (rest.empty() || (!has_key && starts_with(rest, "set -")));
  return harmless ? std::string{before} : "... " + std::string{before.substr(has_key ? key : before.size())};
}

}  // namespace

Excerpt excerpt_at(const SourceText& whole, Position where) {
  constexpr std::string_view line_ends{"\n\0", 2};
  const std::string_view text = whole.text();
  if (where.length == 0 || text.empty()) return {};
  const std::size_t at = whole.offset_of(where);

  const std::string_view before =
      text.substr(at - std::min(at, longest_excerpt_part), std::min(at, longest_excerpt_part));
  const std::size_t line_start = before.find_last_of(line_ends);
  const std::string lead = lead_of(before.substr(line_start + 1), line_start != npos || before.size() == at);

  std::string_view rest = text.substr(at, 2 * longest_excerpt_part);
  rest = rest.substr(0, rest.find_first_of(line_ends));
  std::size_t size = std::min({rest.size(), static_cast<std::size_t>(where.length), longest_excerpt_part});
  while (size < rest.size() && is_utf8_continuation(rest[size])) ++size;
  // A command that gives the value, or words that a stray backslash joined to it, may hold a secret.
  for (const std::string_view opener : {"$(", "`", "\\ "}) {
    if (const std::size_t found = rest.find(opener); found != npos)
      size = std::min(size, found + opener.size());
  }
  const std::string_view value = rest.substr(0, size);
  const std::string_view after = rest.substr(size);
  const bool harmless = after.find_first_not_of(" \t,:)]}\\\"'") == npos;
  return {printable(lead + std::string{value} + std::string{harmless ? after : " ..."}),
          count_characters(lead), std::max<std::size_t>(1, count_characters(value))};
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
