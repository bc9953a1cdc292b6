// `host`: what GKE's device plugin injects, for frameworks that derive the rest.
#pragma once

#include "tputopo/env/profiles/common.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

constexpr Result<int> host_processes(const JobSettings& job) {
  // GKE can give each NUMA node of a tpu7x host, with its two chips, a container of its own.
  const bool can_halve = row_of(job.slice).has(Feature::chiplets) &&
                         job.slice.chips_per_host() == usual_chips_per_host(row_of(job.slice));
  return can_halve && job.processes_per_host == 2 ? 2 : 1;
}

/// The variables that follow from the slice alone.
constexpr void describe_slice(PlanBuilder& plan, const Slice& slice, int processes) {
  plan.set("TPU_SKIP_MDS_QUERY", {"true"});
  set_shape(plan, slice, processes);
  set_metrics_ports(plan, slice);

  unset_process_variables(plan);
}

constexpr void write_host(PlanBuilder& plan) {
  const int processes = plan.processes_per_host();
  describe_slice(plan, plan.slice(), processes);
  set_workers(plan, processes);
  if (processes > 1) {
    const int port = plan.port(Port::base, processes);
    const int chips = plan.slice().chips_per_host() / processes;
    set_process_addresses(plan, "TPU_PROCESS_ADDRESSES", port, OneHost::by_its_name);
    plan.set_counter("TPU_PROCESS_PORT", Counter{port}.per_rank(1));
    plan.set_by_rank("TPU_VISIBLE_CHIPS",
                     [&](TextWriter& out, int rank) { write_sequence(out, rank * chips, chips); });
    plan.note("half-host-spawn",
              "torch_xla's spawn cannot work in a process with half of a host: it starts a child for every "
              "chip of the "
              "host, and they all inherit one port and these chips. Use one process for each host with it",
              "TPU_VISIBLE_CHIPS");
  }
  add_multislice(plan);
  add_jax_coordinator(plan);
  note_slice_caveat(plan);
}

constexpr ProfileSpec host_profile() {
  ProfileSpec spec{Profile::host, "host", host_processes, write_host};
  spec.multislice = spec.subslices = true;
  spec.uses(Port::base, 8471);
  spec.uses(Port::megascale, megascale_port);
  spec.uses(Port::metrics, metrics_port);
  spec.uses(Port::jax_coordinator, jax_coordinator_port);
  return spec;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
