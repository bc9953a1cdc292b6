// Weighing the environment and the metadata against each other. docs/on-a-tpu.md gives the rules.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "tputopo/core/owning_result.hpp"
#include "tputopo/detect/detection.hpp"
#include "tputopo/detect/source.hpp"

TPUTOPO_BEGIN_NAMESPACE

/// Instance attributes of the metadata server, by key. Leave out a key that it does not have.
using Metadata = std::map<std::string, std::string>;

/// The keys that detect_from() reads.
inline constexpr std::string_view metadata_keys[] = {
    "tpu-env",   "accelerator-type", "worker-network-endpoints", "agent-worker-number",
    "worker-id", "kube-labels",
};

namespace detail {

class Detector {
 public:
  Detector(const char* const* variables, const Metadata& metadata) {
    Source environment{"the environment"};
    for (; variables != nullptr && *variables != nullptr; ++variables) environment.add(*variables);
    // Other programs use these names too, so they count only where they come as tpu-env has them.
    if (environment.values.count("HOST_BOUNDS") == 0) {
      for (const char* name : {"WORKER_ID", "TOPOLOGY", "ALT"}) environment.values.erase(name);
      if (!parse(environment.values["ACCELERATOR_TYPE"])) environment.values.erase("ACCELERATOR_TYPE");
    }
    sources_.push_back(environment);
    const auto value_of = [&](const char* key) {
      return metadata.count(key) == 0 ? std::string{} : metadata.at(key);
    };
    const auto add = [&](const char* key, const char* name) {
      sources_.push_back({concat({"the metadata key ", key}), {{name, value_of(key)}}});
    };
    sources_.push_back(Source::of_list("the metadata key tpu-env", value_of("tpu-env"), '\n'));
    add("accelerator-type", "ACCELERATOR_TYPE");
    add("worker-network-endpoints", "WORKER_HOSTNAMES");
    add("agent-worker-number", "WORKER_ID");
    add("worker-id", "WORKER_ID");
    add_node_labels(Source::of_list({}, value_of("kube-labels"), ','));
  }

  Result<Detection> run() {
    const Result<SourcedSlice> found = find_slice();
    if (!found) return found.error();
    Detection detection{found->slice};
    detection.hosts = find_hosts(*found, detection.slice);
    const int per_host = found->half_hosts ? 2 : 1;
    if (const std::optional<int> id = find_worker(detection.slice.hosts() * per_host)) {
      detection.worker = *id / per_host;
      if (found->half_hosts) detection.local_rank = *id % per_host;
    }
    if (detection.slice.hosts() == 1) detection.worker = 0;
    if (const MaybeError error = read_multislice(detection)) return *error;
    keep_port(Port::metrics, Fields{first("RUNTIME_METRICS_PORTS"), ','}.next(), detection);
    detection.resiliency_off = is_whole_cubes(detection.slice.chip_bounds()) &&
                               equal_ignoring_case(first("ENABLE_ICI_RESILIENCY"), "false");
    detection.uses_metadata =
        sources_[0]["SKIP_MDS_QUERY"].empty() && (used_.size() > 1 || used_[0] != sources_[0].label);
    detection.notices = notices_;
    detection.notices.insert(detection.notices.begin(), {Severity::note, summary_of(detection)});
    return detection;
  }

 private:
  void add_node_labels(const Source& labels) {
    const std::string topology{labels["cloud.google.com/gke-tpu-topology"]};
    if (topology.empty()) return;
    const int chips = read_natural(labels["cloud.google.com/gke-accelerator-count"]);
    Source source{"the metadata key kube-labels",
                  {{"ACCELERATOR_TYPE", std::string{labels["cloud.google.com/gke-tpu-accelerator"]}},
                   {"TOPOLOGY", topology}}};
    if (chips > 0) source.values["CHIPS_PER_HOST_BOUNDS"] = concat({chips, ",1,1"});
    sources_.push_back(source);
  }

  void use(const Source& source) {
    for (const std::string& label : used_) {
      if (label == source.label) return;
    }
    used_.push_back(source.label);
  }

  void warn(Pieces message) { notices_.push_back({Severity::warning, concat(message)}); }

  [[nodiscard]] std::string_view first(std::string_view name) const {
    for (const Source& source : sources_) {
      if (!source[name].empty()) return source[name];
    }
    return {};
  }

  Result<SourcedSlice> find_slice() {
    Maybe<SourcedSlice> best;
    for (const Source& source : sources_) {
      const Result<Maybe<SourcedSlice>> read = slice_of_source(source, notices_);
      if (!read) return read.error();
      if (!*read) continue;
      const SourcedSlice& own = **read;
      if (best && (own.slice.name() != best->slice.name() ||
                   (own.has_shape && best->has_shape && own.slice.topology() != best->slice.topology()))) {
        return Error{ErrorCode::not_detected,
                     {used_[0], " says ", best->slice.name(), " (", best->slice.topology(), "), but ",
                      source.label, " says ", own.slice.name(), " (", own.slice.topology(),
                      "); unset what is left over from another launch, or name the slice"}};
      }
      if (best && (best->has_shape || !own.has_shape) && (best->has_layout || !own.has_layout)) continue;
      best = own;
      use(source);
    }
    if (best) return *best;
    return Error{ErrorCode::not_detected,
                 {"nothing says which slice this machine belongs to: ",
                  notices_.empty() ? "there is no TPU_ACCELERATOR_TYPE or ACCELERATOR_TYPE, and no tpu-env, "
                                     "accelerator-type or kube-labels from the metadata server"
                                   : notices_[0].message.c_str()}};
  }

  /// Each host once, though a list may have it for each of its processes. Empty if any entry is no host.
  static std::vector<std::string> hosts_in(std::string_view list, bool with_ports) {
    std::vector<std::string> hosts;
    for (Fields entries{list, ','}; !entries.done();) {
      std::string_view host = address_of_endpoint(trim(entries.next()));
      if (with_ports) host = host.substr(0, host.find(':'));
      if (!host_fault(host).empty()) return {};
      if (hosts.empty() || hosts.back() != host) hosts.emplace_back(host);
    }
    return hosts;
  }

  /// A worker id from one source would then index the wrong host of another.
  bool is_reordered_elsewhere(const std::vector<std::string>& hosts, const Source& own) {
    for (const Source& source : sources_) {
      const std::vector<std::string> others = hosts_in(source["WORKER_HOSTNAMES"], false);
      if (others == hosts || std::set(others.begin(), others.end()) != std::set(hosts.begin(), hosts.end()))
        continue;
      warn({"the sources disagree: ", source.label, " has the hosts of ", own.label, " in another order"});
      return true;
    }
    return false;
  }

  /// The number of hosts settles the layout of `slice`, if nothing else has.
  std::vector<std::string> find_hosts(const SourcedSlice& found, Slice& slice) {
    for (const Source& source : sources_) {
      for (const std::string_view name : {"WORKER_HOSTNAMES", "PROCESS_ADDRESSES"}) {
        if (source[name].empty() || source[name] == "local") continue;
        std::vector<std::string> hosts = hosts_in(source[name], name == "PROCESS_ADDRESSES");
        const auto count = static_cast<int>(hosts.size());
        const int usual = usual_chips_per_host(row_of(slice));
        if (!found.has_layout && has_two_layouts(slice) && count * usual == slice.chips())
          slice = trusted_slice(row_of(slice), slice.chip_bounds(), usual, Twist::no);
        if (count == slice.hosts()) {
          if (is_reordered_elsewhere(hosts, source)) return {};
          use(source);
          return hosts;
        }
        if (hosts.empty())
          warn({"passed over the host list in ", source.label,
                ", which is not a list of hosts: ", Quoted{source[name]}});
        if (!hosts.empty())
          warn({"passed over the host list in ", source.label, ": it has ", Counted{count, "host"}, ", but ",
                slice.name(), " has ", slice.hosts()});
      }
    }
    return {};
  }

  std::optional<int> find_worker(int count) {
    const Source* chosen = nullptr;
    for (const Source& source : sources_) {
      const std::string_view text = source["WORKER_ID"];
      if (text.empty()) continue;
      if (!in_range(read_natural(text), count)) {
        warn({"passed over the worker id in ", source.label, ": ", Quoted{text}, " is not from 0 to ",
              count - 1});
      } else if (chosen == nullptr) {
        chosen = &source;
      } else if (read_natural(text) != read_natural((*chosen)["WORKER_ID"])) {
        warn({"the sources disagree: ", chosen->label, " says worker ", (*chosen)["WORKER_ID"], ", but ",
              source.label, " says ", text});
        return std::nullopt;
      }
    }
    if (chosen == nullptr) return std::nullopt;
    use(*chosen);
    return read_natural((*chosen)["WORKER_ID"]);
  }

  static void keep_port(Port kind, std::string_view text, Detection& detection) {
    const int port = read_natural(text);
    if (is_port(port) && port != default_port(Profile::host, kind)) detection.ports.emplace(kind, port);
  }

  MaybeError read_multislice(Detection& detection) const {
    for (const Source& source : sources_) {
      for (const std::string_view name : {"MEGASCALE_NUM_SLICES", "MEGASCALE_SLICE_ID"}) {
        if (source[name].empty() || source[name] == first(name)) continue;
        return Error{ErrorCode::not_detected,
                     {name, " is ", Quoted{first(name)}, " in the environment, but ", Quoted{source[name]},
                      " in ", source.label, "; unset what is left over from another launch"}};
      }
    }
    if (first("MEGASCALE_NUM_SLICES").empty()) return none;
    detection.num_slices = read_natural(first("MEGASCALE_NUM_SLICES"));
    if (detection.num_slices == 1) return none;
    Fields address{first("MEGASCALE_COORDINATOR_ADDRESS"), ':'};
    detection.coordinator = address.next();
    detection.slice_id = read_natural(first("MEGASCALE_SLICE_ID"));
    keep_port(Port::megascale, address.done() ? first("MEGASCALE_PORT") : address.next(), detection);
    if (is_slice_count(*detection.num_slices) && in_range(detection.slice_id, *detection.num_slices) &&
        host_fault(detection.coordinator).empty())
      return none;
    return Error{ErrorCode::not_detected,
                 {"MEGASCALE_NUM_SLICES is ", Quoted{first("MEGASCALE_NUM_SLICES")},
                  ", but it, MEGASCALE_SLICE_ID and MEGASCALE_COORDINATOR_ADDRESS do not place this slice in "
                  "a job; set all three, or unset them"}};
  }

  [[nodiscard]] std::string summary_of(const Detection& found) const {
    std::string summary = concat({"auto: ", found.slice.name(), " (", found.slice.topology(), ")"});
    if (found.worker) summary += concat({", worker ", *found.worker, " of ", found.slice.hosts()});
    if (found.num_slices > 1) summary += concat({", slice ", found.slice_id, " of ", *found.num_slices});
    return summary + ", from " + listed(used_, " and ");
  }

  std::vector<Source> sources_;  ///< The most trusted first.
  std::vector<std::string> used_;
  Notices notices_;
};

}  // namespace detail

/// The slice that a machine belongs to, from its variables (`environ`, or null) and any metadata. It fails
/// with `not_detected` if nothing names a slice, or if the sources name different ones.
inline Result<Detection> detect_from(const char* const* variables, const Metadata& metadata = {}) {
  return detail::Detector{variables, metadata}.run();
}

TPUTOPO_END_NAMESPACE
