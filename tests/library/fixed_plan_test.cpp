// A whole block of each profile, at compile time.
#include "support.hpp"

namespace {

template <std::size_t Capacity = 1024>
constexpr Text<1200> fixed_block(const Job& job, Process process) {
  const auto plan = make_fixed_plan<Capacity>(job);
  return *to_text<1200>(*plan->find_block(process), Format::docker);
}

constexpr Job pod = Job{"v4-16"_tpu}.hosts("a,b");

static_assert(fixed_block(pod, {0, 1, 0}) ==
              "# Must not be set: TPU_PROCESS_BOUNDS TPU_CHIPS_PER_PROCESS_BOUNDS TPU_PROCESS_ADDRESSES "
              "TPU_PROCESS_PORT CLOUD_TPU_TASK_ID TPU_MESH_CONTROLLER_ADDRESS "
              "TPU_MESH_CONTROLLER_PORT PJRT_LOCAL_PROCESS_RANK PJRT_LOCAL_PROCESS_COUNT TPU_VISIBLE_DEVICES "
              "TPU_VISIBLE_CHIPS TPU_VISIBLE_DEVICE_PATHS TPU_PROCESS_ADDRESSES_PATH"
              R"(
TPU_SKIP_MDS_QUERY=true
TPU_ACCELERATOR_TYPE=v4-16
TPU_TOPOLOGY=2x2x2
TPU_CHIPS_PER_HOST_BOUNDS=2,2,1
CHIPS_PER_HOST_BOUNDS=2,2,1
TPU_HOST_BOUNDS=1,1,2
HOST_BOUNDS=1,1,2
TPU_TOPOLOGY_WRAP=false,false,false
WRAP=false,false,false
TPU_TOPOLOGY_ALT=false
ALT=false
TPU_RUNTIME_METRICS_PORTS=8431,8432,8433,8434
TPU_WORKER_ID=1
TPU_WORKER_HOSTNAMES=a,b
)");

static_assert(
    fixed_block(pod.profile(Profile::pjrt), {0, 1, 2}) ==
    R"(# Must not be set: TPU_VISIBLE_DEVICES TPU_VISIBLE_DEVICE_PATHS TPU_PROCESS_ADDRESSES_PATH MEGASCALE_COORDINATOR_ADDRESS MEGASCALE_NUM_SLICES MEGASCALE_SLICE_ID MEGASCALE_PORT MEGASCALE_DEBUG_PORT TORCHELASTIC_USE_AGENT_STORE
PJRT_DEVICE=TPU
PJRT_LOCAL_PROCESS_RANK=2
PJRT_LOCAL_PROCESS_COUNT=4
TPU_CHIPS_PER_PROCESS_BOUNDS=1,1,1
TPU_PROCESS_BOUNDS=2,2,2
CLOUD_TPU_TASK_ID=6
TPU_PROCESS_ADDRESSES=a:8476,a:8477,a:8478,a:8479,b:8476,b:8477,b:8478,b:8479
TPU_VISIBLE_CHIPS=2
TPU_PROCESS_PORT=8478
TORCHELASTIC_RUN_ID=tputopo
LOCAL_RANK=2
LOCAL_WORLD_SIZE=4
RANK=6
WORLD_SIZE=8
)");

static_assert(fixed_block(pod.profile(Profile::xrt), {}) == R"(XRT_LOCAL_WORKER=c_localservice:0
XRT_MESH_SERVICE_ADDRESS=a:8477
XRT_SHARD_WORLD_SIZE=2
XRT_SHARD_ORDINAL=0
TPU_NUM_DEVICES=4
XLA_EMIT_STEPLOG=1
TPU_CHIPS_PER_HOST_BOUNDS=2,2,1
TPUVM_MODE=1
CLOUD_TPU_TASK_ID=0
TPU_HOST_BOUNDS=1,1,2
TPU_MESH_CONTROLLER_ADDRESS=a:8476
TPU_MESH_CONTROLLER_PORT=8476
XRT_TPU_CONFIG=c_localservice;0;a:51011|c_localservice;1;b:51011
)");

static_assert(fixed_block(Job{"v3-8"_tpu}.profile(Profile::xrt_node).hosts("a").service_hosts("t"), {}) ==
              R"(XRT_LOCAL_WORKER=c_tpu_worker:0
XRT_MESH_SERVICE_ADDRESS=a:8477
XRT_SHARD_WORLD_SIZE=1
XRT_SHARD_ORDINAL=0
TPU_NUM_DEVICES=8
XLA_EMIT_STEPLOG=1
XRT_TPU_CONFIG=c_tpu_worker;0;t:8470
)");

static_assert(
    fixed_block(Job{"v5p-16"_tpu}.profile(Profile::torch_tpu).num_slices(2).hosts("a,b,c,d"), {1, 1, 3}) ==
    R"(# Must not be set: TPU_VISIBLE_DEVICES TPU_VISIBLE_CHIPS TPU_VISIBLE_DEVICE_PATHS TPU_PROCESS_ADDRESSES_PATH
RANK=15
LOCAL_RANK=3
WORLD_SIZE=16
MASTER_ADDR=a
MASTER_PORT=29500
TORCH_TPU_SLICEBUILDER_ADDRESSES=c:8070,c:8071,c:8072,c:8073,d:8070,d:8071,d:8072,d:8073
TORCH_TPU_TOPOLOGY=2,2,2
MEGASCALE_COORDINATOR_ADDRESS=a:8080
MEGASCALE_PORT=8086
MEGASCALE_DEBUG_PORT=8087
MEGASCALE_NUM_SLICES=2
MEGASCALE_SLICE_ID=1
)");

static_assert(fixed_block(Job{"v3-32"_tpu}.profile(Profile::split).chips_per_job(2), {0, 0, 1}) ==
              "# Must not be set: TPU_VISIBLE_DEVICE_PATHS TPU_PROCESS_ADDRESSES_PATH TPU_TOPOLOGY "
              "HOST_BOUNDS CHIPS_PER_HOST_BOUNDS "
              "TPU_TOPOLOGY_WRAP WRAP "
              "TPU_TOPOLOGY_ALT ALT ENABLE_ICI_RESILIENCY MEGASCALE_COORDINATOR_ADDRESS MEGASCALE_NUM_SLICES "
              "MEGASCALE_SLICE_ID MEGASCALE_PORT MEGASCALE_DEBUG_PORT"
              R"(
TPU_SKIP_MDS_QUERY=true
TPU_ACCELERATOR_TYPE=v3-8
TPU_CHIPS_PER_HOST_BOUNDS=1,2,1
TPU_CHIPS_PER_PROCESS_BOUNDS=1,2,1
TPU_HOST_BOUNDS=1,1,1
TPU_PROCESS_BOUNDS=1,1,1
TPU_VISIBLE_DEVICES=2,3
TPU_VISIBLE_CHIPS=2,3
TPU_MESH_CONTROLLER_ADDRESS=localhost:8477
TPU_MESH_CONTROLLER_PORT=8477
TPU_PROCESS_ADDRESSES=localhost:8477
TPU_PROCESS_PORT=8477
TPU_RUNTIME_METRICS_PORTS=8432
CLOUD_TPU_TASK_ID=0
ALLOW_MULTIPLE_LIBTPU_LOAD=1
TPU_WORKER_ID=0
TPU_WORKER_HOSTNAMES=localhost
JAX_COORDINATOR_PORT=8486
)");

}  // namespace

TEST_CASE("a block made by the compiler equals one made at run time") {
  static constexpr Variable extras[] = {{"A", "it's"}, {"TPU_VISIBLE_CHIPS", "0"}};
  constexpr Job job = pod.profile(Profile::pjrt).port(Port::base, 9000).extra_variables(extras);
  static constexpr auto fixed = make_fixed_plan<1024>(job);
  constexpr auto text = to_text<1024>(fixed->block(1, 3), Format::json);
  const Plan plan = *make_plan(job);
  CHECK(*text == *to_string(plan.block(1, 3), Format::json));
}

TEST_CASE("a fixed buffer that is too small says what would do") {
  const auto small = make_fixed_plan<64>(pod.profile(Profile::xrt));
  check_refused(small, ErrorCode::capacity, "needs a capacity of ");
  const std::string message{small.error().message()};
  CHECK(std::stoi(message.substr(message.find_first_of("0123456789"))) <= 512);
  const auto enough = make_fixed_plan<512>(pod.profile(Profile::xrt));
  check_refused(to_text<16>(enough->block(0), Format::sh), ErrorCode::capacity, "needs a capacity of ");
}

TEST_CASE("a part of a host is planned at compile time") {
  // The decoder of vLLM's disaggregated serving.
  static constexpr auto plan = make_fixed_plan<2048>(Job{"v6e-8"_tpu}
                                                         .profile(Profile::pjrt)
                                                         .chips({4, 5, 6, 7})
                                                         .processes_per_host(4)
                                                         .port(Port::base, 9472));
  STATIC_REQUIRE(plan->block(0, 2)["TPU_PROCESS_BOUNDS"] == "2,2,1");
  STATIC_REQUIRE(plan->block(0, 2)["TPU_VISIBLE_CHIPS"] == "6");
  STATIC_REQUIRE(plan->block(0, 2)["TPU_PROCESS_PORT"] == "9478");
}
