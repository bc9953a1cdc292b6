#include "syntax/yaml_scalar.hpp"

#include <algorithm>

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

std::size_t after_anchor_and_tag(std::string_view source, std::size_t at) {
  while (at < source.size() && contains("&!", source[at]))
    at = source.find_first_not_of(" \t\n", source.find_first_of(" \t\n", at));
  return std::min(at, source.size());
}

/// Of the escape at the start of `source`, such as \n or \u00e9.
std::size_t escape_size(std::string_view source) {
  const std::size_t kind = source.size() > 1 ? find_char("xuU", source[1]) : npos;
  return std::min(source.size(), kind == npos ? 2 : 2 + (std::size_t{2} << kind));
}

}  // namespace

MappedText map_yaml_scalar(const SourceText& input, std::size_t start, std::string_view value) {
  const std::string_view source = input.text();
  std::size_t at = after_anchor_and_tag(source, start);
  const char style = at < source.size() ? source[at] : '\0';
  if (style == '|' || style == '>') at = std::min(source.find('\n', at), source.size() - 1);
  if (contains("|>'\"", style)) ++at;

  // YAML keeps the order of a scalar's characters. It only drops or folds white space, and reads escapes.
  MappedText mapped;
  while (!value.empty() && at < source.size()) {
    const bool is_escape = (style == '"' && source[at] == '\\') || (style == '\'' && source[at] == '\'');
    std::size_t same = 0;
    while (
        same < value.size() && at + same < source.size() && value[same] == source[at + same] &&
        !(contains("'\"", style) && contains("\\'", value[same]) && (style == '"') == (value[same] == '\\')))
      ++same;
    if (same > 0) {
      mapped.append(input.piece({at, at + same}));
      value.remove_prefix(same);
      at += same;
    } else if (is_escape && starts_with(source.substr(at), "\\\n")) {
      at = source.find_first_not_of(" \t", at + 2);
    } else if (is_escape || is_space(value.front())) {
      std::size_t size = 1;
      while (size < value.size() && is_utf8_continuation(value[size])) ++size;
      const std::size_t used = is_escape ? escape_size(source.substr(at)) : is_space(source[at]) ? 1 : 0;
      mapped.append(MappedText::written(value.substr(0, size), input.in_file({at, at + used})));
      value.remove_prefix(size);
      at += used;
    } else if (is_space(source[at])) {
      ++at;
    } else {
      break;
    }
  }
  mapped.append(MappedText::written(value, input.in_file({start, start})));
  return mapped;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
