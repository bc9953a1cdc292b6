#include "launch/host_lists.hpp"

#include <algorithm>

#include "io/failure.hpp"
#include "io/yaml.hpp"
#include "tputopo/core/hosts.hpp"
#include "tputopo/slice/parse.hpp"

namespace tputopo::cli {
namespace {

std::string_view address_of_triple(std::string_view entry) {
  if (std::count(entry.begin(), entry.end(), ':') != 2) return entry;
  const std::string_view address = entry.substr(entry.rfind(':') + 1);
  return entry.front() != ':' && detail::is_ipv4(address) ? address : entry;
}

/// MPICH writes "host:4" for four slots. No host has more than 8 devices, and no port is that low.
std::string_view without_slot_count(std::string_view entry) {
  const std::size_t colon = entry.find(':');
  if (colon == std::string_view::npos) return entry;
  const int slots = detail::read_natural(entry.substr(colon + 1));
  return slots >= 1 && slots <= detail::most_chips_per_host ? entry.substr(0, colon) : entry;
}

void add_hosts_of_line(std::string_view line, std::string_view place, std::vector<std::string>& hosts) {
  line = line.substr(0, line.find('#'));
  // Open MPI's "slots=4" and whatever follows it describe the host before them.
  if (const std::size_t equals = line.find('='); equals != std::string_view::npos) {
    const std::size_t gap = detail::trim(line.substr(0, equals)).find_last_of(" \t");
    if (gap != std::string_view::npos) line = detail::trim(line).substr(0, gap);
  }
  while (!line.empty()) {
    // gcloud's value() format joins a list with semicolons.
    const std::size_t end = std::min(line.find_first_of(",;"), line.size());
    std::string_view entry = detail::trim(line.substr(0, end));
    line.remove_prefix(std::min(end + 1, line.size()));
    if (entry.size() > 1 && entry.front() == '"' && entry.back() == '"')
      entry = entry.substr(1, entry.size() - 2);
    if (entry.empty()) continue;
    const std::string_view host = without_slot_count(address_of_triple(entry));
    const std::string_view fault = detail::host_fault(host);
    if (!fault.empty()) fail({place, ": host ", detail::Quoted{host}, " ", fault});
    hosts.emplace_back(host);
  }
}

std::vector<std::string> hosts_of_description(std::string_view text, std::string_view name,
                                              const Slice& slice) {
  std::vector<std::string> hosts;
  read_yaml(text, name, [&](const Yaml& root) {
    root.walk([&](const Yaml& node) {
      if (!node["networkEndpoints"]) return false;
      const Result<Slice> described = parse(node["acceleratorType"].text());
      if (described && described->name() != slice.name()) {
        fail({name, " describes a ", described->name(), ", not a ", slice.name(), "; name that slice"});
      }
      for (const Yaml& endpoint : node["networkEndpoints"].items()) {
        const std::string_view address = endpoint["ipAddress"].text();
        if (address.empty())
          fail({name, ":", endpoint.where().line,
                ": this endpoint has no ipAddress yet; wait until the TPU is READY"});
        hosts.emplace_back(address);
      }
      return true;
    });
  });
  if (hosts.empty()) fail({name, " has no networkEndpoints; describe the TPU again once it is READY"});
  return hosts;
}

bool is_description(std::string_view text) {
  for (detail::Fields lines{text, '\n'}; !lines.done();) {
    const std::string_view line = lines.next();
    const std::string_view content = line.substr(0, line.find('#'));
    if (detail::contains(content, "networkEndpoints") || detail::contains(content, "acceleratorType"))
      return true;
  }
  return false;
}

std::string fill_pattern(std::string_view pattern, int slice, int worker) {
  std::string host;
  while (!pattern.empty()) {
    if (detail::strip_prefix(pattern, "{slice}")) {
      host += std::to_string(slice);
    } else if (detail::strip_prefix(pattern, "{worker}")) {
      host += std::to_string(worker);
    } else if (pattern.front() == '{') {
      fail({"--host-pattern knows {slice} and {worker}, not ",
            detail::Quoted{pattern.substr(0, pattern.find('}') + 1)}});
    } else {
      host += pattern.front();
      pattern.remove_prefix(1);
    }
  }
  return host;
}

}  // namespace

std::vector<std::string> hosts_of_list(std::string_view list) {
  std::vector<std::string> hosts;
  for (detail::Fields entries{list, ','}; !entries.done();) {
    hosts.emplace_back(address_of_triple(detail::trim(entries.next())));
  }
  return hosts;
}

std::vector<std::string> hosts_of_file(std::string_view text, std::string_view name, const Slice& slice) {
  if (is_description(text)) return hosts_of_description(text, name, slice);
  std::vector<std::string> hosts;
  int number = 1;
  for (detail::Fields lines{text, '\n'}; !lines.done(); ++number) {
    const std::string_view line = lines.next();
    if (!line.empty()) add_hosts_of_line(line, concat({name, ":", number}), hosts);
  }
  if (hosts.empty()) fail({name, " lists no hosts; write one name or address a line"});
  return hosts;
}

std::vector<std::string> hosts_of_pattern(std::string_view pattern, int slices, int hosts_per_slice) {
  const std::string last = fill_pattern(pattern, slices - 1, hosts_per_slice - 1);
  if (hosts_per_slice > 1 && !detail::contains(pattern, "{worker}")) {
    fail({"--host-pattern needs {worker} in it, or all ", hosts_per_slice, " hosts would have one name"});
  }
  if (slices > 1 && !detail::contains(pattern, "{slice}")) {
    fail({"--host-pattern needs {slice} in it, or all ", slices, " slices would have the same hosts"});
  }
  // The last name is the longest, so a bad pattern is refused before it is multiplied.
  const std::string_view fault = detail::host_fault(last);
  if (!fault.empty()) fail({"host ", detail::Quoted{last}, " ", fault});
  std::vector<std::string> hosts;
  hosts.reserve(static_cast<std::size_t>(slices) * static_cast<std::size_t>(hosts_per_slice));
  for (int slice = 0; slice < slices; ++slice) {
    for (int worker = 0; worker < hosts_per_slice; ++worker)
      hosts.push_back(fill_pattern(pattern, slice, worker));
  }
  return hosts;
}

}  // namespace tputopo::cli
