#include "config/pod.hpp"

#include "hosts/pod_names.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

std::string container_argument(std::string_view word) {
  // Kubernetes expands $(NAME) and turns $$ into $, so each dollar that it would read is doubled.
  require_no_nul(word);
  std::string escaped;
  for (std::size_t i = 0; i < word.size(); ++i) {
    if (word[i] == '$' && i + 1 < word.size() && (word[i + 1] == '$' || word[i + 1] == '(')) escaped += '$';
    escaped += word[i];
  }
  return yaml_string(escaped);
}

std::string env_text(const ExtraVariables& variables) {
  std::string text;
  for (const auto& [name, value] : distinct_variables(variables)) {
    require(find_unrepresentable({name, value}, Format::k8s));
    text += concat({"- name: ", json_string(name), "\n  value: ", json_string(value), "\n"});
  }
  return text;
}

std::string container_text(const ContainerSpec& container) {
  std::string keys =
      concat({"image: ", yaml_string(container.image), "\n", container.command.empty() ? "" : "command:\n"});
  for (const std::string& word : container.command) keys += concat({"- ", container_argument(word), "\n"});
  keys += concat({container.more, container.env.empty() ? "" : "env:\n", container.env,
                  container.ports.empty() ? "" : "ports:\n"});
  for (const int port : container.ports) keys += concat({"- containerPort: ", port, "\n"});
  if (container.chips > 0) {
    const std::string chips = concat({"    google.com/tpu: \"", container.chips, "\"\n"});
    keys += concat({"resources:\n  requests:\n", chips, "  limits:\n", chips});
  }
  return concat({"- name: ", container.name, "\n", indented(keys, 2)});
}

constexpr std::string_view usual_image = "python:3.12";

ContainerSpec program_of(const ConfigOptions& options, const std::string& shell_line) {
  return {"main", options.image.empty() ? std::string{usual_image} : options.image,
          options.command.empty() ? std::vector<std::string>{"sh", "-c", shell_line} : options.command,
          env_text(options.extra_variables)};
}

void warn_unless_image(const ConfigOptions& options, Config& config) {
  if (!options.image.empty() || (options.command.empty() && options.leader_command.empty())) return;
  add_warning(config, {"the command runs in ", usual_image,
                       ", which has neither your code nor JAX; give your own as --image IMAGE"});
}

std::string tpu_pod_text(const Slice& slice, const ConfigOptions& options, ContainerSpec container,
                         Config& config) {
  std::string text = "nodeSelector:\n";
  const auto select = [&](std::string_view label, std::string_view value) {
    text += concat({"  cloud.google.com/", label, ": ", value, "\n"});
  };
  select("gke-tpu-accelerator", slice.gke_accelerator());
  select("gke-tpu-topology", slice.topology());
  const Purchase purchase = purchase_of(options);
  if (purchase == Purchase::spot) select("gke-spot", "\"true\"");
  if (purchase == Purchase::flex_start) select("gke-flex-start", "\"true\"");
  if (purchase == Purchase::reservation) select("reservation-name", json_string(options.reservation));
  if (!options.placement_policy.empty()) {
    select("placement-policy-name", json_string(options.placement_policy));
  } else if (slice.needs_workload_policy()) {
    add_note(config, {"a multi-host ", row_of(slice).name,
                      " node pool has a workload policy, which Autopilot and xpk make pods select; if these "
                      "stay pending, give its name as the placement policy (--placement-policy)"});
  }
  container.chips = slice.chips_per_host();
  if (container.has_shared_memory) {
    text += "volumes:\n- name: shared-memory\n  emptyDir: {medium: Memory}\n";
    container.more += "volumeMounts:\n- {name: shared-memory, mountPath: /dev/shm}\n";
  }
  return text + "containers:\n" + container_text(container);
}

std::string workload_head(std::string_view api_version, std::string_view kind, const ConfigOptions& options,
                          std::string_view exclusive) {
  std::string text = concat({"apiVersion: ", api_version, "\nkind: ", kind,
                             "\nmetadata:\n  name: ", json_string(options.name), "\n"});
  if (!options.queue.empty())
    text += concat({"  labels:\n    kueue.x-k8s.io/queue-name: ", json_string(options.queue), "\n"});
  if (!exclusive.empty()) text += concat({"  annotations:\n    ", exclusive, ": ", pool_label, "\n"});
  return text + "spec:\n";
}

std::string indexed_job_text(int pods, int backoff_limit, const std::string& pod) {
  return concat({"spec:\n  parallelism: ", pods, "\n  completions: ", pods,
                 "\n  completionMode: Indexed\n  backoffLimit: ", backoff_limit, "\n  template:\n    spec:\n",
                 indented(pod, 6)});
}

void check_jobset_names(const Slice& slice, const ConfigOptions& options, std::string_view job,
                        Config& config) {
  const std::size_t longest =
      jobset_pod_name_size(options.name, job, options.num_slices - 1, slice.hosts() - 1);
  if (longest > longest_host_label)
    fail(ErrorCode::invalid_option,
         {"the name makes pod names of ", longest, " characters, and Kubernetes allows 63; shorten it"});
  if (const std::optional<Finding> fault =
          address_size_fault(slice, options.name, job, options.num_slices, 1))
    config.notices.push_back({fault->severity, concat({fault->message(), "; ", fault->fix})});
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
