// `split`: independent jobs on parts of one host, or one host of a pod on its own.
#pragma once

#include "tputopo/env/profiles/common.hpp"
#include "tputopo/env/profiles/host.hpp"

namespace tputopo::detail {

constexpr Result<int> split_processes(const JobSettings& job) {
  const int available = job.slice.chips_per_host();
  const Bounds bounds = job.job_bounds ? *job.job_bounds : Bounds{};
  for (const int axis : {bounds.x, bounds.y, bounds.z}) {
    if (axis < 1 || axis > available || bounds.z != 1) {
      return Error{ErrorCode::unsupported,
                   {"job bounds ", bounds.text(), " do not fit a host of ", Counted{available, "chip"},
                    ", which is ", job.slice.chips_per_host_bounds().text()}};
    }
  }
  const int chips = job.chips_per_job.value_or(bounds.product());
  if (chips < 1 || available % chips != 0) {
    Text<20> choices{"1"};
    for (int choice = 2; choice <= available; choice *= 2)
      choices.write({choice == available ? " or " : ", ", choice});
    return Error{ErrorCode::unsupported,
                 {"a host of ", job.slice.name(), " has ", Counted{available, "chip"}, ", so a job can have ",
                  choices, ", not ", chips}};
  }
  if (job.job_bounds && bounds.product() != chips) {
    return Error{ErrorCode::unsupported,
                 {"job bounds ", bounds.text(), " hold ", Counted{bounds.product(), "chip"},
                  ", but a job has ", chips, "; make them agree"}};
  }
  if (job.job_bounds && chips == available && bounds != job.slice.chips_per_host_bounds()) {
    return Error{
        ErrorCode::unsupported,
        {"a whole host is ", job.slice.chips_per_host_bounds().text(), "; leave the job bounds out"}};
  }
  return available / chips;
}

/// The bounds that public launchers give `chips` neighbours, with a note where they disagree.
constexpr Bounds bounds_of_job(PlanBuilder& plan, int chips) {
  const GenerationRow& row = row_of(plan.slice());
  if (const Maybe<Bounds> given = plan.settings().job_bounds) {
    if (row.has(known_pair) && *given != bounds_of_chips(chips)) {
      plan.note(
          "weak-evidence",
          "public launchers use 1,2,1 for a pair of these chips, and one report shows 2,1,1 failing on v4");
    }
    return *given;
  }
  if (chips == 2 && row.has(pair_along_x) && plan.slice().chips_per_host() == usual_chips_per_host) {
    plan.note(
        "weak-evidence",
        "2,1,1 for a pair of chips rests on one user's report that Ray's 1,2,1 fails on this host; if the "
        "job stops at start-up, give job bounds 1,2,1");
    return {2, 1, 1};
  }
  if (chips == 2 && !row.has(known_pair)) {
    plan.note("weak-evidence",
              "1,2,1 for a pair of chips is unverified on this host; if the job stops at start-up with "
              "duplicate coordinates, give job bounds 2,1,1");
  }
  if (chips == 4) {
    plan.note("weak-evidence",
              "2,2,1 for half of this host is unverified, and vLLM uses 1,4,1; if the job stops at start-up, "
              "give those as job bounds");
  }
  return bounds_of_chips(chips);
}

constexpr void write_part_of_host(PlanBuilder& plan, const Slice& host) {
  const int jobs = plan.processes_per_host();
  const int chips = host.chips() / jobs;
  const ShortText bounds = bounds_of_job(plan, chips).text();
  const Counter port = local_rank_from(plan.port(Port::base, libtpu_port, jobs));
  Counter address = port;
  address.prefix = "localhost:";
  const auto visible = [&](TextWriter& out, int job) { write_sequence(out, job * chips, chips); };

  plan.set("TPU_SKIP_MDS_QUERY", {"true"});
  plan.set("TPU_ACCELERATOR_TYPE", {host.name()});
  // Old and new names alike: which family a libtpu reads depends on its age.
  plan.set("TPU_CHIPS_PER_HOST_BOUNDS", {bounds});
  plan.set("TPU_CHIPS_PER_PROCESS_BOUNDS", {bounds});
  plan.set("TPU_HOST_BOUNDS", {"1,1,1"});
  plan.set("TPU_PROCESS_BOUNDS", {"1,1,1"});
  plan.set_by_rank("TPU_VISIBLE_DEVICES", visible);
  plan.set_by_rank("TPU_VISIBLE_CHIPS", visible);
  plan.count("TPU_MESH_CONTROLLER_ADDRESS", address);
  plan.count("TPU_MESH_CONTROLLER_PORT", port);
  plan.count("TPU_PROCESS_ADDRESSES", address);
  plan.count("TPU_PROCESS_PORT", port);
  plan.set("CLOUD_TPU_TASK_ID", {"0"});
  plan.set("ALLOW_MULTIPLE_LIBTPU_LOAD", {"1"});
  // What the platform says of the whole slice would contradict the job's bounds.
  plan.unset({"TPU_TOPOLOGY", "HOST_BOUNDS", "CHIPS_PER_HOST_BOUNDS", "TPU_TOPOLOGY_WRAP", "WRAP",
              "TPU_TOPOLOGY_ALT", "ALT"});
  if (row_of(host).has(chiplets)) {
    plan.note(
        "weak-evidence",
        "the indexes count chips, as vLLM and GKE do; some scripts count this generation's chiplets instead",
        "TPU_VISIBLE_CHIPS");
  }
}

constexpr void write_split(PlanBuilder& plan) {
  const Slice host = one_host_of(plan.slice());
  if (plan.processes_per_host() == 1) {
    describe_slice(plan, host, 1);
  } else {
    write_part_of_host(plan, host);
  }
  plan.set("TPU_WORKER_ID", {"0"});
  plan.set("TPU_WORKER_HOSTNAMES", {"localhost"});
  plan.unset({"ENABLE_ICI_RESILIENCY", "MEGASCALE_COORDINATOR_ADDRESS", "MEGASCALE_NUM_SLICES",
              "MEGASCALE_SLICE_ID", "MEGASCALE_PORT", "MEGASCALE_DEBUG_PORT"});
  add_jax_coordinator(plan);
}

inline constexpr ProfileSpec split_profile{Profile::split, "split", false, split_processes, write_split};

}  // namespace tputopo::detail
