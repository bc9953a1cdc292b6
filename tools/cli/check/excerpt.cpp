#include "check/excerpt.hpp"

#include <algorithm>

#include "tputopo/check/dump_reader.hpp"

namespace tputopo::cli {
namespace {

constexpr std::size_t longest_excerpt_part = 100;

std::size_t count_characters(std::string_view text) {
  return text.size() -
         static_cast<std::size_t>(std::count_if(text.begin(), text.end(), detail::is_utf8_continuation));
}

/// What stands before a value, cut down to its own key unless the rest is only indentation or a keyword.
std::string lead_of(std::string_view before, bool starts_line) {
  std::size_t key = before.size();
  const auto back_over = [&](std::string_view characters, bool words) {
    while (key > 0 && (detail::contains(characters, before[key - 1]) ||
                       (words && detail::is_word_char(before[key - 1]))))
      --key;
  };
  back_over(" \t", false);
  const bool has_key = key > 0 && (before[key - 1] == ':' || before[key - 1] == '=');
  if (has_key) {
    --key;
    back_over(" \t", false);
    back_over("./-\"'", true);
  }
  std::string_view rest = before.substr(0, key);
  rest.remove_prefix(std::min(rest.find_first_not_of(" \t-["), rest.size()));
  detail::strip_export(rest);
  const bool harmless = starts_line && (rest.empty() || (!has_key && detail::starts_with(rest, "set -")));
  return harmless ? std::string{before} : "... " + std::string{before.substr(has_key ? key : before.size())};
}

}  // namespace

Excerpt SourceCursor::excerpt_at(Position where) {
  if (where.length == 0) return {};
  while (at_ < text_.size() && (line_ < where.line || (column_ < where.column && text_[at_] != line_end_))) {
    if (text_[at_++] == line_end_) {
      ++line_;
      column_ = 0;
      line_start_ = at_;
    }
    if (at_ == text_.size() || !detail::is_utf8_continuation(text_[at_])) ++column_;
  }
  const std::size_t lead_size = std::min(at_ - line_start_, longest_excerpt_part);
  const std::string lead = lead_of(text_.substr(at_ - lead_size, lead_size), lead_size == at_ - line_start_);

  std::string_view rest = text_.substr(at_, 2 * longest_excerpt_part);
  rest = rest.substr(0, std::min(rest.find(line_end_), rest.find('\n')));
  std::size_t size = std::min({rest.size(), static_cast<std::size_t>(where.length), longest_excerpt_part});
  while (size < rest.size() && detail::is_utf8_continuation(rest[size])) ++size;
  const std::string_view value = rest.substr(0, size);
  const std::string_view after = rest.substr(size);
  const bool harmless =
      after.find_first_not_of(" \t,:)]}") == std::string_view::npos ||
      (detail::starts_with(detail::trim(after), "#") && after.find_first_of("=:") == std::string_view::npos);
  return {lead + std::string{value} + std::string{harmless ? after : " ..."}, count_characters(lead),
          std::max<std::size_t>(1, count_characters(value))};
}

}  // namespace tputopo::cli
