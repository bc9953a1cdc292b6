// Saved snapshots of hosts, among whatever ssh printed around them. json/snapshot.cpp writes them.
#include <algorithm>
#include <cstdlib>

#include "base/encoding.hpp"
#include "doctor/doctor.hpp"
#include "syntax/json.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

std::string printable_in(const Node& node) { return node ? printable(node.text()) : ""; }

std::optional<int> natural_in(const Node& node) {
  const int number = read_natural(node.text());
  return number == not_a_number ? std::nullopt : std::optional{number};
}

Access access_in(const Node& node) {
  for (const Access access : {Access::usable, Access::denied, Access::missing}) {
    if (node.text() == name_of(access)) return access;
  }
  return Access::unknown;
}

Holders holders_in(const Node& node) {
  if (!node.is_sequence()) return std::nullopt;
  std::vector<HostProcess> holders;
  for (const Node& holder : node.items())
    holders.push_back({natural_in(holder["pid"]).value_or(0), printable_in(holder["program"]),
                       printable_in(holder["script"]), natural_in(holder["age_seconds"]),
                       printable_in(holder["state"]), natural_in(holder["parent"])});
  return holders;
}

HostChip chip_in(const Node& node) {
  HostChip chip{printable_in(node["address"]), natural_in(node["numa_node"])};
  for (const Node& function : node["functions"].items()) {
    const Node driver = function["driver"];
    chip.functions.push_back(
        {printable_in(function["address"]), driver ? std::optional{printable_in(driver)} : std::nullopt,
         printable_in(function["node"]), access_in(function["access"]), holders_in(function["holders"])});
  }
  return chip;
}

/// None for a slice that only a later release knows.
std::optional<Slice> slice_in(const Node& node) {
  if (!node) return std::nullopt;
  const Result<Slice> slice =
      parse(node["name"].text(), {node["topology"].text(), natural_in(node["chips_per_host"]).value_or(0)});
  return slice ? std::optional{*slice} : std::nullopt;
}

std::map<std::string, std::string> variables_in(const Node& node) {
  std::map<std::string, std::string> variables;
  for (const auto& [name, value] : node.members()) variables[std::string{name.text()}] = value.text();
  return variables;
}

HostSnapshot snapshot_in(const Node& node) {
  HostSnapshot host{printable_in(node["name"]), printable_in(node["kernel"]),
                    printable_in(node["generation"])};
  for (const Node& chip : node["chips"].items()) host.chips.push_back(chip_in(chip));
  for (const Node& address : node["tpu_like"].items()) host.tpu_like.push_back(printable_in(address));
  host.lock_file = access_in(node["lock_file"]);
  host.lock_holders = holders_in(node["lock_holders"]);
  host.log_folder = access_in(node["log_folder"]);
  if (node["ports"].is_sequence()) host.ports.emplace();
  for (const Node& open : node["ports"].items())
    host.ports->push_back({natural_in(open["port"]).value_or(0), holders_in(open["holders"])});
  if (const Node limit = node["locked_memory_kib"])
    host.locked_memory_kib = std::strtoll(printable_in(limit).c_str(), nullptr, 10);
  host.huge_pages = printable_in(node["huge_pages"]);
  host.given_slice = slice_in(node["given_slice"]);
  host.detected_slice = slice_in(node["detected_slice"]);
  host.detection_error = printable_in(node["detection_error"]);
  host.worker = natural_in(node["worker"]);
  host.slice_id = natural_in(node["slice_id"]);
  host.num_slices = natural_in(node["num_slices"]);
  if (node["hosts"]) host.hosts = node["hosts"].text();
  host.variables = variables_in(node["variables"]);
  host.vfio_container = access_in(node["vfio_container"]);
  host.coordinator_clients = holders_in(node["coordinator_clients"]);
  if (node["job_variables"].is_mapping()) host.job_variables = variables_in(node["job_variables"]);
  return host;
}

/// Calls `visit` with each snapshot and its position, and `broken` with the position of each that is no JSON.
template <class Visit, class Broken>
void scan_snapshots(const SourceText& input, std::string_view name, const Visit& visit,
                    const Broken& broken) {
  const std::string_view text = input.text();
  constexpr std::ptrdiff_t most_objects = 2'000'000;
  if (std::count(text.begin(), text.end(), '{') > most_objects)
    fail({name, " is past the limit of 2 million objects for snapshots; split it"});
  std::size_t mark = find_snapshot(text);
  const auto report_marks_before = [&](std::size_t end) {
    for (; mark < end; mark = find_snapshot(text, mark + 1)) broken(input.locate(mark, 0));
  };
  for (std::size_t at = text.find('{'); at != npos && mark != npos;) {
    report_marks_before(at);
    std::size_t reached = 0;
    const std::string_view json = text.substr(at, json_prefix(text.substr(at), &reached));
    if (mark < at + json.size()) {
      const Position start = input.locate(at, 0);
      const NodeVisitor read = [&](const Node& document) {
        const Node node = document["host"].is_mapping() ? document["host"] : document;
        const Node version = node["snapshot_version"];
        if (!version) return;
        const Position where{start.line + version.where().line - 1, version.where().column, 0};
        if (natural_in(version).value_or(huge_number) > snapshot_version) {
          fail({name, ":", where.line, ": this snapshot has version ", Quoted{version.text()},
                ", and this tputopo reads up to ", snapshot_version,
                "; check it with the tputopo that made it"});
        }
        if (!node["chips"].is_sequence()) return broken(where);
        visit(snapshot_in(node), where);
      };
      require_modest_documents(json, name);
      const SourceText own{json};
      TreeBuilder builder{own, name, read};
      parse_json(json, builder);
      mark = find_snapshot(text, at + json.size());
    }
    at = text.find('{', at + (json.empty() ? std::max<std::size_t>(reached, 1) : json.size()));
  }
  report_marks_before(text.size());
}

}  // namespace

std::size_t find_snapshot(std::string_view text, std::size_t from) {
  constexpr std::string_view key = "\"snapshot_version\":";
  for (std::size_t at = text.find(key, from); at != npos; at = text.find(key, at + 1)) {
    const std::string_view value = trim(text.substr(at + key.size(), 3));
    if (!value.empty() && is_digit(value.front())) return at;
  }
  return npos;
}

void read_host_snapshots(const SourceText& input, FileReading& file, HostFacts& facts) {
  scan_snapshots(
      input, file.name,
      [&](HostSnapshot host, Position where) {
        file.facts.count_fact();
        facts.hosts.push_back({std::move(host), where, file.facts.new_statement(true)});
      },
      [&](Position where) {
        file.facts.count_fact();
        facts.broken.push_back(where);
      });
}

}  // namespace detail
TPUTOPO_END_NAMESPACE

tputopo::Result<std::vector<tputopo::HostSnapshot>> tputopo::read_snapshots(std::string_view text) {
  using namespace detail;
  return guarded([&] {
    constexpr std::string_view name = "<text>";
    const std::string decoded = decode_text(std::string{text}, name);
    std::vector<HostSnapshot> hosts;
    scan_snapshots(
        SourceText{decoded}, name, [&](HostSnapshot host, Position) { hosts.push_back(std::move(host)); },
        [&](Position where) {
          fail({name, ":", where.line, ": this snapshot is cut short or has no chips; save it again"});
        });
    return hosts;
  });
}
