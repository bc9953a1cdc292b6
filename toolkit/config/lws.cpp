// The LeaderWorkerSet, for a server that spans a slice.
#include "config/pod.hpp"
#include "hosts/pod_names.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

void write_lws(const Slice& slice, const ConfigOptions& options, Config& config) {
  require_route(Route::gke, slice, 1);
  require_label(options.name, "the name of a LeaderWorkerSet", longest_lws_name(options.num_slices));
  for (const auto& [name, value] : options.extra_variables) {
    if (is_one_of_any_case(name, "TPU_WORKER_ID,TPU_WORKER_HOSTNAMES"))
      fail(ErrorCode::invalid_option,
           {"LeaderWorkerSet injects nothing into a pod that sets ", name, "; leave it out"});
  }
  if (options.num_slices > 1)
    add_note(config,
             {"each slice is a replica of its own, because LeaderWorkerSet sets no MEGASCALE_ variable"});
  // A pod that ends is started again.
  ContainerSpec program = program_of(options, smoke_test_command() + " && sleep infinity");
  constexpr int injected_port = 8476;
  program.ports = {injected_port, spec_of(Profile::host).default_port(Port::metrics)};
  config.text =
      concat({"# replicas counts slices, and size the hosts of each. LeaderWorkerSet injects the hosts and "
              "each pod's id.\n",
              workload_head("leaderworkerset.x-k8s.io/v1", "LeaderWorkerSet", options,
                            slice.hosts() > 1 ? "leaderworkerset.sigs.k8s.io/exclusive-topology" : ""),
              "  replicas: ", options.num_slices, "\n  leaderWorkerTemplate:\n    size: ", slice.hosts(),
              "\n    restartPolicy: RecreateGroupOnPodRestart\n    workerTemplate:\n      spec:\n",
              indented(tpu_pod_text(slice, options, program, config), 8)});
}

}  // namespace

const Target lws_target{"lws", "A LeaderWorkerSet for GKE, to serve from each slice",
                        "name,image,num-slices,spot,flex-start,reservation,queue,placement-policy,set,--",
                        "tputopo config lws v6e-16 --image example/serve:1 -- python3 serve.py", write_lws};

}  // namespace detail
TPUTOPO_END_NAMESPACE
