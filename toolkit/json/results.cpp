// Reports and meshes as JSON.

#include "json/object.hpp"
#include "tputopo/toolkit/json.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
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

std::string statement_json(const SliceStatement& slice) {
  JsonObject object;
  object.text_or_null("name", slice.name).text_or_null("topology", slice.topology).number("line", slice.line);
  return object.raw("compared", json_array(slice.compared, json_string))
      .raw("unknown", json_array(slice.unknown, json_string))
      .str();
}

std::string finding_json(const Finding& finding, const std::vector<Related>& related,
                         const std::vector<Edit>& edits) {
  std::vector<std::string> changes;
  for (const Edit& edit : edits) {
    JsonObject object;
    object.text("file", edit.file)
        .raw("begin", std::to_string(edit.begin))
        .raw("end", std::to_string(edit.end));
    changes.push_back(object.text("text", edit.text).str());
  }
  std::vector<std::string> places;
  for (const Related& place : related) {
    JsonObject object;
    object.text("file", place.file).number("line", place.where.line).number("column", place.where.column);
    places.push_back(object.text("message", place.message).str());
  }
  JsonObject object;
  object.text("severity", name_of(finding.severity)).text("code", finding.code);
  object.number("line", finding.where.line).number("column", finding.where.column);
  return object.text("message", finding.message())
      .text("fix", finding.fix)
      .raw("related", json_array(places))
      .raw("edits", json_array(changes))
      .str();
}

JsonObject report_object(const FileReport& report) {
  std::vector<std::string> findings(report.findings().size());
  for (std::size_t i = 0; i < findings.size(); ++i)
    findings[i] = finding_json(report.findings()[i],
                               i < report.related.size() ? report.related[i] : std::vector<Related>{},
                               i < report.edits.size() ? report.edits[i] : std::vector<Edit>{});
  JsonObject object;
  object.text("file", report.file).text("verdict", name_of(report.verdict()));
  object.raw("findings", json_array(findings)).raw("slices", json_array(report.slices, statement_json));
  return object;
}

}  // namespace
}  // namespace detail

std::string to_json(const Report& report, std::string_view file) {
  return to_json(FileReport{report, std::string{file}});
}

std::string to_json(const FileReport& report) { return detail::report_object(report).line(); }

std::string to_json(const FileReport& report, const HostSnapshot& host) {
  return detail::report_object(report).raw("host", detail::trim(to_json(host))).line();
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
  if (!shards.empty())
    object.raw("shards", json_array(shards, [](const std::vector<int>& own) { return json_array(own); }));
  return object.line();
}

TPUTOPO_END_NAMESPACE
