// `torch-tpu`: the inputs that torch_tpu requires. It derives libtpu's variables from them.
#pragma once

#include "tputopo/env/profiles/common.hpp"

namespace tputopo::detail {

constexpr Result<int> torch_tpu_processes(const JobSettings& job) {
  if (!row_of(job.slice).has(torch_tpu)) return unsupported_generation("torch-tpu", job, torch_tpu, "pjrt");
  return job.slice.devices_per_host();
}

constexpr void write_torch_tpu(PlanBuilder& plan) {
  const Slice& slice = plan.slice();
  const int processes = plan.processes_per_host();
  Counter rank = rank_in_slice(processes);
  rank.per_slice = slice.devices();

  plan.count("RANK", rank);
  plan.count("LOCAL_RANK", local_rank_from(0));
  plan.set("WORLD_SIZE", {plan.settings().slices() * slice.devices()});
  plan.set("MASTER_ADDR", {plan.host(0, 0)});
  plan.set("MASTER_PORT", {plan.port(Port::master, 29500)});
  // torch_tpu's own base, 8070, leaves room for ten ports below multislice's 8080.
  set_process_addresses(plan, "TORCH_TPU_SLICEBUILDER_ADDRESSES", plan.port(Port::base, 8070, processes),
                        OneHost::as_localhost);
  plan.set("TORCH_TPU_TOPOLOGY", {device_grid(slice)});
  // torch_tpu would give every rank the one device that a stale index names.
  plan.unset({"TPU_VISIBLE_DEVICES", "TPU_VISIBLE_CHIPS"});
  add_multislice(plan);
  note_slice_caveat(plan);
}

inline constexpr ProfileSpec torch_tpu_profile{Profile::torch_tpu, "torch-tpu", true, torch_tpu_processes,
                                               write_torch_tpu};

}  // namespace tputopo::detail
