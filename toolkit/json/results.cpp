// Reports and meshes as JSON.
#include "json/object.hpp"
#include "tputopo/toolkit/json.hpp"

namespace tputopo::detail {
namespace {

std::string axis_json(const MeshAxis& axis, AxisCost cost) {
  JsonObject object;
  object.raw("name", axis.name.empty() ? "null" : json_string(axis.name))
      .number("ici", axis.ici)
      .number("dcn", axis.dcn);
  const PhysicalFactors from = axis.physical.value_or(PhysicalFactors{});
  object.raw("physical",
             axis.physical ? json_array(std::vector<int>{from.x, from.y, from.z, from.core}) : "null");
  return object.number("longest_hop", cost.longest_hop).raw("link_load", cost.load_text()).str();
}

}  // namespace
}  // namespace tputopo::detail

TPUTOPO_BEGIN_NAMESPACE

std::string to_json(const Report& report, std::string_view file) {
  std::vector<std::string> findings;
  for (const Finding& finding : report.findings()) {
    detail::JsonObject object;
    object.text("severity", name_of(finding.severity)).text("code", finding.code);
    object.number("line", finding.where.line).number("column", finding.where.column);
    findings.push_back(object.text("message", finding.message()).text("fix", finding.fix).str());
  }
  return detail::JsonObject{}
      .text("file", file)
      .text("verdict", name_of(report.verdict()))
      .raw("findings", detail::json_array(findings))
      .line();
}

std::string to_json(const MeshLayout& layout, const std::vector<std::vector<int>>& shards) {
  using detail::json_array;
  std::vector<int> shape;
  std::vector<std::string> axes;
  for (std::size_t i = 0; i < layout.mesh().rank(); ++i) {
    shape.push_back(layout.mesh().axis(i).size());
    axes.push_back(detail::axis_json(layout.mesh().axis(i), layout.cost(i)));
  }
  detail::JsonObject object;
  object.raw("shape", json_array(shape))
      .raw("ids", json_array(layout.ids()))
      .raw("slices", json_array(layout.slices()))
      .raw("axes", json_array(axes));
  std::vector<std::string> lists;
  lists.reserve(shards.size());
  for (const std::vector<int>& own : shards) lists.push_back(json_array(own));
  if (!lists.empty()) object.raw("shards", json_array(lists));
  return object.line();
}

TPUTOPO_END_NAMESPACE
