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

/// How the error begins where no source names a slice, as opposed to where two contradict each other.
inline constexpr std::string_view no_slice_named = "nothing says which slice this machine belongs to: ";

class Detector {
 public:
  /// `address_file` is the text of the file that TPU_PROCESS_ADDRESSES_PATH names, or why it was not read.
  Detector(const char* const* variables, const Metadata& metadata,
           const Result<std::string>& address_file = Error{ErrorCode::unreadable,
                                                           {"detect_from() opens no file"}}) {
    Source& environment = sources_.emplace_back(Source{"the environment"});
    for (; variables != nullptr && *variables != nullptr; ++variables) {
      const std::string_view entry = *variables;
      const std::string_view name = entry.substr(0, entry.find('='));
      if (name.size() < entry.size() && environment[name].empty())
        environment.dump.set(name, trim(entry.substr(name.size() + 1)));
    }
    if (!environment["TPU_PROCESS_ADDRESSES_PATH"].empty()) {
      if (address_file) environment.dump.set("TPU_PROCESS_ADDRESSES", trim(*address_file));
      if (!address_file)
        warn({"passed over TPU_PROCESS_ADDRESSES_PATH, which libtpu takes before any other list: ",
              address_file.error().message()});
    }
    environment.dump.unset("TPU_PROCESS_ADDRESSES_PATH");
    for (const std::string_view key : metadata_keys) {
      if (const auto found = metadata.find(std::string{key}); found != metadata.end())
        add_key(key, found->second);
    }
    for (Source& source : sources_) pass_over_malformed(source, notices_);
  }

  Result<Detection> run() {
    const Result<Reading> found = find_slice();
    if (!found) return found.error();
    Detection detection{found->slice};
    const ListedHosts list = find_hosts(*found, detection.slice);
    detection.hosts = list.hosts;
    find_worker(*found, list, detection);
    if (const MaybeError error = found->is_part ? std::nullopt : read_multislice(detection)) return *error;
    if (!found->shares_host) keep_base_port(list, detection);
    keep_metrics_ports(detection);
    keep_wrap(*found, detection);
    detection.resiliency_off = is_whole_cubes(detection.slice.chip_bounds()) &&
                               read_truth(first("ENABLE_ICI_RESILIENCY")) &&
                               !is_true(first("ENABLE_ICI_RESILIENCY"));
    detection.uses_metadata =
        sources_[0]["TPU_SKIP_MDS_QUERY"].empty() && (used_.size() > 1 || used_[0] != sources_[0].label);
    detection.notices = notices_;
    detection.notices.insert(detection.notices.begin(), {Severity::note, summary_of(detection)});

    const bool has_one_shape = detection.slice.chips() <= cube_chips || row_of(detection.slice).axes == 2;
    const bool more_than_a_name =
        !list.hosts.empty() || found->has_layout || !sources_[0]["TPU_SKIP_MDS_QUERY"].empty();
    settled_ = detection.is_complete() && (found->has_shape || has_one_shape) && more_than_a_name &&
               !rests_on_plain_name_;
    return detection;
  }

  /// After run(): whether the answer leaves the metadata server nothing to add or to correct.
  [[nodiscard]] bool is_settled() const { return settled_; }
  /// After run(): whether the name is only that of ACCELERATOR_TYPE, which people also export for gcloud.
  [[nodiscard]] bool rests_on_plain_name() const { return rests_on_plain_name_; }

 private:
  void add_key(std::string_view key, std::string_view value) {
    Dump& dump = sources_.emplace_back(Source{concat({"the metadata key ", key})}).dump;
    if (key == "accelerator-type") dump.set("TPU_ACCELERATOR_TYPE", trim(value));
    if (key == "worker-network-endpoints") dump.set("TPU_WORKER_HOSTNAMES", trim(value));
    if (key == "agent-worker-number" || key == "worker-id") dump.set("TPU_WORKER_ID", trim(value));
    if (key == "kube-labels") add_node_labels(value, dump);
    if (key != "tpu-env") return;
    // Its keys come with "TPU_" or without, and none is another program's.
    for_each_setting(value, '\n', [&](std::string_view name, std::string_view text) {
      const std::string prefixed = concat({"TPU_", name});
      if (checked_variable(prefixed).empty()) return dump.set(name, text);
      if (DumpAccess::find(dump, prefixed).absent()) dump.set(prefixed, text);
    });
  }

  static void add_node_labels(std::string_view text, Dump& dump) {
    std::map<std::string_view, std::string_view> labels;
    for_each_setting(text, ',', [&](std::string_view name, std::string_view value) { labels[name] = value; });
    const std::string_view label = labels["cloud.google.com/gke-tpu-accelerator"];
    const std::string_view topology = labels["cloud.google.com/gke-tpu-topology"];
    if (topology.empty()) return;
    dump.set("TPU_ACCELERATOR_TYPE", label);
    dump.set("TPU_TOPOLOGY", topology);
    if (const Result<Slice> slice =
            from_gke(label, topology, read_natural(labels["cloud.google.com/gke-accelerator-count"])))
      dump.set("TPU_CHIPS_PER_HOST_BOUNDS", slice->chips_per_host_bounds().text());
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

  /// What the environment has beside a name that only ACCELERATOR_TYPE gives is judged by the platform's
  /// name.
  void weigh_plain_name(const std::optional<Slice>& platform) {
    Source& environment = sources_[0];
    const std::string plain{environment["ACCELERATOR_TYPE"]};
    if (plain.empty() || !environment["TPU_ACCELERATOR_TYPE"].empty() || !environment["HOST_BOUNDS"].empty())
      return;
    rests_on_plain_name_ = !platform;
    if (!platform) return;
    if (const Result<Slice> named = parse(plain); named && named->name() != platform->name())
      warn({"passed over ACCELERATOR_TYPE=", plain,
            " in the environment, which libtpu does not read: the TPU is a ", platform->name()});
    environment.dump.unset("ACCELERATOR_TYPE");
  }

  /// The slice that all sources describe together. The first to state a shape, a layout or a twist gives it.
  Result<Reading> find_slice() {
    std::vector<std::optional<Reading>> readings(sources_.size());
    std::optional<Slice> platform;
    // The environment is read last, because it may need the platform's name.
    for (std::size_t turn = 1; turn <= sources_.size(); ++turn) {
      const std::size_t i = turn % sources_.size();
      if (i == 0) weigh_plain_name(platform);
      const bool lacks_name =
          sources_[i]["TPU_ACCELERATOR_TYPE"].empty() && sources_[i]["ACCELERATOR_TYPE"].empty();
      const Result<std::optional<Reading>> read =
          SourceReader{sources_[i], lacks_name ? name_among(i) : std::nullopt, notices_}.read();
      if (!read) return read.error();
      readings[i] = *read;
      if (*read && !platform) platform = (*read)->slice;
    }
    if (readings[0] && readings[0]->is_part) sources_.resize(1);
    std::optional<Reading> joint;
    for (std::size_t i = 0; i < sources_.size(); ++i) {
      if (const MaybeError error = readings[i] ? join(joint, *readings[i], sources_[i]) : std::nullopt)
        return *error;
    }
    if (joint) return *joint;
    return Error{ErrorCode::not_detected,
                 {no_slice_named,
                  notices_.empty() ? "there is no TPU_ACCELERATOR_TYPE or ACCELERATOR_TYPE, and no tpu-env, "
                                     "accelerator-type or kube-labels from the metadata server"
                                   : notices_[0].message.c_str()}};
  }

  /// The slice that a metadata key other than source `own` names.
  [[nodiscard]] std::optional<Slice> name_among(std::size_t own) const {
    for (std::size_t i = 1; i < sources_.size(); ++i) {
      const Result<Slice> slice = parse(sources_[i]["TPU_ACCELERATOR_TYPE"], {sources_[i]["TPU_TOPOLOGY"]});
      if (i != own && slice) return *slice;
    }
    return std::nullopt;
  }

  MaybeError join(std::optional<Reading>& joint, const Reading& own, const Source& source) {
    if (!own.has_name && !own.has_shape && !own.has_layout && !own.has_twist && !own.shares_host)
      return std::nullopt;
    if (!joint) {
      joint = own;
      use(source);
      return std::nullopt;
    }
    const Slice known = joint->slice;
    if (own.slice.name() != known.name() ||
        (own.has_shape && joint->has_shape && own.slice.topology() != known.topology())) {
      return Error{ErrorCode::not_detected,
                   {used_[0], " says ", known.name(), " (", known.topology(), "), but ", source.label,
                    " says ", own.slice.name(), " (", own.slice.topology(),
                    "); unset what is left over from another launch, or name the slice"}};
    }
    const bool name = own.has_name && !joint->has_name;
    const bool shape = own.has_shape && !joint->has_shape;
    const bool layout = own.has_layout && !joint->has_layout;
    const bool twist = own.has_twist && !joint->has_twist;
    const Result<Slice> slice =
        slice_of_shape(row_of(known), (shape ? own.slice : known).chip_bounds(),
                       (layout ? own.slice : known).chips_per_host(), twist_of(twist ? own.slice : known));
    if (!slice)
      return Error{ErrorCode::not_detected,
                   {used_[0], " and ", source.label, " disagree: ", slice.error().message()}};
    if (name || *slice != known) use(source);
    joint->slice = *slice;
    joint->has_name |= name;
    joint->has_shape |= shape;
    joint->has_layout |= layout;
    joint->has_twist |= twist;
    return std::nullopt;
  }

  /// A worker id from one source would then index the wrong host of another.
  bool is_reordered_elsewhere(const std::vector<std::string>& hosts, const Source& own) {
    for (const Source& source : sources_) {
      const std::vector<std::string> others = source.hosts("TPU_WORKER_HOSTNAMES").hosts;
      if (others == hosts || std::set(others.begin(), others.end()) != std::set(hosts.begin(), hosts.end()))
        continue;
      if (&source == &own) {
        warn({"TPU_WORKER_HOSTNAMES in ", own.label,
              " has the hosts in another order than the addresses, which libtpu takes first"});
        continue;
      }
      warn({"the sources disagree: ", source.label, " has the hosts of ", own.label, " in another order"});
      return true;
    }
    return false;
  }

  /// The number of hosts settles the layout of `slice`, if nothing else has.
  ListedHosts find_hosts(const Reading& found, Slice& slice) {
    for (const Source& source : sources_) {
      for (const std::string_view name : host_list_names) {
        if (source[name].empty()) continue;
        ListedHosts list = source.hosts(name);
        const auto count = static_cast<int>(list.hosts.size());
        const int usual = usual_chips_per_host(row_of(slice));
        if (!found.has_layout && has_two_layouts(slice) && count * usual == slice.chips())
          slice = trusted_slice(row_of(slice), slice.chip_bounds(), usual, Twist::no);
        if (count != slice.hosts()) {
          warn({"passed over the host list in ", source.label, ": it has ", Counted{count, "host"}, ", but ",
                slice.name(), " has ", slice.hosts()});
          continue;
        }
        if (is_reordered_elsewhere(list.hosts, source)) return {};
        use(source);
        return list;
      }
    }
    return {};
  }

  /// The id in one source, as a place among `per_host` to a host; `not_a_number` if it has none.
  static int id_in(const Source& source, const Reading& found, const ListedHosts& list, int per_host) {
    const bool plain_names = !source["HOST_BOUNDS"].empty() ||
                             (source["TPU_ACCELERATOR_TYPE"].empty() && !source["ACCELERATOR_TYPE"].empty());
    int worker = read_natural(source["TPU_WORKER_ID"]);
    if (worker == not_a_number && plain_names) worker = read_natural(source["WORKER_ID"]);
    // In a part of a slice, the worker id may still be the parent's. A task id counts the entries of a list
    // of addresses.
    const int task = read_natural(source["CLOUD_TPU_TASK_ID"]);
    const bool counts_entries = !list.first_ports.empty() || !found.shares_host;
    if (task == not_a_number || !counts_entries || (worker != not_a_number && !found.is_part)) return worker;
    const int entries_per_host =
        list.hosts.empty() ? per_host : list.entries / static_cast<int>(list.hosts.size());
    return entries_per_host > per_host ? task / (entries_per_host / per_host) : task;
  }

  void find_worker(const Reading& found, const ListedHosts& list, Detection& detection) {
    const int per_host = found.ids_per_host;
    const int count = detection.slice.hosts() * per_host;
    const Source* chosen = nullptr;
    int id = 0;
    for (const Source& source : sources_) {
      const int own = id_in(source, found, list, per_host);
      if (own == not_a_number) continue;
      if (own >= count) {
        warn({"passed over the worker id in ", source.label, ": ", own, " is not from 0 to ", count - 1});
      } else if (chosen == nullptr) {
        chosen = &source;
        id = own;
      } else if (own != id) {
        return warn({"the sources disagree: ", chosen->label, " says worker ", id, ", but ", source.label,
                     " says ", own});
      }
    }
    if (chosen != nullptr) use(*chosen);
    if (chosen != nullptr || detection.slice.hosts() == 1) detection.worker = id / per_host;
    if (chosen != nullptr && found.half_hosts) detection.local_rank = id % per_host;
  }

  static void keep_port(Port kind, int port, Detection& detection) {
    if (is_port(port) && port != default_port(Profile::host, kind)) detection.ports.emplace(kind, port);
  }

  void keep_base_port(const ListedHosts& list, Detection& detection) {
    const int own = read_natural(first("TPU_PROCESS_PORT"));
    if (!is_port(own)) return;
    const int base = own - detection.local_rank.value_or(0);
    for (const int port : list.first_ports) {
      if (port != base)
        return warn({"passed over TPU_PROCESS_PORT=", own,
                     ": a plan starts every host on one port, and the list of addresses has ", port, " too"});
    }
    keep_port(Port::base, base, detection);
  }

  /// A run of ports that is too short is a moved first port; any other list is kept as it is.
  void keep_metrics_ports(Detection& detection) {
    const std::string_view list = first("TPU_RUNTIME_METRICS_PORTS");
    if (list.empty()) return;
    const int start = read_natural(trim(Fields{list, ','}.next()));
    bool is_run = true;
    int count = 0;
    for (Fields ports{list, ','}; !ports.done(); ++count) {
      const int port = read_natural(trim(ports.next()));
      if (!is_port(port))
        return warn({"passed over TPU_RUNTIME_METRICS_PORTS, which is not a list of ports: ", Quoted{list}});
      is_run = is_run && port == start + count;
    }
    keep_port(Port::metrics, start, detection);
    if (!is_run || count > most_processes_per_host(detection.slice)) detection.metrics_ports = list;
  }

  /// A sub-slice lacks the links that would close an axis of its parent.
  void keep_wrap(const Reading& found, Detection& detection) {
    const Wrap whole = detection.slice.wrap();
    if (!found.wrap && !found.is_part) return;
    const Wrap stated = found.wrap ? *found.wrap : Wrap{};
    const Wrap both{whole.x && stated.x, whole.y && stated.y, whole.z && stated.z};
    if (both == whole) return;
    detection.wrap = both;
    warn({"the wraparound stays ", both.text(), ", as in a sub-slice; a whole ", detection.slice.name(),
          " has ", whole.text()});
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
    if (first("MEGASCALE_NUM_SLICES").empty()) return std::nullopt;
    detection.num_slices = read_natural(first("MEGASCALE_NUM_SLICES"));
    if (detection.num_slices == 1) return std::nullopt;
    Fields address{first("MEGASCALE_COORDINATOR_ADDRESS"), ':'};
    detection.coordinator = address.next();
    detection.slice_id = read_natural(first("MEGASCALE_SLICE_ID"));
    keep_port(Port::megascale, read_natural(address.done() ? first("MEGASCALE_PORT") : address.next()),
              detection);
    if (is_slice_count(*detection.num_slices) && in_range(detection.slice_id, *detection.num_slices) &&
        host_fault(detection.coordinator).empty())
      return std::nullopt;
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
  bool settled_ = false;
  bool rests_on_plain_name_ = false;
};

}  // namespace detail

/// The slice that a machine belongs to, from its variables (`environ`, or null) and any metadata. It fails
/// with `not_detected` if nothing names a slice, or if the sources name different ones.
inline Result<Detection> detect_from(const char* const* variables, const Metadata& metadata = {}) {
  return detail::Detector{variables, metadata}.run();
}

TPUTOPO_END_NAMESPACE
