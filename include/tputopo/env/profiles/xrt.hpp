// `xrt` and `xrt-node`: xla_dist's block, to the byte and in its order, for torch_xla 2.0 and older.
#pragma once

#include <string_view>

#include "tputopo/env/profiles/common.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

constexpr Result<int> xrt_processes(const JobSettings& job) {
  if (row_of(job.slice).has(Feature::xrt_on_vm)) return 1;
  return unsupported_generation("xrt", job, Feature::xrt_on_vm, "host or pjrt");
}

constexpr Result<int> xrt_node_processes(const JobSettings& job) {
  if (row_of(job.slice).has(Feature::xrt_on_node)) return 1;
  return unsupported_generation("xrt-node", job, Feature::xrt_on_node, "host or pjrt");
}

constexpr void write_xrt(PlanBuilder& plan) {
  const Slice& slice = plan.slice();
  const bool node = plan.spec().service_hosts;
  const std::string_view master = plan.host(0, 0);
  const Counter local_worker = Counter{}.per_worker(1).after(node ? "c_tpu_worker:" : "c_localservice:");

  plan.set_counter("XRT_LOCAL_WORKER", local_worker);
  plan.set("XRT_MESH_SERVICE_ADDRESS", {master, ":", plan.port(Port::mesh_service)});
  plan.set("XRT_SHARD_WORLD_SIZE", {slice.hosts()});
  plan.set_counter("XRT_SHARD_ORDINAL", Counter{}.per_worker(1));
  plan.set("TPU_NUM_DEVICES", {slice.devices_per_host()});
  plan.set("XLA_EMIT_STEPLOG", {"1"});
  if (!node) {
    const int controller = plan.port(Port::base);
    plan.set("TPU_CHIPS_PER_HOST_BOUNDS", {slice.chips_per_host_bounds().text()});
    plan.set("TPUVM_MODE", {"1"});
    plan.set_counter("CLOUD_TPU_TASK_ID", Counter{}.per_worker(1));
    plan.set("TPU_HOST_BOUNDS", {slice.host_bounds().text()});
    plan.set("TPU_MESH_CONTROLLER_ADDRESS", {master, ":", controller});
    plan.set("TPU_MESH_CONTROLLER_PORT", {controller});
  }
  const int port = plan.port(Port::service, 1, node ? Listener::elsewhere : Listener::each_host);
  const std::string_view job_name = local_worker.prefix.substr(0, local_worker.prefix.size() - 1);
  plan.set_on_first_worker("XRT_TPU_CONFIG", [&](TextWriter& out, int) {
    for (int worker = 0; worker < slice.hosts(); ++worker) {
      const std::string_view server = node ? plan.service_host(worker) : plan.host(0, worker);
      out.write({worker == 0 ? "" : "|", job_name, ";", worker, ";", server, ":", port});
    }
  });
  // A TPU Node's client loads no libtpu.
  if (!node) stand_in_for_platform(plan);
  note_slice_caveat(plan);
}

/// What the two profiles share.
constexpr ProfileSpec as_xrt(ProfileSpec spec) {
  spec.needs_lone_host = true;
  // xla_dist refuses these in its --env.
  spec.reserved_names =
      "XRT_LOCAL_WORKER,XRT_MESH_SERVICE_ADDRESS,XRT_SHARD_WORLD_SIZE,XRT_SHARD_ORDINAL,TPU_NUM_DEVICES,"
      "XLA_EMIT_STEPLOG,XRT_TPU_CONFIG";
  spec.uses(Port::mesh_service, 8477);
  return spec;
}

constexpr ProfileSpec xrt_profile() {
  ProfileSpec spec = as_xrt({Profile::xrt, "xrt", xrt_processes, write_xrt});
  spec.uses(Port::base, libtpu_port);
  spec.uses(Port::service, 51011);
  spec.uses(Port::metrics, metrics_port);
  return spec;
}

constexpr ProfileSpec xrt_node_profile() {
  ProfileSpec spec = as_xrt({Profile::xrt_node, "xrt-node", xrt_node_processes, write_xrt});
  spec.service_hosts = true;
  spec.uses(Port::service, 8470);
  return spec;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
