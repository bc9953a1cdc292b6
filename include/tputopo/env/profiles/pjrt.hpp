// `pjrt`: what torch_xla gives each process that it spawns, for launchers that start those themselves.
#pragma once

#include "tputopo/env/profiles/common.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

constexpr Result<int> pjrt_processes(const JobSettings& job) {
  return sharing_processes(job, most_processes(job));
}

/// torch_xla's store lives with the runtime's process 0, which need not be on worker 0.
constexpr void set_pjrt_master(PlanBuilder& plan) {
  const JobSettings& job = plan.settings();
  if (job.slices() * plan.slice().hosts() == 1) {
    plan.set("MASTER_ADDR", {"localhost"});
  } else if (job.worker_map) {
    // The hosts of a sub-slice are already in order of process index.
    int worker = 0;
    while (!plan.tiling() && job.process_index_of(worker) != 0) ++worker;
    plan.set_by_job("MASTER_ADDR", [&](TextWriter& out, int group) { out.append(plan.host(group, worker)); });
  } else if (!plan.job_has("MASTER_ADDR")) {
    plan.note("master-address",
              "left out, because the runtime's process 0 need not be on worker 0. torch_xla finds it through "
              "the metadata server, but "
              "under TPU_SKIP_MDS_QUERY, as on GKE, it picks the wrong host or raises. There, give a worker "
              "map, or do without its store: "
              "set MASTER_ADDR=localhost, TORCH_DIST_INIT_BARRIER=0 and XLA_USE_DUMMY_STORE=1",
              "MASTER_ADDR");
  }
}

/// Under these, and only under these, init_process_group("xla", init_method="xla://") sets up replication.
constexpr void stand_in_for_torchrun(PlanBuilder& plan) {
  const int processes = plan.processes_per_host();
  const int in_slice = plan.slice().hosts() * processes;
  plan.set("TORCHELASTIC_RUN_ID", {"tputopo"});
  plan.set_counter("LOCAL_RANK", Counter{}.per_rank(1));
  plan.set("LOCAL_WORLD_SIZE", {processes});
  plan.set_counter("RANK", Counter{}.per_slice(in_slice).per_worker(processes).per_rank(1));
  set_world_size(plan, in_slice);
  // It would make every process a client of a store that only torchrun's agent serves.
  plan.unset({"TORCHELASTIC_USE_AGENT_STORE"});
  if (plan.settings().chip_count() * plan.slice().devices_per_chip() > processes) {
    plan.note("two-devices-a-process",
              "each process has several devices, and only torch_xla's spawn runs a thread for each, so its "
              "collectives "
              "cannot work in a program that does not spawn; use the host profile and torch_xla.launch");
  } else if (in_slice > 1) {
    plan.note("replication",
              "torch_xla's world size is 1, and all_reduce does nothing, until the program calls "
              "init_process_group(\"xla\", init_method=\"xla://\"). One that never does must first call "
              "torch_xla._internal.pjrt.initialize_multiprocess(LOCAL_RANK, LOCAL_WORLD_SIZE), with those "
              "two numbers");
  }
}

constexpr void write_pjrt(PlanBuilder& plan) {
  const Part part = plan.part();
  const int processes = part.processes();
  const int port = first_port_of_processes(plan, Port::base);
  plan.set("PJRT_DEVICE", {"TPU"});
  plan.set_counter("PJRT_LOCAL_PROCESS_RANK", Counter{}.per_rank(1));
  plan.set("PJRT_LOCAL_PROCESS_COUNT", {processes});
  // torch_xla's six, in its order.
  plan.set("TPU_CHIPS_PER_PROCESS_BOUNDS", {part.share().text()});
  plan.set("TPU_PROCESS_BOUNDS", {part.grid()});
  plan.set_counter("CLOUD_TPU_TASK_ID", Counter{}.per_worker(processes).per_rank(1));
  set_process_addresses(plan, "TPU_PROCESS_ADDRESSES", port, OneHost::as_localhost);
  set_visible(plan, "TPU_VISIBLE_CHIPS");
  set_numbered(plan, "TPU_PROCESS_PORT", {port});
  if (part.is_chosen() || processes != most_processes(plan.settings())) add_sharing(plan);
  unset_chip_selectors(plan);
  unset_address_file(plan);
  stand_in_for_torchrun(plan);

  set_pjrt_master(plan);
  const int master_port = claim_master_port(plan);
  if (plan.settings().port(Port::master) || part.is_chosen()) plan.set("MASTER_PORT", {master_port});

  if (part.is_by_device()) {
    plan.note("four-field-bounds",
              "under TPU_SKIP_MDS_QUERY, as on GKE, torch_xla raises ValueError when it finds these four "
              "fields already set, so it cannot set up "
              "replication; with torch_xla on this generation, use the host profile and torch_xla.launch",
              "TPU_PROCESS_BOUNDS");
  }
  stand_in_for_platform(plan);
  add_multislice(plan);
  add_jax_coordinator(plan);
  note_slice_caveat(plan);
}

constexpr ProfileSpec pjrt_profile() {
  ProfileSpec spec{Profile::pjrt, "pjrt", pjrt_processes, write_pjrt};
  spec.multislice = spec.subslices = spec.parts = true;
  spec.uses(Port::base, libtpu_port);
  spec.uses(Port::master, 12355);
  spec.uses(Port::metrics, metrics_port);
  spec.uses(Port::megascale, megascale_port);
  spec.uses(Port::jax_coordinator, jax_coordinator_port);
  return spec;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
