// `xrt` and `xrt-node`: xla_dist's block, to the byte and in its order, for torch_xla 2.0 and older.
#pragma once

#include <string_view>

#include "tputopo/env/profiles/common.hpp"

namespace tputopo::detail {

/// xla_dist refuses these in its --env.
inline constexpr std::string_view xrt_reserved_names[] = {
    "XRT_LOCAL_WORKER", "XRT_MESH_SERVICE_ADDRESS", "XRT_SHARD_WORLD_SIZE", "XRT_SHARD_ORDINAL",
    "TPU_NUM_DEVICES",  "XLA_EMIT_STEPLOG",         "XRT_TPU_CONFIG"};

constexpr Result<int> xrt_processes(const JobSettings& job) {
  const bool node = job.profile == Profile::xrt_node;
  const Feature needed = node ? xrt_on_node : xrt_on_vm;
  if (!row_of(job.slice).has(needed)) {
    return unsupported_generation(node ? "xrt-node" : "xrt", job, needed, "host or pjrt");
  }
  for (std::size_t i = 0; i < job.extra_count; ++i) {
    for (const std::string_view reserved : xrt_reserved_names) {
      if (job.extras[i].name == reserved) {
        return Error{ErrorCode::invalid_variable, {reserved, " is reserved by XRT; leave it to the profile"}};
      }
    }
  }
  return 1;
}

constexpr void write_xrt(PlanBuilder& plan) {
  const Slice& slice = plan.slice();
  const bool node = plan.settings().profile == Profile::xrt_node;
  const std::string_view master = plan.host(0, 0);
  Counter local_worker = worker_id();
  local_worker.prefix = node ? "c_tpu_worker:" : "c_localservice:";

  plan.count("XRT_LOCAL_WORKER", local_worker);
  plan.set("XRT_MESH_SERVICE_ADDRESS", {master, ":", plan.port(Port::mesh_service, 8477)});
  plan.set("XRT_SHARD_WORLD_SIZE", {slice.hosts()});
  plan.count("XRT_SHARD_ORDINAL", worker_id());
  plan.set("TPU_NUM_DEVICES", {slice.devices_per_host()});
  plan.set("XLA_EMIT_STEPLOG", {"1"});
  if (!node) {
    const int controller = plan.port(Port::base, libtpu_port);
    plan.set("TPU_CHIPS_PER_HOST_BOUNDS", {slice.chips_per_host_bounds().text()});
    plan.set("TPUVM_MODE", {"1"});
    plan.count("CLOUD_TPU_TASK_ID", worker_id());
    plan.set("TPU_HOST_BOUNDS", {slice.host_bounds().text()});
    plan.set("TPU_MESH_CONTROLLER_ADDRESS", {master, ":", controller});
    plan.set("TPU_MESH_CONTROLLER_PORT", {controller});
  }
  const int port = plan.port(Port::service, node ? 8470 : 51011, 1, /*on_the_hosts=*/!node);
  const std::string_view job_name = local_worker.prefix.substr(0, local_worker.prefix.size() - 1);
  plan.set_on_first_worker("XRT_TPU_CONFIG", [&](TextWriter& out, int) {
    for (int worker = 0; worker < slice.hosts(); ++worker) {
      const std::string_view server = node ? plan.service_host(worker) : plan.host(0, worker);
      out.write({worker == 0 ? "" : "|", job_name, ";", worker, ";", server, ":", port});
    }
  });
  note_slice_caveat(plan);
}

inline constexpr ProfileSpec xrt_profile{Profile::xrt, "xrt", false, xrt_processes, write_xrt};
inline constexpr ProfileSpec xrt_node_profile{Profile::xrt_node, "xrt-node", false, xrt_processes, write_xrt};

}  // namespace tputopo::detail
