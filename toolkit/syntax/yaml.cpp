#include "syntax/yaml.hpp"

#include "syntax/json.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

void read_yaml(const SourceText& input, std::string_view name, const NodeVisitor& visit) {
  const std::string_view text = input.text();
  require_modest_documents(text, name);
  TreeBuilder builder{input, name, visit};
  const std::size_t json = json_prefix(text);
  // YAML may begin with what looks like JSON, but goes on with no bracket on a new line.
  const std::string_view rest = trim(text.substr(json));
  if (json == 0 || !(rest.empty() || rest.front() == '{')) return parse_yaml(text, name, 0, builder);
  parse_json(text.substr(0, json), builder);
  if (!rest.empty()) parse_yaml(rest, name, SourceText{text}.locate(rest).line - 1, builder);
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
