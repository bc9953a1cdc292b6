// The RayCluster: a head without chips, and a worker on each host.
#include "config/pod.hpp"
#include "hosts/pod_names.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

void write_raycluster(const Slice& slice, const ConfigOptions& options, Config& config) {
  require_route(Route::gke, slice, options.num_slices);
  constexpr std::size_t longest_name = 53;
  require_label(options.name, "the name of a RayCluster",
                slice.hosts() > 1 ? longest_multi_host_ray_name : longest_name);
  const std::string image = options.image.empty() ? "rayproject/ray:2.54.0-py312" : options.image;
  const ContainerSpec head{"ray-head", image, {}, env_text(options.extra_variables), {6379, 8265, 10001}};
  // The webhook adds the other variables of multislice.
  ExtraVariables variables = options.extra_variables;
  if (options.num_slices > 1 && slice.hosts() == 1)
    add_note(
        config,
        {"each slice is a replica of its own, because KubeRay gives single hosts no address for multislice"});
  if (options.num_slices > 1 && slice.hosts() > 1)
    variables.insert(variables.begin(), {"MEGASCALE_NUM_SLICES", concat({options.num_slices})});
  const int slices = options.num_slices;
  config.text = concat(
      {"# replicas counts slices, and numOfHosts the hosts of each. Start a job with `ray job submit`.\n",
       workload_head("ray.io/v1", "RayCluster", options),
       "  headGroupSpec:\n    rayStartParams: {}\n    template:\n      spec:\n        containers:\n",
       indented(container_text(head), 8), "  workerGroupSpecs:\n  - groupName: tpu\n    replicas: ", slices,
       "\n    minReplicas: ", slices, "\n    maxReplicas: ", slices, "\n    numOfHosts: ", slice.hosts(),
       "\n    rayStartParams: {}\n    template:\n      spec:\n",
       indented(tpu_pod_text(slice, options, {"ray-worker", image, {}, env_text(variables)}, config), 8)});
  add_note(
      config,
      {"the cluster needs KubeRay and its TPU webhook, which injects the hosts and each pod's id",
       row_of(slice).has(Feature::chiplets) ? "; this generation needs KubeRay 1.4 and webhook 1.3.1" : ""});
}

}  // namespace

const Target raycluster_target{"raycluster",
                               Route::gke,
                               "A RayCluster for GKE, with a worker on each host",
                               "name,image,num-slices,spot,flex-start,reservation,queue,placement-policy,set",
                               "tputopo config raycluster v6e-16 --name lab --spot",
                               write_raycluster};

}  // namespace detail
TPUTOPO_END_NAMESPACE
