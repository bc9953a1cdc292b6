// `host`: what GKE's device plugin injects, for frameworks that derive the rest.
#pragma once

#include "tputopo/env/profiles/common.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

constexpr Result<int> host_processes(const JobSettings& job) { return sharing_processes(job, 1); }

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
  if (const Part part = plan.part(); processes > 1 || part.is_chosen()) {
    const int port = first_port_of_processes(plan, Port::base);
    set_process_addresses(plan, "TPU_PROCESS_ADDRESSES", port, OneHost::by_its_name);
    set_numbered(plan, "TPU_PROCESS_PORT", {port});
    set_visible(plan, "TPU_VISIBLE_CHIPS");
    // GKE itself gives each NUMA node of a tpu7x host, with its two chips, a container of its own.
    const bool is_gkes = row_of(plan.slice()).has(Feature::chiplets) && part.chips_each() == 2;
    if (part.is_chosen() || !is_gkes) add_sharing(plan);
    if (processes > 1 || !part.is_whole_host()) {
      plan.note("half-host-spawn",
                "torch_xla's spawn cannot work in a process with a part of a host: it starts a child for "
                "every chip of the "
                "host, and they all inherit one port and these chips. Give it the whole host, or use the "
                "pjrt profile",
                "TPU_VISIBLE_CHIPS");
    }
  }
  add_multislice(plan);
  add_jax_coordinator(plan);
  note_slice_caveat(plan);
}

constexpr ProfileSpec host_profile() {
  ProfileSpec spec{Profile::host, "host", host_processes, write_host};
  spec.multislice = spec.subslices = spec.parts = true;
  spec.uses(Port::base, 8471);
  spec.uses(Port::megascale, megascale_port);
  spec.uses(Port::metrics, metrics_port);
  spec.uses(Port::jax_coordinator, jax_coordinator_port);
  return spec;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
