// One source of platform values, and the slice that it describes. It is read as `check` reads an environment.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tputopo/check/environment.hpp"
#include "tputopo/check/notice.hpp"
#include "tputopo/core/concat.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// The hosts of a list, which may have each once for each of its processes.
struct ListedHosts {
  std::vector<std::string> hosts;  ///< Empty if any entry is no host.
  int entries = 0;
  std::vector<int> first_ports = {};  ///< Of each host, in a list of addresses.
};

inline ListedHosts hosts_in(std::string_view list, bool with_ports) {
  ListedHosts listed;
  for (Fields entries{list, ','}; !entries.done(); ++listed.entries) {
    const std::string_view entry = address_of_endpoint(trim(entries.next()));
    const std::string_view host = with_ports ? host_of(entry) : entry;
    if (!host_fault(host).empty() || (with_ports && !is_port(port_of(entry)))) return {};
    if (!listed.hosts.empty() && listed.hosts.back() == host) continue;
    listed.hosts.emplace_back(host);
    if (with_ports) listed.first_ports.push_back(port_of(entry));
  }
  return listed;
}

/// In the order in which libtpu takes them.
inline constexpr std::string_view host_list_names[] = {"TPU_PROCESS_ADDRESSES", "TPU_WORKER_HOSTNAMES"};

/// The environment, `tpu-env`, or another metadata key, all under the names of the variables.
struct Source {
  std::string label;
  Dump dump = {};

  /// Empty if it is not set.
  [[nodiscard]] std::string_view operator[](std::string_view name) const {
    return DumpAccess::find(dump, name).value.value_or("");
  }

  [[nodiscard]] ListedHosts hosts(std::string_view name) const {
    return hosts_in((*this)[name], name != "TPU_WORKER_HOSTNAMES");
  }

  /// The list that libtpu would take; one with no hosts if there is none.
  [[nodiscard]] ListedHosts first_list() const {
    for (const std::string_view name : host_list_names) {
      if (!(*this)[name].empty()) return hosts(name);
    }
    return {};
  }
};

/// Calls `visit(key, value)` for each "KEY=value" or "KEY: 'value'" of a list.
template <class Visit>
void for_each_setting(std::string_view text, char separator, const Visit& visit) {
  for (Fields entries{text, separator}; !entries.done();) {
    const std::string_view entry = entries.next();
    const std::size_t end = entry.find_first_of("=:");
    if (end == npos) continue;
    std::string_view value = trim(entry.substr(end + 1));
    if (value.size() > 1 && contains("'\"", value.front()) && value.back() == value.front())
      value = trim(value.substr(1, value.size() - 2));
    visit(trim(entry.substr(0, end)), value);
  }
}

/// Takes out each name, list and id that is malformed in itself, with a warning, so that another source can
/// give it.
inline void pass_over_malformed(Source& source, Notices& notices) {
  const auto pass_over = [&](std::string_view name, std::string_view what, Pieces why) {
    notices.push_back(
        {Severity::warning, concat({"passed over the ", what, " in ", source.label, concat(why)})});
    source.dump.unset(name);
  };
  const std::string topology{source["TPU_TOPOLOGY"]};
  if (!topology.empty() && !read_extents(topology.substr(0, topology.find('_')), 'x'))
    pass_over("TPU_TOPOLOGY", "topology", {", which is no shape: ", Quoted{topology}});
  if (const std::string_view name = source["TPU_ACCELERATOR_TYPE"]; !name.empty()) {
    const Result<Slice> named = parse(name);
    if (!named && (source["TPU_TOPOLOGY"].empty() || !parse_generation(name)))
      pass_over("TPU_ACCELERATOR_TYPE", "accelerator type", {": ", named.error().message()});
  }
  if (!parse(source["ACCELERATOR_TYPE"]) && !parse_generation(source["ACCELERATOR_TYPE"]))
    source.dump.unset("ACCELERATOR_TYPE");
  if (source["TPU_PROCESS_ADDRESSES"] == "local") source.dump.unset("TPU_PROCESS_ADDRESSES");
  for (const std::string_view name : host_list_names) {
    std::string list;
    for (Fields entries{source[name], ','}; !entries.done();)
      list += concat({trim(entries.next()), entries.done() ? "" : ","});
    if (!list.empty() && source.hosts(name).hosts.empty()) {
      pass_over(name, "host list", {", which is not a list of hosts: ", Quoted{source[name]}});
    } else if (!list.empty()) {
      source.dump.set(name, list);
    }
  }
  for (const std::string_view name : {"TPU_WORKER_ID", "CLOUD_TPU_TASK_ID"}) {
    if (!source[name].empty() && read_natural(source[name]) == not_a_number)
      pass_over(name, "worker id", {": ", Quoted{source[name]}, " is not a number"});
  }
  if (read_natural(source["WORKER_ID"]) == not_a_number) source.dump.unset("WORKER_ID");
}

/// What one source says of the slice.
struct Reading {
  Slice slice;
  bool has_name = false;
  bool has_shape = false;   ///< The source states it, so it is not just the name's default.
  bool has_layout = false;  ///< Likewise for the chips of a host.
  bool has_twist = false;
  bool half_hosts = false;  ///< GKE has given this container one NUMA node.
  int ids_per_host = 1;     ///< What the bounds of the hosts count, if that is containers or processes.
  bool is_part = false;     ///< It runs on some of the hosts of the slice that the platform names.
  /// Its variables are those of one of several processes of a host, so its port is no choice of the
  /// platform's.
  bool shares_host = false;
  std::optional<Wrap> wrap = {};
};

class SourceReader {
 public:
  /// `platform` stands in for a name that the source lacks.
  SourceReader(const Source& source, const std::optional<Slice>& platform, Notices& notices)
      : source_(source),
        list_(source.first_list()),
        notices_(notices),
        // Only a list of its own can say which hosts a part has.
        facts_(EnvironmentFacts::read(source.dump, platform,
                                      list_.hosts.empty() ? Parts::refused : Parts::allowed, findings_)) {}

  /// None if the source names no slice. An error where `check` has one on its slice or its bounds.
  Result<std::optional<Reading>> read() {
    check_bounds(facts_, findings_);
    for (const Finding& finding : findings_.report().findings()) {
      if (finding.severity == Severity::error) return contradiction({finding.message()});
      if (finding.severity == Severity::warning) warn({"in ", source_.label, ", ", finding.message()});
    }
    if (!facts_.known || !facts_.known->generation_known) return std::optional<Reading>{};
    const Slice& named = facts_.known->slice;
    Reading reading{named, !facts_.accelerator.absent(), facts_.states_shape,
                    facts_.host_chips || facts_.host_bounds,
                    !facts_.twist().absent() || twist_of(named) != Twist::no};
    reading.is_part = facts_.within_parent && !facts_.box;
    if (facts_.wrap()) reading.wrap = read_wrap(*facts_.wrap());
    const int own_chips = facts_.own_chips() ? facts_.own_chips()->product() : named.chips_per_host();
    if (facts_.host_chips && facts_.host_chips->product() < named.chips_per_host()) {
      const int each = facts_.host_chips->product();
      const bool is_half = row_of(named).has(Feature::chiplets) && 2 * each == named.chips_per_host();
      if (facts_.host_bounds ? facts_.host_bounds->bounds.product() * each != named.chips() : !is_half)
        return contradiction(
            {describe(facts_.host_chips), ", which is only a part of a host of ", named.name()});
      reading.half_hosts = is_half;
      reading.ids_per_host = facts_.host_bounds ? facts_.host_bounds->product() / named.hosts() : 2;
    }
    reading.shares_host = own_chips < named.chips_per_host() / (reading.half_hosts ? 2 : 1);
    if (const MaybeError error = reading.shares_host ? std::nullopt : narrow_to_part(reading)) return *error;
    if (const MaybeError error = require_lone_host_has_no_peers(reading)) return *error;
    return std::optional<Reading>{reading};
  }

 private:
  void warn(Pieces message) { notices_.push_back({Severity::warning, concat(message)}); }

  [[nodiscard]] Error contradiction(Pieces what) const {
    return {ErrorCode::not_detected,
            {source_.label, " contradicts itself: ", concat(what),
             "; unset what is left over from another launch, or name the slice"}};
  }

  /// Bounds of fewer hosts than the slice has are a sub-slice if the list agrees, and else left over.
  MaybeError narrow_to_part(Reading& reading) {
    const Slice whole = reading.slice;
    const std::optional<Bounds> mesh = facts_.mesh_on(row_of(whole));
    if (!mesh || mesh->product() >= whole.chips()) return std::nullopt;
    const auto listed = static_cast<int>(list_.hosts.size());
    const bool by_hosts = facts_.host_bounds && facts_.host_bounds->product() < whole.hosts();
    const int hosts = mesh->product() / whole.chips_per_host();
    if (listed != hosts && !(by_hosts && listed == 0 && reading.has_name)) {
      if (by_hosts)
        return contradiction(
            {describe(facts_.host_bounds), ", but ", whole.name(), " has ", whole.hosts(), " hosts"});
      warn({"passed over ", facts_.grid().name, " in ", source_.label,
            " as left over from another launch: it makes ", Counted{hosts, "host"}, " of the ", whole.hosts(),
            " of ", whole.name(), ", and no list of hosts agrees"});
      reading.shares_host = true;
      return std::nullopt;
    }
    if (!has_shape(row_of(whole), *mesh)) {
      return Error{ErrorCode::not_detected,
                   {"the bounds in ", source_.label, " make a box of ", mesh->text(), " chips in a ",
                    whole.name(), ", and no slice has that shape; unset them, or name the slice"}};
    }
    warn({describe(facts_.grid()), " in ", source_.label, ", so this job has ", hosts, " of the ",
          whole.hosts(), " hosts of ", whole.name()});
    reading.slice = trusted_slice(row_of(whole), *mesh, whole.chips_per_host(), Twist::no);
    reading.is_part = reading.has_name = reading.has_shape = reading.has_layout = true;
    return std::nullopt;
  }

  /// Otherwise a stale name would make each worker of a pod a job of its own.
  [[nodiscard]] MaybeError require_lone_host_has_no_peers(const Reading& reading) const {
    const bool may_be_two = has_two_layouts(reading.slice) && !reading.has_layout;
    if (!reading.has_name || reading.slice.hosts() > 1) return std::nullopt;
    const int most = may_be_two ? 2 : reading.ids_per_host;
    const auto listed = static_cast<int>(list_.hosts.size());
    if (listed > 1) return contradiction({reading.slice.name(), " has one host, but its list has ", listed});
    if (facts_.worker && *facts_.worker >= most && !facts_.task)
      return contradiction({reading.slice.name(), " has one host, but ", describe(facts_.worker)});
    return std::nullopt;
  }

  const Source& source_;
  ListedHosts list_;
  Notices& notices_;
  Findings findings_;
  EnvironmentFacts facts_;
};

}  // namespace detail
TPUTOPO_END_NAMESPACE
