#include <algorithm>

#include "base/names.hpp"
#include "syntax/settings.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

std::string_view after_any(std::string_view text, std::string_view characters) {
  return text.substr(std::min(text.find_first_not_of(characters), text.size()));
}

std::string_view value_after(std::string_view key, std::string_view rest) {
  std::string_view listed = after_any(rest.substr(0, 512), " \t\n\",");
  if (starts_with(listed, "value:") || starts_with(listed, "value\":")) rest = listed.substr(5);
  rest = after_any(rest, "\"' \t");
  const bool has_sign = strip_prefix(rest, ":-") || strip_prefix(rest, ":=") || strip_prefix(rest, "?=") ||
                        strip_prefix(rest, ":") || strip_prefix(rest, "=");
  if (!has_sign && !starts_with(key, "--")) return {};
  rest = after_any(rest, "\"' \t").substr(0, 64 << 10);
  if (strip_prefix(rest, "&")) next_word(rest);  // An anchor.
  rest = after_any(rest, "\"' \t");
  rest = rest.substr(0, rest.find_first_of(" \t\n\"';)}="));
  strip_suffix(rest, ",");
  return rest;
}

}  // namespace

std::vector<Setting> settings_in(std::string_view text) {
  std::vector<Setting> all;
  std::string_view variable;
  for (std::string_view previous, word; !text.empty(); previous = word) {
    word = next_word(text);
    if (previous == "variable") variable = word;
    const std::string_view value = value_after(word, text);
    if (value.empty() || starts_with(value, concat({"${", word, ":"}))) continue;
    const std::string_view name = word == "default" && !variable.empty() ? variable : word;
    std::string_view bare =
        after_any(name, "-1");  // A JSON patch writes the slash before a label's name as "~1".
    strip_prefix(bare, "TF_VAR_");
    std::string key{bare};
    for (char& c : key) c = c == '-' ? '_' : to_lower(c);
    all.push_back({name, std::move(key), value});
  }
  return all;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
