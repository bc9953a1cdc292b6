// The constexpr check of what a config states, for static_assert and unit tests.
#pragma once

#include <optional>
#include <string_view>

#include "tputopo/check/claims.hpp"
#include "tputopo/core/kept_text.hpp"

TPUTOPO_BEGIN_NAMESPACE

/// What a config states. Leave out what it does not. It keeps a copy of its text.
struct Cluster {
  KeptText accelerator = {};  ///< Any name that parse() takes, a generation, or a GKE label.
  KeptText topology = {};
  KeptText machine_type = {};
  std::optional<int> hosts = {};  ///< Of one slice.
  std::optional<int> chips_per_host = {};
  std::optional<int> slices = {};
  std::optional<int> devices = {};     ///< Of one slice.
  std::optional<int> world_size = {};  ///< Ranks over all slices: one for each device, chip or host.
  std::optional<int> chips = {};       ///< Of one slice, as quotas count them.

  /// What it states, as key=value words.
  template <class Out>
  friend detail::Printed<Out> operator<<(Out& out, const Cluster& cluster) {
    const auto print = [&out](const char* key, const std::optional<int>& count) {
      if (count) out << key << *count;
    };
    out << "accelerator=" << cluster.accelerator;
    if (!cluster.topology.empty()) out << " topology=" << cluster.topology;
    if (!cluster.machine_type.empty()) out << " machine_type=" << cluster.machine_type;
    print(" hosts=", cluster.hosts);
    print(" chips_per_host=", cluster.chips_per_host);
    print(" slices=", cluster.slices);
    print(" devices=", cluster.devices);
    print(" world_size=", cluster.world_size);
    print(" chips=", cluster.chips);
    return out;
  }
};

namespace detail {

constexpr StatedText stated_unless_empty(std::string_view text, std::string_view name) {
  return text.empty() ? StatedText{} : StatedText{text, name};
}

template <class Out>
constexpr void check_chips(int chips, const KnownSlice& known, Out& out) {
  const Slice& slice = known.slice;
  out.judged();
  if (chips == slice.chips()) return;
  out.error(
      Code::chip_count, {}, {"the chip count is ", chips},
      {known.text(), " has ", Counted{slice.chips(), "chip"},
       known.generation_known && chips == slice.cores() ? "; the number in its name counts TensorCores" : ""},
      {"make it ", slice.chips()});
}

template <class Out>
constexpr void check_counts(const Cluster& cluster, const KnownSlice& known, Out& out) {
  const Slice& slice = known.slice;
  if (cluster.devices) out.judged();
  if (cluster.devices && *cluster.devices != slice.devices()) {
    out.error(Code::device_count, {}, {"the device count is ", *cluster.devices},
              {known.text(), " has ", Counted{slice.devices(), "device"}, ", ", slice.devices_per_chip(),
               " to a chip"},
              {"make it ", slice.devices()});
  }
  if (!cluster.world_size) return;
  out.judged();
  const int slices = cluster.slices.value_or(1);
  const int size = *cluster.world_size;
  if (size == slices * slice.devices()) return;
  const bool per_host = size == slices * slice.hosts();
  const bool plausible = per_host || size == slices * slice.chips();
  out.add(plausible ? Severity::warning : Severity::error, Code::world_size, {}, {"the world size is ", size},
          {Counted{slices, "slice"}, " of ", known.text(), slices == 1 ? " has " : " have ",
           Counted{slices * slice.devices(), "device"}},
          {"make it ", slices * slice.devices(), plausible ? ", unless you run one rank for each " : "",
           plausible ? std::string_view{per_host ? "host" : "chip"} : std::string_view{}});
}

template <class Out>
constexpr void check_cluster(const Cluster& cluster, Out& out) {
  SliceClaims claims;
  claims.accelerator = stated_unless_empty(cluster.accelerator, "the accelerator");
  claims.machine_type = stated_unless_empty(cluster.machine_type, "the machine type");
  claims.topology = stated_unless_empty(cluster.topology, "the topology");
  claims.chips_per_host = {cluster.chips_per_host, "chips per host"};
  claims.hosts = cluster.hosts;
  const std::optional<GkeName> gke = find_gke_name(cluster.accelerator);
  if (gke && gke->chips_per_host == 0) claims.gke_accelerator = claims.accelerator;
  const StatedNumber slices{cluster.slices, "the slice count"};
  const bool slices_valid = check_slice_count(slices, out);
  const MaybeSlice known = resolve(claims, out);
  if (!known) {
    if (!out.report().findings().empty()) return;
    out.incomplete({}, {"no size is stated"}, {"the check needs the slice's shape"},
                   {"give an accelerator such as v4-32, or a topology"});
    return;
  }
  if (known->generation_known) out.judged();
  check_host_count(StatedNumber{cluster.hosts, "the host count"}, *known, out);
  if (cluster.chips) check_chips(*cluster.chips, *known, out);
  if (slices_valid) check_multislice_exists(slices, *known, out);
  if (known->generation_known && slices_valid) check_counts(cluster, *known, out);
  if (!known->generation_known &&
      (cluster.devices || cluster.world_size || out.report().verdict() == Verdict::unknown)) {
    out.incomplete({}, {"only a topology is stated"}, {"devices depend on the generation"},
                   {"give the accelerator too"});
  }
}

}  // namespace detail

/// Whether the stated values can all be true of one job: `CHECK(check(cluster))`.
/// The name stands in parentheses so that a function-like macro called `check` leaves it alone.
constexpr ClusterReport(check)(const Cluster& cluster) {
  detail::Reporter<ClusterReport> out;
  detail::check_cluster(cluster, out);
  return out.take();
}

TPUTOPO_END_NAMESPACE
