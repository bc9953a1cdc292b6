#include "tputopo/detect.hpp"
#include "support.hpp"

TEST_CASE("detection is a pure function of variables and metadata") {
  const char* pod[] = {"TPU_ACCELERATOR_TYPE=v5litepod-8",
                       "TPU_WORKER_HOSTNAMES=a,b",
                       "TPU_WORKER_ID=1",
                       "TPU_RUNTIME_METRICS_PORTS=9000,9001",
                       "WORKER_ID=7",
                       nullptr};
  const Detection found = *detect_from(pod);
  CHECK((found.slice.hosts() == 2 && found.worker == 1 && found.is_complete() &&
         found.notices[0].severity == Severity::note));
  const JobSpec spec = found.spec();
  const Plan plan = *make_plan(spec.job());
  CHECK(plan.block(*found.worker)["TPU_RUNTIME_METRICS_PORTS"] == "9000,9001,9002,9003");

  const Detection vm = *detect_from(nullptr, {{"tpu-env", data_file("captures/v4-256.tpu-env.txt")}});
  CHECK((vm.slice == "v4-256"_tpu && vm.worker == 0 && !vm.is_complete() && vm.uses_metadata));
  check_refused(detect_from(nullptr), ErrorCode::not_detected, "TPU_ACCELERATOR_TYPE");
  check_refused(detect_from(pod, {{std::string{metadata_keys[1]}, "v4-8"}}), ErrorCode::not_detected,
                "accelerator-type says v4-8");
}

TEST_CASE("a container with half of a tpu7x host keeps its half") {
  const char* half[] = {"TPU_ACCELERATOR_TYPE=tpu7x-8", "TPU_CHIPS_PER_HOST_BOUNDS=1,2,1",
                        "TPU_HOST_BOUNDS=2,1,1", "TPU_WORKER_ID=1", nullptr};
  const Detection found = *detect_from(half);
  const JobSpec spec = found.spec();
  const Plan plan = *make_plan(spec.job());
  CHECK((*plan.find_block(found.process()))["TPU_VISIBLE_CHIPS"] == "2,3");
}

TEST_CASE("the facts that launchers keep tables for") {
  const Slice slice = "v5p-128"_tpu;
  CHECK((slice.pathways_name() == "tpuv5:4x4x4" && slice.compiler_name() == "v5:4x4x4" &&
         slice.runtime_version() == "v2-alpha-tpuv5"));
  CHECK((slice.bf16_tflops_per_chip() == 459 && slice.hbm_gb_per_s_per_chip() == 2765 &&
         slice.host_vcpus() == 208 && slice.host_memory_gb() == 448));
  for (const Generation generation : all_generations)
    CHECK(*parse_generation((*named_slices(generation).begin()).device_kind()) == generation);
  CHECK(*smallest_slice(Generation::v5e, {/*chips=*/0, /*devices=*/0, /*hbm_gib=*/1000}) == "v5e-64"_tpu);
  CHECK((multislice_fault(slice, 2).empty() && !multislice_fault("v3-32"_tpu, 2).empty() &&
         !("tpu7-8"_tpu).caveat().empty()));
}
