// `split`: independent jobs on parts of one host, or one host of a pod on its own.
#pragma once

#include "tputopo/env/profiles/common.hpp"
#include "tputopo/env/profiles/host.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

constexpr int chips_of_each_job(const JobSettings& job) {
  if (job.chips) return static_cast<int>(job.chips->size());
  return job.chips_per_job.value_or(job.job_bounds ? job.job_bounds->product() : 1);
}

constexpr MaybeError validate_chosen_chips(const JobSettings& job) {
  const int available = job.slice.chips_per_host();
  for (std::size_t i = 0; i < job.chips->size(); ++i) {
    if (!in_range(job.chip(i), available)) return out_of_range("chip", job.chip(i), available);
    for (std::size_t earlier = 0; earlier < i; ++earlier) {
      if (job.chip(earlier) != job.chip(i)) continue;
      return Error{ErrorCode::invalid_option,
                   {"chip ", job.chip(i), " is listed twice; list each chip once"}};
    }
  }
  if (job.chips_per_job.value_or(chips_of_each_job(job)) == chips_of_each_job(job)) return std::nullopt;
  return Error{ErrorCode::invalid_option,
               {"the job is given ", Counted{chips_of_each_job(job), "chip"}, ", but chips per job is ",
                *job.chips_per_job, "; give one of the two"}};
}

constexpr Result<int> split_processes(const JobSettings& job) {
  if (const MaybeError error = job.chips ? validate_chosen_chips(job) : std::nullopt) return *error;
  const int available = job.slice.chips_per_host();
  const Bounds bounds = job.job_bounds ? *job.job_bounds : Bounds{};
  if (bounds.x < 1 || bounds.y < 1 || bounds.z < 1 || !divides(bounds, job.slice.chips_per_host_bounds())) {
    return Error{
        ErrorCode::unsupported,
        {"job bounds ", bounds.text(), " do not fit a host of ", Counted{available, "chip"}, ", which is ",
         job.slice.chips_per_host_bounds().text(), "; each axis must divide the host's"}};
  }
  const int chips = chips_of_each_job(job);
  if (chips < 1 || available % chips != 0) {
    Text<20> choices{"1"};
    for (int choice = 2; choice <= available; choice *= 2)
      choices.write({choice == available ? " or " : ", ", choice});
    return Error{
        ErrorCode::unsupported,
        {"a host of ", job.slice.name(), " has ", Counted{available, "chip"}, ", so a job can have ", choices,
         ", not ", chips,
         chips > available && job.slice.hosts() > 1 ? "; for a job on several hosts, use a sub-slice" : ""}};
  }
  if (job.job_bounds && bounds.product() != chips) {
    return Error{ErrorCode::unsupported,
                 {"job bounds ", bounds.text(), " hold ", Counted{bounds.product(), "chip"},
                  ", but a job has ", chips, "; make them agree"}};
  }

  return job.chips ? 1 : available / chips;
}

/// What reports say of a job with these bounds, if they give reason for doubt.
constexpr std::string_view doubt_about_part(const Slice& host, Bounds bounds) {
  const GenerationRow& row = row_of(host);
  const bool usual = bounds == part_of_host(host.chips_per_host_bounds(), bounds.product());
  const bool large_host = has_two_layouts(host);
  if (bounds.product() > 2 && !usual)
    return "1,4,1 for half of an 8-chip host is reported to fail, while 2,2,1 works on the four chips of one "
           "PCI root";
  if (bounds.product() > 2) {
    return "2,2,1 is reported to work on the four chips of one PCI root, and chips 0-3 and 4-7 not to form a "
           "mesh; "
           "name the chips of one root if the job stops at start-up";
  }
  if (bounds.product() == 1 || (usual && row.has(Feature::known_pair))) return {};
  if (row.has(Feature::known_pair))
    return "public launchers use 1,2,1 for a pair of these chips, and one report shows 2,1,1 failing on v4";
  if (large_host) {
    return "on an 8-chip host, one capture shows 1,2,1 working for chips 0,1 and 2,3, and one report shows "
           "2,1,1 "
           "failing";
  }
  if (row.has(Feature::pairs_fail))
    return "two projects report that a job on two chips of this host does not start; use one chip, or all "
           "four";
  if (row.has(Feature::pair_along_x)) {
    return "2,1,1 for a pair of chips rests on one user's report that Ray's 1,2,1 fails on this host; if the "
           "job "
           "stops at start-up, try the other as job bounds";
  }
  return "these bounds for a pair of chips are unverified on this host; if the job stops at start-up with "
         "duplicate "
         "coordinates, give job bounds along another axis";
}

/// The bounds that public launchers give `chips` neighbours, unless the job has its own.
constexpr Bounds bounds_of_job(const JobSettings& job, const Slice& host, int chips) {
  if (job.job_bounds) return *job.job_bounds;
  if (chips == 2 && row_of(host).has(Feature::pair_along_x) && !has_two_layouts(host)) return {2, 1, 1};
  return part_of_host(host.chips_per_host_bounds(), chips);
}

constexpr int lowest_chosen_chip(const JobSettings& job) {
  int lowest = job.chip(0);
  for (std::size_t i = 1; i < job.chips->size(); ++i) lowest = job.chip(i) < lowest ? job.chip(i) : lowest;
  return lowest;
}

constexpr void write_part_of_host(PlanBuilder& plan, const Slice& host) {
  const JobSettings& job = plan.settings();
  const int chips = chips_of_each_job(job);
  const Bounds part = bounds_of_job(job, host, chips);
  const ShortText bounds = part.text();
  if (const std::string_view doubt = doubt_about_part(host, part); !doubt.empty())
    plan.note("weak-evidence", doubt);
  if (job.chips && chips == 2 && job.chip(0) / 2 != job.chip(1) / 2) {
    plan.note("weak-evidence",
              "these two chips may not be neighbours: the pairs known to work are 0,1 and 2,3",
              "TPU_VISIBLE_CHIPS");
  }
  // Jobs that a scheduler starts one by one have different chips, so the lowest gives each its own port.
  const int offset = job.chips ? lowest_chosen_chip(job) : 0;
  const Counter port =
      Counter{plan.port(Port::base, offset + plan.processes_per_host()) + offset}.per_rank(1);
  const Counter address = port.after("localhost:");
  const auto visible = [&](TextWriter& out, int rank) {
    if (!job.chips) return write_sequence(out, rank * chips, chips);
    for (std::size_t i = 0; i < job.chips->size(); ++i) out.write({i == 0 ? "" : ",", job.chip(i)});
  };

  plan.set("TPU_SKIP_MDS_QUERY", {"true"});
  plan.set("TPU_ACCELERATOR_TYPE", {host.name()});
  // Old and new names alike: which family a libtpu reads depends on its age.
  plan.set("TPU_CHIPS_PER_HOST_BOUNDS", {bounds});
  plan.set("TPU_CHIPS_PER_PROCESS_BOUNDS", {bounds});
  plan.set("TPU_HOST_BOUNDS", {"1,1,1"});
  plan.set("TPU_PROCESS_BOUNDS", {"1,1,1"});
  plan.set_by_rank("TPU_VISIBLE_DEVICES", visible);
  plan.set_by_rank("TPU_VISIBLE_CHIPS", visible);
  unset_chip_selectors(plan);
  unset_address_file(plan);
  plan.set_counter("TPU_MESH_CONTROLLER_ADDRESS", address);
  plan.set_counter("TPU_MESH_CONTROLLER_PORT", port);
  plan.set_counter("TPU_PROCESS_ADDRESSES", address);
  plan.set_counter("TPU_PROCESS_PORT", port);
  // Each job is alone in its list, so it would take the first of the platform's ports.
  plan.set_counter(
      "TPU_RUNTIME_METRICS_PORTS",
      Counter{plan.port(Port::metrics, offset + plan.processes_per_host()) + offset}.per_rank(1));
  plan.set("CLOUD_TPU_TASK_ID", {"0"});
  plan.set("ALLOW_MULTIPLE_LIBTPU_LOAD", {"1"});
  // What the platform says of the whole slice would contradict the job's bounds.
  plan.unset({"TPU_TOPOLOGY", "HOST_BOUNDS", "CHIPS_PER_HOST_BOUNDS", "TPU_TOPOLOGY_WRAP", "WRAP",
              "TPU_TOPOLOGY_ALT", "ALT"});
  if (row_of(host).has(Feature::chiplets)) {
    plan.note(
        "weak-evidence",
        "the indexes count chips, as vLLM and GKE do; some scripts count this generation's chiplets instead",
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
  spec.independent_jobs = true;
  spec.uses(Port::base, libtpu_port);
  spec.uses(Port::metrics, metrics_port);
  spec.uses(Port::jax_coordinator, jax_coordinator_port);
  return spec;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
