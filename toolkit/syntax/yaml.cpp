#include "syntax/yaml.hpp"

#include "syntax/json.hpp"

namespace tputopo::detail {

void read_yaml(std::string_view text, std::string_view name, const NodeVisitor& visit, Origin origin) {
  require_modest_documents(text, name);
  TreeBuilder builder{name, visit};
  const std::size_t json = json_prefix(text);
  // YAML may begin with what looks like JSON, but goes on with no bracket on a new line.
  const std::string_view rest = trim(text.substr(json));
  if (json == 0 || !(rest.empty() || rest.front() == '{')) return parse_yaml(text, name, origin, builder);
  const Passage whole{text, origin};
  parse_json(text.substr(0, json), origin, builder);
  if (!rest.empty()) parse_yaml(rest, name, {whole.locate(rest).line - 1, origin.columns}, builder);
}

}  // namespace tputopo::detail
