// The JobSet of Pathways: a head, and its workers on every host. Names, ports and variables are those that
// pathwaysutils gives.
#include <algorithm>
#include "config/pod.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

constexpr int proxy_port = 29000;
constexpr int manager_port = 29001;
constexpr int worker_port = 29005;

std::string from_jobset(std::string_view variable, std::string_view fields, std::string_view key) {
  return concat({"- name: ", variable, "\n  valueFrom:\n    fieldRef:\n      fieldPath: metadata.", fields,
                 "['jobset.sigs.k8s.io/", key, "']\n"});
}

std::string head_address(std::string_view variable) { return from_jobset(variable, "labels", "coordinator"); }

std::string job_names() {
  return from_jobset("JOBSET_NAME", "annotations", "jobset-name") +
         from_jobset("REPLICATED_JOB_NAME", "annotations", "replicatedjob-name");
}

/// `arguments` are its own, beside those that all three servers take.
ContainerSpec pathways_server(std::string_view name, std::string_view image, int port,
                              const std::string& arguments, const ConfigOptions& options) {
  return {name,
          concat({"us-docker.pkg.dev/cloud-tpu-v2-images/cloud-pathways/", image, ":", options.pathways_tag}),
          {},
          {},
          {port},
          0,
          concat({"args:\n- --server_port=", port, "\n- ",
                  container_argument("--gcs_scratch_location=" + options.bucket), "\n", arguments})};
}

/// The workers start once the head is ready.
std::string readiness_probe(int port) {
  return concat({"readinessProbe:\n  tcpSocket: {port: ", port, "}\n  periodSeconds: 1\n"});
}

std::string manager_argument() {
  return concat({"- --resource_manager_address=$(PATHWAYS_HEAD):", manager_port, "\n"});
}

std::string head_pod(const Slice& slice, const ConfigOptions& options) {
  // Beside a program the servers are sidecars, so that the job ends when the program does.
  const std::string sidecar = options.command.empty() ? "" : "restartPolicy: Always\n";
  const std::pair<std::string, std::string> insecure{"IFRT_PROXY_USE_INSECURE_GRPC_CREDENTIALS", "true"};
  ContainerSpec manager =
      pathways_server("pathways-rm", "server", manager_port,
                      concat({"- --node_type=resource_manager\n- --instance_count=", options.num_slices,
                              "\n- --instance_type=", slice.pathways_name(), "\n"}),
                      options);
  manager.env = job_names() + head_address("HOST_ADDRESS") + env_text({{"TPU_SKIP_MDS_QUERY", "true"}});
  manager.ports.push_back(manager_port + 1);
  manager.more +=
      sidecar + readiness_probe(manager_port) + "resources:\n  limits: {cpu: \"8\", memory: 32G}\n";
  ContainerSpec proxy =
      pathways_server("pathways-proxy", "proxy_server", proxy_port, manager_argument(), options);
  proxy.env = head_address("PATHWAYS_HEAD") + env_text({insecure});
  proxy.more += sidecar + readiness_probe(proxy_port) + "resources:\n  limits: {cpu: \"16\", memory: 100G}\n";
  const std::string servers = container_text(manager) + container_text(proxy);
  if (options.command.empty()) return "restartPolicy: Never\ncontainers:\n" + servers;

  ConfigOptions own = options;
  own.extra_variables.insert(own.extra_variables.begin(),
                             {{"JAX_PLATFORMS", "proxy"},
                              {"JAX_BACKEND_TARGET", concat({"grpc://localhost:", proxy_port})},
                              insecure});
  ContainerSpec program = program_of(own);
  program.name = "user-workload";
  return concat(
      {"restartPolicy: Never\ninitContainers:\n", servers, "containers:\n", container_text(program)});
}

std::string worker_pod(const Slice& slice, const ConfigOptions& options, Config& config) {
  ContainerSpec worker =
      pathways_server("pathways-worker", "server", worker_port, manager_argument(), options);
  worker.env =
      concat({job_names(), head_address("PATHWAYS_HEAD"), head_address("MEGASCALE_COORDINATOR_ADDRESS"),
              from_jobset("MEGASCALE_NUM_SLICES", "labels", "replicatedjob-replicas"),
              from_jobset("MEGASCALE_SLICE_ID", "labels", "job-index"),
              env_text({{"MEGASCALE_GRPC_ENABLE_XOR_TRACER", "false"},
                        {"TPU_MIN_LOG_LEVEL", "0"},
                        {"TF_CPP_MIN_LOG_LEVEL", "0"},
                        {"XCLOUD_ENVIRONMENT", "GCP"}})});
  const ProfileSpec& host = spec_of(Profile::host);
  worker.ports.insert(worker.ports.end(),
                      {worker_port + 1, host.default_port(Port::base), host.default_port(Port::megascale)});
  worker.more += "volumeMounts:\n- {name: shared-tmp, mountPath: /tmp}\n";
  return "restartPolicy: OnFailure\nvolumes:\n- name: shared-tmp\n  hostPath: {path: /tmp, type: "
         "DirectoryOrCreate}\n" +
         tpu_pod_text(slice, options, worker, config);
}

std::string exclusive_job(std::string_view label) {
  return concat({"metadata:\n  annotations:\n    ", jobset_exclusive, ": ", label, "\n"});
}

void write_pathways(const Slice& slice, const ConfigOptions& options, Config& config) {
  require_route(Route::gke, slice, options.num_slices);
  if (slice.pathways_name().empty())
    fail(ErrorCode::unsupported,
         {"Pathways has no ", row_of(slice).name, " workers; use `tputopo config jobset`"});
  constexpr std::size_t longest_name = 22;
  require_label(options.name, "the name of a Pathways job", longest_name);
  require_command_for_variables(options);
  if (!starts_with(options.bucket, "gs://") || options.bucket == "gs://")
    fail(ErrorCode::invalid_option,
         {"Pathways needs a bucket for its scratch files; give one as gs://NAME/FOLDER (--bucket)"});
  if (options.command.empty() && !options.image.empty())
    fail(ErrorCode::invalid_option, {"the image is that of your program; add its command"});
  const std::string& tag = options.pathways_tag;
  if (tag.empty() || !is_word_char(tag[0]) ||
      !std::all_of(tag.begin(), tag.end(), [](char c) { return is_word_char(c) || c == '.' || c == '-'; }))
    fail(ErrorCode::invalid_option, {Quoted{tag}, " is no tag of an image; write one such as jax-0.12.2"});
  warn_unless_image(options, config);
  add_note(
      config,
      {"the head needs a node with no TPU that has 24 CPUs and 132 GB free, or it stays pending. Outside "
       "Autopilot, create one with `gcloud container node-pools create cpu-np --cluster=CLUSTER "
       "--location=LOCATION --node-locations=ZONE --machine-type=n2-standard-64 --num-nodes=1 "
       "--scopes=gke-default,storage-rw`"});
  check_jobset_names(slice, options, "pathways-worker", config);
  constexpr int worker_restarts = 1'000'000;  // A worker holds no state of its own, and joins the head again.
  config.text = concat(
      {"# The workers' replicas count slices, and parallelism the hosts of each. Only the head runs your "
       "program.\n",
       workload_head(jobset_api, "JobSet", options),
       "  coordinator:\n    replicatedJob: pathways-head\n  network:\n    enableDNSHostnames: true\n    "
       "publishNotReadyAddresses: true\n"
       "  startupPolicy:\n    startupPolicyOrder: InOrder\n  failurePolicy:\n    restartStrategy: Recreate\n "
       "   maxRestarts: ",
       options.max_restarts, "\n",
       options.command.empty()
           ? ""
           : "  successPolicy:\n    operator: All\n    targetReplicatedJobs: [pathways-head]\n",
       "  replicatedJobs:\n  - name: pathways-head\n    replicas: 1\n    template:\n",
       indented(exclusive_job("kubernetes.io/hostname") + indexed_job_text(1, 0, head_pod(slice, options)),
                6),
       "  - name: pathways-worker\n    replicas: ", options.num_slices, "\n    template:\n",
       indented((slice.hosts() > 1 ? exclusive_job(pool_label) : "") +
                    indexed_job_text(slice.hosts(), worker_restarts, worker_pod(slice, options, config)),
                6)});
  if (options.command.empty())
    add_note(config,
             {"with no command the head waits for a program elsewhere to connect to its port ", proxy_port});
}

}  // namespace

const Target pathways_target{
    "pathways",
    Route::gke,
    "A JobSet for Pathways, where one program drives every slice",
    "name,bucket,pathways-tag,image,num-slices,spot,flex-start,reservation,queue,max-restarts,placement-"
    "policy,set,--",
    "tputopo config pathways v6e-16 --bucket gs://my-bucket/tmp --image example/train:1 -- python3 train.py",
    write_pathways};

}  // namespace detail
TPUTOPO_END_NAMESPACE
