// Variables outside a pod: a mapping of them, or an `env` list, as `tputopo env` writes in json and k8s.
#include "check/read/yaml/kinds.hpp"
#include "check/read/yaml/pod.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

bool read_variables(const Node& node, Document& document) {
  Dump variables;
  for (const auto& [name, value] : node.members()) {
    if (value.is_scalar() && !checked_variable(name.text()).empty())
      DumpAccess::set(variables, text_of(value, name.text()));
  }
  for (const Node& item : node["environment"].items()) {  // Compose's list of NAME=VALUE.
    const std::string_view name = leading_name(item.text());
    StatedText value = text_of(item, name);
    if (value) value.value = name == *value ? std::nullopt : std::optional{value->substr(name.size() + 1)};
    value.is_unknown = !value;
    DumpAccess::set(variables, value);
  }
  if (node["env"].is_sequence()) read_env_list(node["env"], variables, document);
  if (!DumpAccess::first_tpu_variable(variables)) return false;
  // Whatever starts the process may add more, so nothing counts as missing.
  document.about_tpus = true;
  add_environment({std::move(variables), ProcessEnvironment::Completeness::partial}, document.file);
  return false;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
