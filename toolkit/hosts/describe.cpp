// Hosts from the output of `gcloud compute tpus tpu-vm describe`.
#include "hosts/describe.hpp"

#include <algorithm>

#include "hosts/table.hpp"
#include "syntax/yaml.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

/// None if it names no slice that this release knows.
std::optional<Slice> described_slice(const Description& tpu, int hosts, std::string_view name) {
  const std::string_view type = tpu["acceleratorType"].text();
  const Node config = tpu["acceleratorConfig"];
  const std::string_view named = type.empty() ? config["type"].text() : type;
  const std::string_view topology = config["topology"].text();
  if (!parse(named) && (topology.empty() || !parse_generation(named))) return std::nullopt;
  const Result<Slice> slice = parse(named, {topology});
  const Result<Generation> generation = parse_generation(config["type"].text());
  if (!slice || (generation && *generation != slice->generation()))
    fail(ErrorCode::topology_mismatch, {name, " contradicts itself: its acceleratorConfig is not that of a ",
                                        named, "; describe the TPU again"});
  const int usual = usual_chips_per_host(row_of(*slice));
  return has_two_layouts(*slice) && hosts * usual == slice->chips() ? *parse(named, {topology, usual})
                                                                    : *slice;
}

void add_description(const Description& tpu, std::string_view name, HostList& list) {
  const std::vector<Node> endpoints = worker_endpoints(tpu["networkEndpoints"], tpu["networkConfigs"]);
  const std::optional<Slice> slice = described_slice(tpu, static_cast<int>(endpoints.size()), name);
  if (slice && list.slice && *slice != *list.slice) {
    fail(ErrorCode::topology_mismatch,
         {name, " describes a ", list.slice->name(), " (", list.slice->topology(), ") and a ", slice->name(),
          " (", slice->topology(), "); the slices of a job must be alike"});
  }
  if (slice) list.slice = slice;
  if (endpoints.empty()) fail({name, " has no networkEndpoints; describe the TPU again once it is READY"});
  for (const Node& endpoint : endpoints) {
    const std::string_view address = endpoint["ipAddress"].text();
    if (address.empty())
      fail({name, ":", endpoint.where().line,
            ": this endpoint has no ipAddress yet; wait until the TPU is READY"});
    list.hosts.emplace_back(address);
  }
  if (const std::string_view state = tpu["state"].text(); !state.empty() && state != "READY")
    list.notices.push_back({Severity::warning, concat({name, ": the TPU's state is ", Quoted{state},
                                                       ", not READY, so these addresses may be gone"})});
}

}  // namespace

Node Description::operator[](std::string_view key) const {
  const auto found = values.find(key);
  return found == values.end() ? Node{} : found->second;
}

std::vector<Description> descriptions_in(const Node& mapping) {
  std::vector<Description> all(1);
  for (const auto& [key, value] : mapping.members()) {
    if (all.back().values.count(key.text()) != 0) all.emplace_back();
    all.back().values[key.text()] = value;
  }
  return all;
}

std::vector<Node> worker_endpoints(const Node& endpoints, const Node& networks) {
  const std::vector<Node> all = endpoints.items();
  const std::size_t stride = std::max<std::size_t>(1, networks.items().size());
  std::vector<Node> first_of_each;
  for (std::size_t i = 0; i < all.size(); i += stride) first_of_each.push_back(all[i]);
  return first_of_each;
}

bool is_description(std::string_view text) {
  for (Fields lines{text, '\n'}; !lines.done();) {
    const std::string_view line = lines.next();
    const std::string_view content = line.substr(0, line.find('#'));
    if (contains(content, ':') &&
        (contains(content, "networkEndpoints") || contains(content, "acceleratorType")))
      return true;
  }
  return false;
}

HostList read_descriptions(std::string_view text, std::string_view name) {
  HostList list;
  read_yaml(SourceText{text}, name, [&](const Node& root) {
    root.walk([&](const Node& node) {
      if (!node["networkEndpoints"] && !(node["acceleratorType"] && node["state"])) return false;
      for (const Description& tpu : descriptions_in(node)) add_description(tpu, name, list);
      return true;
    });
  });
  if (list.hosts.empty())
    fail({name, " has no list of networkEndpoints; describe the TPU in YAML or JSON, once it is READY"});
  return list;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
