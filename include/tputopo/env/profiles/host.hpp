// `host`: what GKE's device plugin injects, for frameworks that derive the rest.
#pragma once

#include "tputopo/env/profiles/common.hpp"

namespace tputopo::detail {

constexpr Result<int> host_processes(const JobSettings& job) {
  // GKE can give each NUMA node of a tpu7x host, with its two chips, a container of its own.
  const bool can_halve =
      row_of(job.slice).has(chiplets) && job.slice.chips_per_host() == usual_chips_per_host;
  return can_halve && job.processes_per_host == 2 ? 2 : 1;
}

/// The variables that follow from the slice alone. With `processes` to a host, GKE's "host" is a container.
constexpr void describe_slice(PlanBuilder& plan, const Slice& slice, int processes) {
  const Bounds chips = bounds_of_chips(slice.chips_per_host() / processes);
  const Bounds hosts = slice.chip_bounds() / chips;
  const char* twisted = slice.twisted() ? "true" : "false";
  // The names without TPU_ are set too, because a stale one from the platform would contradict ours.
  plan.set("TPU_SKIP_MDS_QUERY", {"true"});
  plan.set("TPU_ACCELERATOR_TYPE", {slice.name()});
  plan.set("TPU_TOPOLOGY", {slice.topology()});
  plan.set("TPU_CHIPS_PER_HOST_BOUNDS", {chips.text()});
  plan.set("CHIPS_PER_HOST_BOUNDS", {chips.text()});
  plan.set("TPU_HOST_BOUNDS", {hosts.text()});
  plan.set("HOST_BOUNDS", {hosts.text()});
  plan.set("TPU_TOPOLOGY_WRAP", {slice.wrap().text()});
  plan.set("WRAP", {slice.wrap().text()});
  plan.set("TPU_TOPOLOGY_ALT", {twisted});
  plan.set("ALT", {twisted});
  if (is_whole_cubes(slice.chip_bounds())) plan.set("ENABLE_ICI_RESILIENCY", {"true"});

  const int metrics = plan.port(Port::metrics, 8431, slice.chips_per_host());
  plan.set_by_rank("TPU_RUNTIME_METRICS_PORTS",
                   [&](TextWriter& out, int) { write_sequence(out, metrics, slice.chips_per_host()); });

  // torch_xla sets these only if they are absent, so one left over from another launch would win.
  plan.unset({"TPU_PROCESS_BOUNDS", "TPU_CHIPS_PER_PROCESS_BOUNDS", "TPU_PROCESS_ADDRESSES",
              "TPU_PROCESS_PORT", "CLOUD_TPU_TASK_ID", "TPU_VISIBLE_CHIPS", "TPU_VISIBLE_DEVICES",
              "TPU_MESH_CONTROLLER_ADDRESS", "TPU_MESH_CONTROLLER_PORT", "PJRT_LOCAL_PROCESS_RANK",
              "PJRT_LOCAL_PROCESS_COUNT"});
}

constexpr void write_host(PlanBuilder& plan) {
  const int processes = plan.processes_per_host();
  describe_slice(plan, plan.slice(), processes);
  plan.count("TPU_WORKER_ID", rank_in_slice(processes));
  // A host stands once for each of its processes, so that both lists index alike.
  plan.set_by_slice("TPU_WORKER_HOSTNAMES", [&](TextWriter& out, int slice) {
    for (int i = 0; i < plan.slice().hosts() * processes; ++i) {
      if (i != 0) out.put(',');
      out.append(plan.host(slice, i / processes));
    }
  });
  if (processes > 1) {
    const int port = plan.port(Port::base, 8471, processes);
    const int chips = plan.slice().chips_per_host() / processes;
    set_process_addresses(plan, "TPU_PROCESS_ADDRESSES", port, OneHost::by_its_name);
    plan.count("TPU_PROCESS_PORT", local_rank_from(port));
    plan.set_by_rank("TPU_VISIBLE_CHIPS",
                     [&](TextWriter& out, int rank) { write_sequence(out, rank * chips, chips); });
  }
  add_multislice(plan);
  add_jax_coordinator(plan);
  note_slice_caveat(plan);
}

inline constexpr ProfileSpec host_profile{Profile::host, "host", true, host_processes, write_host};

}  // namespace tputopo::detail
