// `pjrt`: what torch_xla gives each process that it spawns, for launchers that start those themselves.
#pragma once

#include "tputopo/env/profiles/common.hpp"

namespace tputopo::detail {

constexpr Result<int> pjrt_processes(const JobSettings& job) { return most_processes_per_host(job.slice); }

constexpr void write_pjrt(PlanBuilder& plan) {
  const Slice& slice = plan.slice();
  const int processes = plan.processes_per_host();
  const int port = plan.port(Port::base, libtpu_port, processes);
  plan.set("PJRT_DEVICE", {"TPU"});
  plan.count("PJRT_LOCAL_PROCESS_RANK", local_rank_from(0));
  plan.set("PJRT_LOCAL_PROCESS_COUNT", {processes});
  // torch_xla's six, in its order.
  plan.set("TPU_CHIPS_PER_PROCESS_BOUNDS", {"1,1,1"});
  plan.set("TPU_PROCESS_BOUNDS", {device_grid(slice)});
  plan.count("CLOUD_TPU_TASK_ID", rank_in_slice(processes));
  set_process_addresses(plan, "TPU_PROCESS_ADDRESSES", port, OneHost::as_localhost);
  plan.count("TPU_VISIBLE_CHIPS", local_rank_from(0));
  plan.count("TPU_PROCESS_PORT", local_rank_from(port));
  plan.unset({"TPU_VISIBLE_DEVICES"});

  if (plan.settings().total_hosts() == 1) {
    plan.set("MASTER_ADDR", {"localhost"});
  } else {
    plan.note("master-address",
              "left out, because the runtime's process 0 need not be on worker 0. torch_xla finds it itself, "
              "but not under TPU_SKIP_MDS_QUERY (as on GKE): there, use the host profile",
              "MASTER_ADDR");
  }
  const int master_port = plan.port(Port::master, 12355);
  if (plan.settings().port(Port::master)) plan.set("MASTER_PORT", {master_port});

  if (row_of(slice).has(chiplets)) {
    plan.note(
        "four-field-bounds",
        "torch_xla raises ValueError when it finds these four fields already set; with torch_xla on this "
        "generation, use the host profile",
        "TPU_PROCESS_BOUNDS");
  }
  add_multislice(plan);
  add_jax_coordinator(plan);
  note_slice_caveat(plan);
}

inline constexpr ProfileSpec pjrt_profile{Profile::pjrt, "pjrt", true, pjrt_processes, write_pjrt};

}  // namespace tputopo::detail
