// The output of `terraform show -json`, in which everything is evaluated.
#include "check/read/terraform/resources.hpp"
#include "check/read/yaml/kinds.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

bool read_terraform_plan(const Node& node, Document& document) {
  if (!node["format_version"] || !node["terraform_version"]) return false;
  const Definitions nothing;
  Evaluator values{nothing, document.file};
  std::map<std::string_view, Node> after_apply;
  for (const Node& change : node["resource_changes"].items())
    after_apply[change["address"].text()] = change["change"]["after_unknown"];
  // A plan also has the state before it, and the configuration.
  (node["planned_values"] ? node["planned_values"] : node["values"]).walk([&](const Node& resource) {
    return resource["values"].is_mapping() &&
           read_terraform_resource(resource["type"].text(),
                                   {resource["values"], values, {}, after_apply[resource["address"].text()]});
  });
  return true;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
