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

/// Sets `name` to the host:port of every process of a slice, host after host.
constexpr void set_process_addresses(PlanBuilder& plan, std::string_view name, int first_port,
                                     OneHost one_host) {
  const int processes = plan.processes_per_host();
  Text<7> ports[maxima.devices_per_host];
  for (int rank = 0; rank < processes; ++rank) ports[rank].write({":", first_port + rank});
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

/// The bounds of one process per device: torch_xla and torch_tpu add a field for the chiplets of a chip.
constexpr ShortText device_grid(const Slice& slice) {
  ShortText grid = slice.chip_bounds().text();
  if (row_of(slice).has(Feature::chiplets)) grid.write({",", slice.devices_per_chip()});
  return grid;
}

/// The variables that give a slice its shape. With `processes` to a host, GKE's "host" is a container.
constexpr void set_shape(PlanBuilder& plan, const Slice& slice, int processes) {
  const Bounds chips = part_of_host(slice.chips_per_host_bounds(), slice.chips_per_host() / processes);
  const Bounds hosts = slice.chip_bounds() / chips;
  const Wrap wrap = plan.tiling() ? plan.tiling()->wrap() : slice.wrap();
  const char* twisted = slice.twisted() ? "true" : "false";
  // The names without TPU_ are set too, because a stale one from the platform would contradict ours.
  plan.set("TPU_ACCELERATOR_TYPE", {slice.name()});
  plan.set("TPU_TOPOLOGY", {slice.topology()});
  plan.set("TPU_CHIPS_PER_HOST_BOUNDS", {chips.text()});
  plan.set("CHIPS_PER_HOST_BOUNDS", {chips.text()});
  plan.set("TPU_HOST_BOUNDS", {hosts.text()});
  plan.set("HOST_BOUNDS", {hosts.text()});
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
  const int ports = most_processes_per_host(slice);
  const int first = plan.port(Port::metrics, ports);
  plan.set_by_job("TPU_RUNTIME_METRICS_PORTS",
                  [&](TextWriter& out, int) { write_sequence(out, first, ports); });
}

/// For a profile that leaves the hosts' variables to the platform: sets them where the platform has none, or
/// where its own describe the parent of a sub-slice.
constexpr void stand_in_for_platform(PlanBuilder& plan) {
  if (!plan.tiling() && !plan.settings().no_metadata) return;
  plan.set("TPU_SKIP_MDS_QUERY", {"true"});
  set_shape(plan, plan.slice(), 1);
  set_workers(plan, 1);
  if (!plan.settings().no_metadata) return;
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
              "only the platform knows what this TPU is called. Ray needs that for the slice's name and its "
              "head resource, so set "
              "it for Ray",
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
  if (plan.tiling()) cut_off_from_parent(plan);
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

/// Call it last, once every other port is claimed.
constexpr void add_jax_coordinator(PlanBuilder& plan) {
  if (plan.settings().port(Port::jax_coordinator)) {
    plan.set("JAX_COORDINATOR_PORT", {plan.port(Port::jax_coordinator)});
  } else if (plan.ports().covers(jax_coordinator_port)) {
    plan.note("jax-coordinator-port",
              "port 8482 belongs to one of these processes, and jax.distributed.initialize() takes it by "
              "default; if you call that, give a JAX coordinator port");
  }
}

constexpr void note_slice_caveat(PlanBuilder& plan) {
  if (!plan.slice().caveat().empty()) plan.note("weak-evidence", plan.slice().caveat());
  constexpr int most_reported_hosts = 4;
  if (plan.tiling() && plan.tiling()->size() > 1 && plan.slice().hosts() > most_reported_hosts)
    plan.note("weak-evidence", "no report shows a hand-made sub-slice of more than 4 hosts");
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
