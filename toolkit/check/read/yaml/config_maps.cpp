#include <algorithm>

#include "check/read/references.hpp"
#include "check/read/yaml/config_maps.hpp"
#include "syntax/yaml.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

void ConfigMaps::add(const SourceText& input, const std::shared_ptr<const SourceFile>& file) {
  const auto add_one = [&](const Node& node) {
    if (node["kind"].text() != "ConfigMap") return node["kind"].is_scalar() && node["kind"].text() != "List";
    ConfigMap data;
    for (const auto& [key, value] : node["data"].members()) {
      if (value.text().size() < 64 << 10) data[std::string{key.text()}] = value.mapped();
    }
    std::optional<ConfigMap>& kept =
        by_name.try_emplace(std::string{node["metadata"]["name"].text()}, Entry{data, file})
            .first->second.data;
    const auto is_same = [](const auto& a, const auto& b) {
      return a.first == b.first && a.second.text() == b.second.text();
    };
    if (kept && !std::equal(kept->begin(), kept->end(), data.begin(), data.end(), is_same)) kept.reset();
    return true;
  };
  // A text that cannot be read has a report of its own.
  static_cast<void>(guarded([&] {
    if (contains(input.text(), "ConfigMap"))
      read_yaml(input, {}, [&](const Node& root) { root.walk(add_one); });
    return true;
  }));
}

std::optional<ConfigMap> find_config_map(std::string_view name, FileReading& file) {
  const auto spend = [&](const std::optional<ConfigMap>& data) {
    for (const auto& [key, value] : data ? *data : ConfigMap{}) file.budget.spend(key.size() + value.cost());
    return data;
  };
  if (file.config_maps && file.config_maps->by_name.count(name) != 0)
    return spend(file.config_maps->by_name.find(name)->second.data);
  if (file.references == nullptr) return std::nullopt;
  const std::string folder = folder_of(file.sources.checked().path);
  std::shared_ptr<ConfigMaps>& near = file.references->config_maps[folder];
  if (!near) {
    near = std::make_shared<ConfigMaps>();
    for (const std::string& other : file.references->list(folder)) {
      const auto source = ends_with(other, ".yaml") || ends_with(other, ".yml")
                              ? file.references->open(folder + other)
                              : nullptr;
      if (source) near->add(source->located, source);
    }
  }
  const auto found = near->by_name.find(name);
  std::optional<ConfigMap> data = found == near->by_name.end() ? std::nullopt : spend(found->second.data);
  if (!data) return data;
  const FileId id = file.sources.include(found->second.file);
  for (auto& [key, value] : *data) value = value.in_files([&](FileId /*own*/) { return id; }).as_default();
  return data;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
