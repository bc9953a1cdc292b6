// The JobSet for GKE.
#include "config/pod.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

void write_jobset(const Slice& slice, const ConfigOptions& options, Config& config) {
  require_route(Route::gke, slice, options.num_slices);
  check_jobset_names(slice, options, "slice", config);
  if (options.num_slices > 1 && slice.hosts() == 1) add_note(config, {lone_host_multislice_caveat});
  warn_unless_image(options, config);
  ContainerSpec program = program_of(options, smoke_test(slice, options.num_slices));
  program.has_shared_memory = true;
  for (const Port port : {Port::base, Port::megascale, Port::metrics})
    program.ports.push_back(spec_of(Profile::host).default_port(port));
  const std::string pod =
      concat({"restartPolicy: Never\n",
              options.num_slices > 1 ? "hostNetwork: true\ndnsPolicy: ClusterFirstWithHostNet\n" : "",
              tpu_pod_text(slice, options, program, config)});
  config.text =
      "# replicas counts slices, and parallelism the hosts of each. GKE injects each pod's TPU variables.\n" +
      workload_head(jobset_api, "JobSet", options, slice.hosts() > 1 ? jobset_exclusive : "");
  if (options.max_restarts > 0)
    config.text += concat({"  failurePolicy:\n    maxRestarts: ", options.max_restarts, "\n"});
  config.text += concat({"  replicatedJobs:\n  - name: slice\n    replicas: ", options.num_slices,
                         "\n    template:\n", indented(indexed_job_text(slice.hosts(), 0, pod), 6)});
}

}  // namespace

const Target jobset_target{
    "jobset",
    Route::gke,
    "A JobSet for GKE; with no command, a smoke test",
    "name,image,num-slices,spot,flex-start,reservation,queue,max-restarts,placement-policy,set,--",
    "tputopo config jobset v6e-16 --image example/train:1 -- python3 train.py\n"
    "tputopo config jobset v5p-128 --num-slices 2 --name smoke",
    write_jobset};

}  // namespace detail
TPUTOPO_END_NAMESPACE
