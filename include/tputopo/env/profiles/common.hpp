// Pieces of blocks that several profiles share.
#pragma once

#include <string_view>

#include "tputopo/env/builder.hpp"

namespace tputopo::detail {

/// The port of libtpu's first process under torch_xla, and of XRT's mesh controller.
inline constexpr int libtpu_port = 8476;
/// The default since JAX 0.8.1; it was 8476 before.
inline constexpr int jax_coordinator_port = 8482;

constexpr Error unsupported_generation(std::string_view profile, const JobSettings& job, Feature needed,
                                       std::string_view instead) {
  return {ErrorCode::unsupported,
          {"the ", profile, " profile is for ", generations_with(needed), ", not ", row_of(job.slice).name,
           "; use ", instead}};
}

/// "4,5,6,7".
constexpr void write_sequence(TextWriter& out, int first, int count) {
  for (int i = 0; i < count; ++i) out.write({i == 0 ? "" : ",", first + i});
}

/// What a list calls the host of a one-host slice. torch_xla and torch_tpu ignore its name.
enum class OneHost { by_its_name, as_localhost };

/// Sets `name` to the host:port of every process of a slice, host after host.
constexpr void set_process_addresses(PlanBuilder& plan, std::string_view name, int first_port,
                                     OneHost one_host) {
  const int processes = plan.processes_per_host();
  Text<7> ports[most_chips_per_host];
  for (int rank = 0; rank < processes; ++rank) ports[rank].write({":", first_port + rank});
  plan.set_by_slice(name, [&](TextWriter& out, int slice) {
    const int hosts = plan.slice().hosts();
    const bool local = hosts == 1 && one_host == OneHost::as_localhost;
    for (int worker = 0; worker < hosts; ++worker) {
      const std::string_view host = local ? "localhost" : plan.host(slice, worker);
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
  if (row_of(slice).has(chiplets)) grid.write({",", slice.devices_per_chip()});
  return grid;
}

constexpr void add_multislice(PlanBuilder& plan) {
  if (!plan.settings().num_slices) return;
  const int processes = plan.processes_per_host();
  // Each process also opens a debug port, one above its own.
  const int port = plan.port(Port::megascale, 8080, 2 * processes);
  // libtpu completes an address with the process's own port, which is wrong for every rank but the first.
  const bool explicit_ports = processes > 1 || plan.settings().port(Port::megascale);
  if (explicit_ports) {
    plan.set("MEGASCALE_COORDINATOR_ADDRESS", {plan.host(0, 0), ":", port});
    plan.count("MEGASCALE_PORT", local_rank_from(port, 2));
    plan.count("MEGASCALE_DEBUG_PORT", local_rank_from(port + 1, 2));
  } else {
    plan.set("MEGASCALE_COORDINATOR_ADDRESS", {plan.host(0, 0)});
  }
  plan.set("MEGASCALE_NUM_SLICES", {plan.settings().slices()});
  plan.count("MEGASCALE_SLICE_ID", slice_id());

  if (plan.settings().slices() == 1) return;
  if (!row_of(plan.slice()).has(multislice) || plan.slice().hosts() == 1) {
    plan.note("weak-evidence", "GKE documents multislice only for multi-host slices of v4 and later");
  }
  if (processes > 1) {
    plan.note("weak-evidence",
              "multislice with several processes a host follows one untraced version of torch_tpu",
              "MEGASCALE_PORT");
  }
}

/// Call it last, once every other port is claimed.
constexpr void add_jax_coordinator(PlanBuilder& plan) {
  if (plan.settings().port(Port::jax_coordinator)) {
    plan.set("JAX_COORDINATOR_PORT", {plan.port(Port::jax_coordinator, jax_coordinator_port)});
  } else if (plan.ports().covers(jax_coordinator_port)) {
    plan.note("jax-coordinator-port",
              "port 8482 belongs to one of these processes, and jax.distributed.initialize() takes it by "
              "default; if you call that, give a JAX coordinator port");
  }
}

constexpr void note_slice_caveat(PlanBuilder& plan) {
  if (!plan.slice().caveat().empty()) plan.note("weak-evidence", plan.slice().caveat());
}

}  // namespace tputopo::detail
