// Detection: what the platform says of a machine, and the job that follows from it.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tputopo/check/notice.hpp"
#include "tputopo/core/concat.hpp"
#include "tputopo/env/job_spec.hpp"
#include "tputopo/env/profiles.hpp"

TPUTOPO_BEGIN_NAMESPACE

/// A machine's slice and its place in it. What no source gives is empty.
struct Detection {
  Slice slice;
  std::vector<std::string> hosts = {};  ///< Of this slice, in worker order.
  std::optional<int> worker = {};
  std::optional<int> local_rank = {};  ///< Set if this container has half of a host.
  std::optional<int> num_slices = {};
  int slice_id = 0;
  std::string coordinator = {};
  std::map<Port, int> ports = {};  ///< Those that the platform has moved.
  /// ENABLE_ICI_RESILIENCY, if the platform has turned it off.
  bool resiliency_off = false;
  /// Whether the platform lets frameworks ask the metadata server.
  bool uses_metadata = false;
  /// What it went by, and what it had to pass over.
  Notices notices = {};
  /// TPU_RUNTIME_METRICS_PORTS, if the platform's are not simply those from the first on.
  std::string metrics_ports = {};
  /// The wraparound, if the platform gives this slice less than a whole one of its shape has.
  std::optional<Wrap> wrap = {};

  /// Whether the hosts and the worker are known too.
  [[nodiscard]] bool is_complete() const { return slice.hosts() == 1 || (worker && !hosts.empty()); }

  /// This machine's process, for Plan::find_block(), which refuses it if the worker is not known.
  [[nodiscard]] Process process() const { return {slice_id, worker.value_or(-1), local_rank.value_or(0)}; }

  /// `spec` with what it leaves open filled in, so that its blocks lose nothing that the platform had set up.
  [[nodiscard]] JobSpec fill(JobSpec spec) const {
    const detail::ProfileSpec& profile = detail::spec_of(spec.profile);
    if (profile.independent_jobs && local_rank && !spec.chips)
      spec.chips = std::vector{2 * *local_rank, 2 * *local_rank + 1};
    const bool keeps_to_host = profile.independent_jobs || spec.chips;
    if (keeps_to_host && ports.count(Port::metrics) != 0)
      spec.ports.emplace(Port::metrics, ports.at(Port::metrics));
    if (keeps_to_host) return spec;
    const bool keeps_metrics_ports = spec.ports.count(Port::metrics) == 0 && !metrics_ports.empty();
    const bool own_hosts = spec.hosts.empty() && spec.slice.hosts() == slice.hosts();
    const bool lists_all_slices = spec.num_slices && static_cast<long long>(spec.hosts.size()) ==
                                                         1LL * *spec.num_slices * spec.slice.hosts();
    if (own_hosts) spec.hosts = hosts;
    if (local_rank && !spec.processes_per_host) spec.processes_per_host = 2;
    if (!spec.subslice.empty()) return spec;

    if (!spec.num_slices && (profile.multislice || num_slices > 1)) spec.num_slices = num_slices;
    if (spec.num_slices > 1 && spec.coordinator.empty() && !lists_all_slices) {
      spec.coordinator = coordinator;
      spec.slice_id = slice_id;
    }
    // With one process to a host, the host profile has no port to move: a bare host name stands for the usual
    // one.
    const bool by_bare_names = spec.profile == Profile::host && spec.processes_per_host != 2;
    for (const auto& [kind, number] : ports) {
      const bool is_used =
          kind == Port::megascale ? spec.num_slices.has_value() : kind != Port::base || !by_bare_names;
      const bool is_left_to_platform =
          kind == Port::metrics && spec.profile != Profile::host && !spec.no_metadata;
      if (profile.default_port(kind) != 0 && is_used && !is_left_to_platform)
        spec.ports.emplace(kind, number);
    }
    if (spec.profile != Profile::host) return spec;
    const auto is_left_open = [&spec](std::string_view name) {
      bool open = true;
      for (const auto& variable : spec.extra_variables) open = open && variable.first != name;
      for (const std::string& unset : spec.unset) open = open && unset != name;
      return open;
    };
    const auto keep = [&](const char* name, std::string_view value) {
      if (is_left_open(name)) spec.extra_variables.emplace(spec.extra_variables.begin(), name, value);
    };
    if (by_bare_names && ports.count(Port::base) != 0 &&
        static_cast<int>(spec.hosts.size()) <= spec.slice.hosts()) {
      const std::string port = std::to_string(ports.at(Port::base));
      keep("TPU_PROCESS_PORT", port);
      keep("TPU_PROCESS_ADDRESSES",
           (spec.hosts.empty() ? "localhost" : detail::listed(spec.hosts, ":" + port + ",")) + ":" + port);
    }
    if (resiliency_off) keep("ENABLE_ICI_RESILIENCY", "false");
    if (keeps_metrics_ports) keep("TPU_RUNTIME_METRICS_PORTS", metrics_ports);
    for (const char* name : {"TPU_TOPOLOGY_WRAP", "WRAP"}) {
      if (wrap && spec.slice == slice) keep(name, wrap->text());
    }
    // Under this variable torch_xla picks the wrong master on a pod, so it is not added where the platform
    // works without it.
    if (uses_metadata && !spec.no_metadata && spec.slice == slice && is_left_open("TPU_SKIP_MDS_QUERY"))
      spec.unset.emplace_back("TPU_SKIP_MDS_QUERY");
    return spec;
  }

  /// The job of this machine's slice under a profile.
  [[nodiscard]] JobSpec spec(Profile profile = Profile::host) const { return fill({slice, profile}); }

  template <class Out>
  friend detail::Printed<Out> operator<<(Out& out, const Detection& found) {
    return out << found.slice << ' ' << found.process();
  }
};

TPUTOPO_END_NAMESPACE
