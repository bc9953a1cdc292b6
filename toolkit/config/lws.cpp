// The LeaderWorkerSet, for a server that spans a slice.
#include "config/pod.hpp"
#include "hosts/pod_names.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

std::vector<int> runtime_ports() {
  return {spec_of(Profile::host).default_port(Port::base),
          spec_of(Profile::host).default_port(Port::metrics)};
}

ContainerSpec lws_worker(const Slice& slice, ConfigOptions options) {
  // LeaderWorkerSet would give libtpu 8476, which JAX's coordinator takes up to release 0.8.0.
  options.extra_variables.insert(options.extra_variables.begin(),
                                 {"TPU_PROCESS_PORT", concat({runtime_ports()[0]})});
  // A pod that ends is started again.
  ContainerSpec program = program_of(options, smoke_test(slice, 1) + " && sleep infinity");
  program.ports = runtime_ports();
  program.has_shared_memory = true;
  return program;
}

ContainerSpec lws_leader(const Slice& slice, ConfigOptions options) {
  if (!options.leader_command.empty()) options.command = {"sh", "-c", options.leader_command};
  ContainerSpec program = lws_worker(slice, options);
  if (options.port == 0) return program;
  program.ports.push_back(options.port);
  program.more = concat({"readinessProbe:\n  tcpSocket: {port: ", options.port, "}\n  periodSeconds: 10\n"});
  return program;
}

/// LeaderWorkerSet has a headless Service of its own name, for all its pods.
std::string service_text(const ConfigOptions& options) {
  return concat(
      {"---\napiVersion: v1\nkind: Service\nmetadata:\n  name: ", json_string(options.name + "-leader"),
       "\nspec:\n  selector:\n    leaderworkerset.sigs.k8s.io/name: ", json_string(options.name),
       "\n    leaderworkerset.sigs.k8s.io/worker-index: \"0\"\n  ports:\n  - port: ", options.port,
       "\n    targetPort: ", options.port, "\n"});
}

void require_sound_leader(const Slice& slice, const ConfigOptions& options, Config& config) {
  const std::vector<int> taken = runtime_ports();
  const int metrics = options.port - taken[1];  // Each device has a port for its own.
  if (options.port < 0 || options.port > 65535 || options.port == taken[0] ||
      (metrics >= 0 && metrics < slice.devices_per_host()))
    fail(ErrorCode::invalid_option, {"the port must be from 1 to 65535, and none that the TPU runtime uses (",
                                     taken[0], ", and one for each device from ", taken[1], " on)"});
  const bool has_leader = !options.leader_command.empty();
  if (options.command.empty() && has_leader && slice.hosts() > 1)
    fail(ErrorCode::invalid_option,
         {"the other hosts of ", slice.name(), " must join the leader; give their command too"});
  if (options.command.empty() && !has_leader && options.port != 0)
    fail(ErrorCode::invalid_option, {"the smoke test serves on no port; give a command"});
  if (!options.command.empty() && has_leader && slice.hosts() == 1)
    add_note(config, {slice.name(), " is one host, so only the leader's command runs"});
}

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
  require_sound_leader(slice, options, config);
  warn_unless_image(options, config);
  const bool has_own_leader = !options.leader_command.empty() || options.port != 0;
  // A group of one host is only its leader, and LeaderWorkerSet then makes that from the workers' template.
  const bool has_two_templates = has_own_leader && slice.hosts() > 1;
  Config repeated;
  config.text = concat(
      {"# replicas counts slices, and size the hosts of each. LeaderWorkerSet injects the hosts and "
       "each pod's id.\n",
       workload_head("leaderworkerset.x-k8s.io/v1", "LeaderWorkerSet", options,
                     slice.hosts() > 1 ? "leaderworkerset.sigs.k8s.io/exclusive-topology" : ""),
       "  replicas: ", options.num_slices, "\n  leaderWorkerTemplate:\n    size: ", slice.hosts(),
       "\n    restartPolicy: RecreateGroupOnPodRestart\n",
       has_two_templates ? "    leaderTemplate:\n      spec:\n" +
                               indented(tpu_pod_text(slice, options, lws_leader(slice, options), repeated), 8)
                         : "",
       "    workerTemplate:\n      spec:\n",
       indented(tpu_pod_text(slice, options, (has_two_templates ? lws_worker : lws_leader)(slice, options),
                             config),
                8),
       options.port == 0 ? "" : service_text(options)});
}

}  // namespace

const Target lws_target{
    "lws",
    Route::gke,
    "A LeaderWorkerSet for GKE, to serve from each slice",
    "name,image,num-slices,spot,flex-start,reservation,queue,placement-policy,leader-command,port,set,--",
    "tputopo config lws v6e-8 --image example/serve:1 --port 8000 -- python3 serve.py\n"
    "tputopo config lws v6e-16 --image example/serve:1 --port 8000 --leader-command 'python3 serve.py' -- "
    "python3 work.py",
    write_lws};

}  // namespace detail
TPUTOPO_END_NAMESPACE
