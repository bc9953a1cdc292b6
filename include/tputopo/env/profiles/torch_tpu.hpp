// `torch-tpu`: the inputs that torch_tpu requires. It derives libtpu's variables from them.
#pragma once

#include "tputopo/env/profiles/common.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

constexpr Result<int> torch_tpu_processes(const JobSettings& job) {
  if (!row_of(job.slice).has(Feature::torch_tpu))
    return unsupported_generation("torch-tpu", job, Feature::torch_tpu, "pjrt");
  if (const MaybeError error = validate_part(job, job.chip_count())) return *error;
  return most_processes(job);
}

constexpr void write_torch_tpu(PlanBuilder& plan) {
  const Part part = plan.part();
  const int in_slice = plan.slice().hosts() * part.processes();
  plan.set_counter("RANK", Counter{}.per_slice(in_slice).per_worker(part.processes()).per_rank(1));
  set_visible(plan, "LOCAL_RANK");  // A rank opens the device of that number.
  set_world_size(plan, in_slice);
  plan.set_by_job("MASTER_ADDR", [&](TextWriter& out, int group) { out.append(plan.first_host(group)); });
  plan.set("MASTER_PORT", {claim_master_port(plan)});
  set_process_addresses(plan, "TORCH_TPU_SLICEBUILDER_ADDRESSES", first_port_of_processes(plan, Port::base),
                        OneHost::as_localhost);
  plan.set("TORCH_TPU_TOPOLOGY", {part.grid()});
  if (part.is_chosen()) {
    // Versions differ in which of the three they honour.
    set_visible(plan, "TPU_VISIBLE_DEVICES");
    set_visible(plan, "TPU_VISIBLE_CHIPS");
    plan.unset({"TORCH_TPU_DEVICES_PER_HOST"});
    add_sharing(plan);
  }
  // torch_tpu would give every rank the one device that a stale index names.
  unset_chip_selectors(plan);
  unset_address_file(plan);
  stand_in_for_platform(plan);
  add_multislice(plan);
  note_slice_caveat(plan);
}

constexpr ProfileSpec torch_tpu_profile() {
  ProfileSpec spec{Profile::torch_tpu, "torch-tpu", torch_tpu_processes, write_torch_tpu};
  spec.multislice = spec.subslices = spec.parts = spec.ranks_by_position = true;
  spec.uses(Port::base, 8070);  // torch_tpu's own, which leaves room for ten ports below multislice's.
  spec.uses(Port::master, 29500);
  spec.uses(Port::metrics, metrics_port);
  spec.uses(Port::megascale, megascale_port);
  return spec;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
