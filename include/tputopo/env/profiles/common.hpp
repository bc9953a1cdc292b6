// Pieces of blocks that several profiles share.
#pragma once

#include <string_view>

#include "tputopo/env/builder.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// The port of libtpu's first process under torch_xla, and of XRT's mesh controller.
inline constexpr int libtpu_port = 8476;
/// The default since JAX 0.8.1; it was 8476 before.
inline constexpr int jax_coordinator_port = 8482;
constexpr bool is_coordinator_port(int port) { return port == jax_coordinator_port || port == libtpu_port; }
inline constexpr int megascale_port = 8080;
inline constexpr int metrics_port = 8431;

inline constexpr std::string_view lone_host_multislice_caveat =
    "GKE documents multislice only for multi-host slices";

constexpr Error unsupported_generation(std::string_view profile, const JobSettings& job, Feature needed,
                                       std::string_view instead) {
  return {ErrorCode::unsupported,
          {"the ", profile, " profile is for ", generations_with(needed), ", not ", row_of(job.slice).name,
           "; use ", instead}};
}

/// Unsets each way to pick chips that the block does not set itself. libtpu takes the paths before either
/// list.
constexpr void unset_chip_selectors(PlanBuilder& plan) {
  plan.unset({"TPU_VISIBLE_DEVICES", "TPU_VISIBLE_CHIPS", "TPU_VISIBLE_DEVICE_PATHS"});
}

/// "4,5,6,7".
constexpr void write_sequence(TextWriter& out, int first, int count) {
  for (int i = 0; i < count; ++i) out.write({i == 0 ? "" : ",", first + i});
}

/// What a list calls the host of a one-host slice. torch_xla and torch_tpu ignore its name.
enum class OneHost { by_its_name, as_localhost };

/// For a block with a list of its own: libtpu and JAX would take that of the file first.
constexpr void unset_address_file(PlanBuilder& plan) { plan.unset({"TPU_PROCESS_ADDRESSES_PATH"}); }

/// libtpu takes these over a host's own, and torch_xla sets them only if they are absent, so one left over
/// from another launch would win.
constexpr void unset_process_variables(PlanBuilder& plan) {
  plan.unset({"TPU_PROCESS_BOUNDS", "TPU_CHIPS_PER_PROCESS_BOUNDS", "TPU_PROCESS_ADDRESSES",
              "TPU_PROCESS_PORT", "CLOUD_TPU_TASK_ID", "TPU_MESH_CONTROLLER_ADDRESS",
              "TPU_MESH_CONTROLLER_PORT", "PJRT_LOCAL_PROCESS_RANK", "PJRT_LOCAL_PROCESS_COUNT"});
  unset_chip_selectors(plan);
  unset_address_file(plan);
}

/// Claims a port of one kind for each process, and returns what Part::port_offset() counts from. On chosen
/// chips the defaults are such that jobs of any profiles, and of either way to number, share none.
constexpr int first_port_of_processes(PlanBuilder& plan, Port kind) {
  const Part part = plan.part();
  const bool has_own_range = kind == Port::base && plan.spec().id == Profile::torch_tpu;
  if (!part.is_chosen() || has_own_range) return plan.port(kind, part.port_count());
  const int by_chips = kind == Port::base ? libtpu_port : plan.spec().default_port(kind);
  return plan.port_or(by_chips + (part.is_by_device() ? 2 * maxima.devices_per_host : 0), kind,
                      part.port_count());
}

/// Sets `name` to `first` and each process's offset.
constexpr void set_numbered(PlanBuilder& plan, std::string_view name, Counter first) {
  const Part part = plan.part();
  if (!part.is_chosen()) return plan.set_counter(name, first.per_rank(1));
  plan.set_by_rank(name, [&](TextWriter& out, int rank) {
    out.write({first.prefix, first.start + part.port_offset(rank)});
  });
}

constexpr int claim_master_port(PlanBuilder& plan) {
  return plan.port_or(plan.spec().default_port(Port::master) + plan.part().lowest_device(), Port::master);
}

constexpr void set_visible(PlanBuilder& plan, std::string_view name) {
  const Part part = plan.part();
  if (part.chips_each() == 1) return set_numbered(plan, name, {});
  plan.set_by_rank(name, [&](TextWriter& out, int rank) { part.write_visible(out, rank); });
}

/// Sets `name` to the host:port of every process of a slice, host after host.
constexpr void set_process_addresses(PlanBuilder& plan, std::string_view name, int first_port,
                                     OneHost one_host) {
  const Part part = plan.part();
  const int processes = part.processes();
  Text<7> ports[maxima.devices_per_host];
  for (int rank = 0; rank < processes; ++rank) ports[rank].write({":", first_port + part.port_offset(rank)});
  plan.set_by_group(name, [&](TextWriter& out, int group) {
    const int hosts = plan.slice().hosts();
    const bool local = hosts == 1 && one_host == OneHost::as_localhost;
    for (int worker = 0; worker < hosts; ++worker) {
      const std::string_view host = local ? "localhost" : plan.host(group, worker);
      for (int rank = 0; rank < processes; ++rank) {
        if (worker + rank != 0) out.put(',');
        out.append(host);
        out.append(ports[rank]);
      }
    }
  });
}

/// What the platform says of the whole slice would contradict the bounds of a part of a host.
constexpr void unset_shape_of_slice(PlanBuilder& plan) {
  plan.unset({"TPU_TOPOLOGY", "HOST_BOUNDS", "CHIPS_PER_HOST_BOUNDS", "TPU_TOPOLOGY_WRAP", "WRAP",
              "TPU_TOPOLOGY_ALT", "ALT"});
}

/// The variables that give a slice its shape. With `processes` to a host, what they call a host is a process,
/// as on GKE it is a container.
constexpr void set_shape(PlanBuilder& plan, const Slice& slice, int processes) {
  const Part part{plan.settings(), slice, processes};
  const ShortText chips = part.share().text();
  const ShortText hosts = part.grid();
  if (!part.is_whole_host()) {
    plan.set("TPU_ACCELERATOR_TYPE", {slice.name()});
    plan.set("TPU_CHIPS_PER_HOST_BOUNDS", {chips});
    plan.set("TPU_HOST_BOUNDS", {hosts});
    return unset_shape_of_slice(plan);
  }
  const Wrap wrap = plan.tiling() ? plan.tiling()->wrap() : slice.wrap();
  const char* twisted = slice.twisted() ? "true" : "false";
  // The names without TPU_ are set too, because a stale one from the platform would contradict ours.
  plan.set("TPU_ACCELERATOR_TYPE", {slice.name()});
  plan.set("TPU_TOPOLOGY", {slice.topology()});
  plan.set("TPU_CHIPS_PER_HOST_BOUNDS", {chips});
  plan.set("CHIPS_PER_HOST_BOUNDS", {chips});
  plan.set("TPU_HOST_BOUNDS", {hosts});
  plan.set("HOST_BOUNDS", {hosts});
  plan.set("TPU_TOPOLOGY_WRAP", {wrap.text()});
  plan.set("WRAP", {wrap.text()});
  plan.set("TPU_TOPOLOGY_ALT", {twisted});
  plan.set("ALT", {twisted});
  if (is_whole_cubes(slice.chip_bounds())) plan.set("ENABLE_ICI_RESILIENCY", {"true"});
  if (wrap == slice.wrap()) return;
  plan.note(
      "weak-evidence",
      "only an axis that spans a wrapped axis of the parent wraps here, though GKE would wrap this shape as "
      "it does a whole slice; no report covers the case",
      "TPU_TOPOLOGY_WRAP");
}

/// A host stands once for each of its `processes`, so that the id indexes the list.
constexpr void set_workers(PlanBuilder& plan, int processes) {
  plan.set_counter("TPU_WORKER_ID", Counter{}.per_worker(processes).per_rank(processes > 1 ? 1 : 0));
  plan.set_by_group("TPU_WORKER_HOSTNAMES", [&](TextWriter& out, int group) {
    const int entries = plan.slice().hosts() * processes;
    for (int i = 0; i < entries; ++i) {
      if (i != 0) out.put(',');
      out.append(plan.host(group, i / processes));
    }
  });
}

/// GKE's device plugin gives a port to each PCI function. A process takes the one at its place among its
/// host's.
constexpr void set_metrics_ports(PlanBuilder& plan, const Slice& slice) {
  if (const Part part = plan.part(); part.is_chosen()) {
    const int first = first_port_of_processes(plan, Port::metrics);
    return plan.set_by_job("TPU_RUNTIME_METRICS_PORTS", [&](TextWriter& out, int) {
      for (int rank = 0; rank < part.processes(); ++rank)
        out.write({rank == 0 ? "" : ",", first + part.port_offset(rank)});
    });
  }
  const int ports = most_processes_per_host(slice);
  const int first = plan.port(Port::metrics, ports);
  plan.set_by_job("TPU_RUNTIME_METRICS_PORTS",
                  [&](TextWriter& out, int) { write_sequence(out, first, ports); });
}

/// For a profile that leaves the hosts' variables to the platform: sets them where the platform has none, or
/// where its own describe the parent of a sub-slice or of a part.
constexpr void stand_in_for_platform(PlanBuilder& plan) {
  const bool is_chosen = plan.part().is_chosen();
  if (!plan.tiling() && !plan.settings().no_metadata && !is_chosen) return;
  plan.set("TPU_SKIP_MDS_QUERY", {"true"});
  set_shape(plan, plan.slice(), 1);
  set_workers(plan, 1);
  if (!plan.settings().no_metadata && !is_chosen) return;
  set_metrics_ports(plan, plan.slice());
  unset_process_variables(plan);
}

/// JAX asks the metadata server for each of these that is unset, even under TPU_SKIP_MDS_QUERY. An empty
/// value is an answer to it, and starts nothing in libtpu.
constexpr void deny_multislice(PlanBuilder& plan) {
  for (const char* name : {"MEGASCALE_COORDINATOR_ADDRESS", "MEGASCALE_NUM_SLICES", "MEGASCALE_SLICE_ID"})
    plan.set(name, {});
}

constexpr void note_what_metadata_knows(PlanBuilder& plan) {
  if (plan.job_unsets("TPU_SKIP_MDS_QUERY") && plan.settings().no_metadata) {
    plan.note("needs-metadata",
              "it is unset, so libtpu and torch_xla will wait for the metadata server after all",
              "TPU_SKIP_MDS_QUERY");
  } else if (plan.job_unsets("TPU_SKIP_MDS_QUERY") && plan.tiling()) {
    plan.note("subslice-metadata",
              "it is unset, so torch_xla takes the bounds and the workers of the whole slice from the "
              "metadata server, "
              "and the sub-slice is undone; keep it set",
              "TPU_SKIP_MDS_QUERY");
  }
  if (plan.settings().no_metadata && !plan.job_has("TPU_NAME")) {
    plan.note("unknown-name",
              "without a metadata server, the name of this TPU is not known. Ray needs it for the slice's "
              "name and its head resource, so set it for Ray",
              "TPU_NAME");
  }
}

constexpr void unset_multislice(PlanBuilder& plan) {
  plan.unset({"MEGASCALE_COORDINATOR_ADDRESS", "MEGASCALE_NUM_SLICES", "MEGASCALE_SLICE_ID", "MEGASCALE_PORT",
              "MEGASCALE_DEBUG_PORT"});
}

/// Unsets what would tie a part of a slice to the whole.
constexpr void cut_off_from_parent(PlanBuilder& plan) {
  plan.unset({"ENABLE_ICI_RESILIENCY"});
  unset_multislice(plan);
}

/// The ranks of a job over all its slices. Without multislice they count one slice, which the variables of an
/// earlier job would contradict.
constexpr void set_world_size(PlanBuilder& plan, int in_slice) {
  plan.set("WORLD_SIZE", {plan.settings().slices() * in_slice});
  if (!plan.settings().num_slices) unset_multislice(plan);
}

constexpr void add_multislice(PlanBuilder& plan) {
  if (plan.tiling() || (plan.settings().chips && !plan.settings().num_slices)) cut_off_from_parent(plan);
  if (!plan.settings().num_slices && plan.settings().no_metadata) deny_multislice(plan);
  if (!plan.settings().num_slices) return;
  const int processes = plan.processes_per_host();
  // Each process also opens a debug port, one above its own.
  const int port = plan.port(Port::megascale, 2 * processes);
  // libtpu completes an address with the process's own port, which is wrong for every rank but the first.
  const bool explicit_ports = processes > 1 || plan.settings().port(Port::megascale);
  if (explicit_ports) {
    plan.set("MEGASCALE_COORDINATOR_ADDRESS", {plan.first_host(0), ":", port});
    plan.set_counter("MEGASCALE_PORT", Counter{port}.per_rank(2));
    plan.set_counter("MEGASCALE_DEBUG_PORT", Counter{port + 1}.per_rank(2));
  } else {
    plan.set("MEGASCALE_COORDINATOR_ADDRESS", {plan.first_host(0)});
  }
  plan.set("MEGASCALE_NUM_SLICES", {plan.settings().slices()});
  plan.set_counter("MEGASCALE_SLICE_ID", Counter{}.per_slice(1));

  if (plan.settings().slices() == 1) return;
  if (const std::string_view fault = multislice_fault(plan.slice(), plan.settings().slices());
      !fault.empty()) {
    plan.note("weak-evidence", fault);
  } else if (plan.slice().hosts() == 1) {
    plan.note("weak-evidence", lone_host_multislice_caveat);
  }
}

/// Call it last, once every other port is claimed. JAX's own default stays unless a process has that port, or
/// other jobs on the host would take it too.
constexpr void add_jax_coordinator(PlanBuilder& plan) {
  const Part part = plan.part();
  const bool has_jobs = plan.spec().independent_jobs && part.processes() > 1;
  if (plan.settings().port(Port::jax_coordinator))
    return plan.set("JAX_COORDINATOR_PORT", {plan.port(Port::jax_coordinator)});
  if (!has_jobs && part.is_whole_host() && !plan.ports().covers(jax_coordinator_port)) return;
  // The range for all the jobs of a host, which starts above those of their processes.
  constexpr int range = maxima.devices_per_host;
  const int base = plan.settings().port(Port::base).value_or(libtpu_port);
  int first = libtpu_port + range;
  while ((base < first + range && first < base + range) || plan.ports().covers(first, range)) first += range;
  plan.set_by_rank("JAX_COORDINATOR_PORT", [&](TextWriter& out, int rank) {
    out.write({first + (has_jobs ? part.lowest_device(rank) : part.lowest_device())});
  });
}

/// What reports say of a box of these bounds within a host, if they give reason for doubt.
constexpr std::string_view doubt_about_box(const Slice& host, Bounds bounds) {
  const GenerationRow& row = row_of(host);
  const bool usual = bounds == part_of_host(host.chips_per_host_bounds(), bounds.product());
  if (bounds.product() == 1 || bounds.product() == host.chips()) return {};
  if (bounds.product() > 2) {
    return "the chips of an 8-chip host are numbered differently on each VM, and a half is reported to start "
           "only on "
           "four that are neighbours in PCI order; `exec` and `auto` take that order where you name no chips";
  }
  if (usual && row.has(Feature::known_pair)) return {};
  if (row.has(Feature::known_pair))
    return "public launchers use 1,2,1 for a pair of these chips, and one report shows 2,1,1 failing on v4";
  if (has_two_layouts(host)) {
    return "on an 8-chip host, one published log shows 1,2,1 working for chips 0,1 and 2,3, and one report "
           "shows 2,1,1 failing";
  }
  if (row.has(Feature::pairs_fail))
    return "two projects report that a job on two chips of this host does not start; use one chip, or all "
           "four";
  if (row.has(Feature::pair_along_x)) {
    return "2,1,1 for a pair of chips is based on one user's report that Ray's 1,2,1 fails on this host; if "
           "the job stops at start-up, try the other as job bounds";
  }
  return "these bounds for a pair of chips are unverified on this host; if the job stops at start-up with "
         "duplicate "
         "coordinates, give job bounds along another axis";
}

/// For processes that have `box` each, or together.
constexpr void add_sharing(PlanBuilder& plan, Bounds box) {
  const JobSettings& job = plan.settings();
  const Slice host = one_host_of(plan.slice());
  plan.set("ALLOW_MULTIPLE_LIBTPU_LOAD", {"1"});
  if (const std::string_view doubt = doubt_about_box(host, box); !doubt.empty())
    plan.note("weak-evidence", doubt);
  bool has_odd_pair = false;
  for (std::size_t i = 0; job.chips && box.product() == 2 && !has_two_layouts(host) && i < job.chips->size();
       i += 2)
    has_odd_pair = has_odd_pair || job.chip(i) / 2 != job.chip(i + 1) / 2;
  if (has_odd_pair)
    plan.note("weak-evidence",
              "these two chips may not be neighbours: the pairs known to work are 0,1 and 2,3",
              "TPU_VISIBLE_CHIPS");
}

/// The same for the processes of one job.
constexpr void add_sharing(PlanBuilder& plan) {
  const Part part = plan.part();
  add_sharing(plan, part.chips_each() > 1 ? part.share() : part.box());
}

constexpr void note_slice_caveat(PlanBuilder& plan) {
  if (!plan.slice().caveat().empty()) plan.note("weak-evidence", plan.slice().caveat());
  constexpr int most_reported_hosts = 4;
  if (plan.tiling() && plan.tiling()->size() > 1 && plan.slice().hosts() > most_reported_hosts)
    plan.note("weak-evidence", "no report shows a hand-made sub-slice of more than 4 hosts");
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
