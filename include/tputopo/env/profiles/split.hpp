// `split`: independent jobs on parts of one host, or one host of a pod on its own.
#pragma once

#include "tputopo/env/profiles/common.hpp"
#include "tputopo/env/profiles/host.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

constexpr int chips_of_each_job(const JobSettings& job) {
  return job.chips_per_job.value_or(job.chips ? job.chip_count()
                                              : (job.job_bounds ? job.job_bounds->product() : 1));
}

constexpr Result<int> split_processes(const JobSettings& job) {
  const int chips = chips_of_each_job(job);
  if (const MaybeError error = validate_part(job, chips)) return *error;
  if (job.chip_count() > 0 && job.chip_count() % chips == 0) return job.chip_count() / chips;
  return Error{ErrorCode::invalid_option,
               {"the list has ", Counted{job.chip_count(), "chip"}, ", but chips per job is ", chips,
                "; list whole jobs"}};
}

constexpr void write_part_of_host(PlanBuilder& plan, const Slice& host) {
  const JobSettings& job = plan.settings();
  const Bounds box = job.job_bounds ? *job.job_bounds
                                    : usual_box(host, host.chips_per_host_bounds(), chips_of_each_job(job));
  const Counter port{first_port_of_processes(plan, Port::base)};

  plan.set("TPU_SKIP_MDS_QUERY", {"true"});
  plan.set("TPU_ACCELERATOR_TYPE", {host.name()});
  // Old and new names alike: which family a libtpu reads depends on its age.
  plan.set("TPU_CHIPS_PER_HOST_BOUNDS", {box.text()});
  plan.set("TPU_CHIPS_PER_PROCESS_BOUNDS", {box.text()});
  plan.set("TPU_HOST_BOUNDS", {"1,1,1"});
  plan.set("TPU_PROCESS_BOUNDS", {"1,1,1"});
  set_visible(plan, "TPU_VISIBLE_DEVICES");
  set_visible(plan, "TPU_VISIBLE_CHIPS");
  unset_chip_selectors(plan);
  unset_address_file(plan);
  set_numbered(plan, "TPU_MESH_CONTROLLER_ADDRESS", port.after("localhost:"));
  set_numbered(plan, "TPU_MESH_CONTROLLER_PORT", port);
  set_numbered(plan, "TPU_PROCESS_ADDRESSES", port.after("localhost:"));
  set_numbered(plan, "TPU_PROCESS_PORT", port);
  // Each job is alone in its list, so it would take the first of the platform's ports.
  set_numbered(plan, "TPU_RUNTIME_METRICS_PORTS", {first_port_of_processes(plan, Port::metrics)});
  plan.set("CLOUD_TPU_TASK_ID", {"0"});
  add_sharing(plan, box);
  unset_shape_of_slice(plan);
  if (row_of(host).has(Feature::chiplets)) {
    plan.note("chips-not-devices",
              "these numbers are chips, and torch_tpu would take them for devices; for it, use the torch-tpu "
              "profile with chips",
              "TPU_VISIBLE_CHIPS");
  }
}

constexpr void write_split(PlanBuilder& plan) {
  const Slice host = one_host_of(plan.slice());
  if (chips_of_each_job(plan.settings()) == host.chips()) {
    describe_slice(plan, host, 1);
  } else {
    write_part_of_host(plan, host);
  }
  plan.set("TPU_WORKER_ID", {"0"});
  plan.set("TPU_WORKER_HOSTNAMES", {"localhost"});
  cut_off_from_parent(plan);
  if (plan.settings().no_metadata) deny_multislice(plan);
  add_jax_coordinator(plan);
}

constexpr ProfileSpec split_profile() {
  ProfileSpec spec{Profile::split, "split", split_processes, write_split};
  spec.independent_jobs = spec.parts = true;
  spec.uses(Port::base, libtpu_port);
  spec.uses(Port::metrics, metrics_port);
  spec.uses(Port::jax_coordinator, jax_coordinator_port);
  return spec;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
