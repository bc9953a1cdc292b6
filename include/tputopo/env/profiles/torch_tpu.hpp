// `torch-tpu`: the inputs that torch_tpu requires. It derives libtpu's variables from them.
#pragma once

#include "tputopo/env/profiles/common.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

constexpr Result<int> torch_tpu_processes(const JobSettings& job) {
  if (!row_of(job.slice).has(Feature::torch_tpu))
    return unsupported_generation("torch-tpu", job, Feature::torch_tpu, "pjrt");
  return job.slice.devices_per_host();
}

constexpr void write_torch_tpu(PlanBuilder& plan) {
  const Slice& slice = plan.slice();
  const int processes = plan.processes_per_host();
  plan.set_counter("RANK", Counter{}.per_slice(slice.devices()).per_worker(processes).per_rank(1));
  plan.set_counter("LOCAL_RANK", Counter{}.per_rank(1));
  set_world_size(plan, slice.devices());
  plan.set_by_job("MASTER_ADDR", [&](TextWriter& out, int group) { out.append(plan.first_host(group)); });
  plan.set("MASTER_PORT", {plan.port(Port::master)});
  set_process_addresses(plan, "TORCH_TPU_SLICEBUILDER_ADDRESSES", plan.port(Port::base, processes),
                        OneHost::as_localhost);
  plan.set("TORCH_TPU_TOPOLOGY", {device_grid(slice)});
  // torch_tpu would give every rank the one device that a stale index names.
  unset_chip_selectors(plan);
  unset_address_file(plan);
  stand_in_for_platform(plan);
  add_multislice(plan);
  note_slice_caveat(plan);
}

constexpr ProfileSpec torch_tpu_profile() {
  ProfileSpec spec{Profile::torch_tpu, "torch-tpu", torch_tpu_processes, write_torch_tpu};
  spec.multislice = spec.subslices = true;
  spec.uses(Port::base, 8070);  // torch_tpu's own, which leaves room for ten ports below multislice's.
  spec.uses(Port::master, 29500);
  spec.uses(Port::metrics, metrics_port);
  spec.uses(Port::megascale, megascale_port);
  return spec;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
