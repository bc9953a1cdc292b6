// The JobSet for GKE.
#include "config/common.hpp"
#include "hosts/pod_names.hpp"

namespace tputopo::detail {
namespace {

/// Kubernetes expands $(NAME) in a command and turns $$ into $, so each dollar that it would read is doubled.
std::string container_argument(std::string_view word) {
  require_no_nul(word);
  std::string escaped;
  for (std::size_t i = 0; i < word.size(); ++i) {
    if (word[i] == '$' && i + 1 < word.size() && (word[i + 1] == '$' || word[i + 1] == '(')) escaped += '$';
    escaped += word[i];
  }
  return yaml_string(escaped);
}

void require_on_gke(const Slice& slice, const JobSetOptions& options) {
  require_label(options.name);
  if (!options.placement_policy.empty()) require_label(options.placement_policy, "the placement policy");
  if (slice.gke_accelerator().empty())
    fail(ErrorCode::unsupported, {"GKE has no ", row_of(slice).name, " nodes; use `tputopo config gcloud`"});
  if (slice.twisted())
    fail(ErrorCode::unsupported, {"only the Cloud TPU API offers twisted tori; use `tputopo config gcloud`"});
  require_orderable(slice, options.num_slices);
  const std::size_t longest =
      jobset_pod_name_size(options.name, "slice", options.num_slices - 1, slice.hosts() - 1);
  if (longest > longest_host_label)
    fail(ErrorCode::invalid_option,
         {"the name makes pod names of ", longest, " characters, and Kubernetes allows 63; shorten it"});
}

std::string container_of(const Slice& slice, const JobSetOptions& options) {
  const std::vector<std::string> smoke_test{"sh", "-c", smoke_test_command()};
  std::string text = concat({"- name: main\n  image: ", yaml_string(options.image), "\n  command:\n"});
  for (const std::string& word : options.command.empty() ? smoke_test : options.command)
    text += concat({"  - ", container_argument(word), "\n"});
  if (!options.extra_variables.empty()) text += "  env:\n";
  for (const auto& [name, value] : distinct_variables(options.extra_variables)) {
    require(find_unrepresentable({name, value}, Format::k8s));
    text += concat({"  - name: ", json_string(name), "\n    value: ", json_string(value), "\n"});
  }
  text += "  ports:\n";
  for (const auto& [port, use] : {std::pair{Port::base, "between the hosts of a slice"},
                                  {Port::megascale, "between slices"},
                                  {Port::metrics, "metrics"}})
    text += concat({"  - containerPort: ", spec_of(Profile::host).default_port(port), "  # ", use, "\n"});
  const std::string chips = concat({"      google.com/tpu: \"", slice.chips_per_host(), "\"\n"});
  return concat({text, "  resources:\n    requests:\n", chips, "    limits:\n", chips});
}

std::string indented(std::string_view text, std::size_t columns) {
  std::string shifted;
  for (Fields lines{trim(text), '\n'}; !lines.done();)
    shifted.append(columns, ' ').append(lines.next()).push_back('\n');
  return shifted;
}

std::string pod_of(const Slice& slice, const JobSetOptions& options) {
  std::string text = "restartPolicy: Never\n";
  if (options.num_slices > 1) text += "hostNetwork: true\ndnsPolicy: ClusterFirstWithHostNet\n";
  text += concat({"nodeSelector:\n  cloud.google.com/gke-tpu-accelerator: ", slice.gke_accelerator(),
                  "\n  cloud.google.com/gke-tpu-topology: ", slice.topology(), "\n"});
  if (!options.placement_policy.empty())
    text +=
        concat({"  cloud.google.com/placement-policy-name: ", json_string(options.placement_policy), "\n"});
  return text + "containers:\n" + container_of(slice, options);
}

Config write_jobset(const Slice& slice, const JobSetOptions& options) {
  require_on_gke(slice, options);
  Config config{concat({"# ", Counted{options.num_slices, "slice"}, " of ", slice.name(),
                        ". GKE injects each pod's TPU variables.\n",
                        "apiVersion: jobset.x-k8s.io/v1alpha2\nkind: JobSet\nmetadata:\n  name: ",
                        json_string(options.name), "\n"}),
                notices_about(slice)};
  if (slice.hosts() > 1)
    config.text +=
        "  annotations:\n    alpha.jobset.sigs.k8s.io/exclusive-topology: cloud.google.com/gke-nodepool\n";
  config.text += concat({"spec:\n  replicatedJobs:\n  - name: slice\n    replicas: ", options.num_slices,
                         "  # slices\n    template:\n      spec:\n"});
  config.text += indented(
      concat({"parallelism: ", slice.hosts(), "  # hosts of each slice\ncompletions: ", slice.hosts(),
              "\ncompletionMode: Indexed\nbackoffLimit: 0\ntemplate:\n  spec:\n",
              indented(pod_of(slice, options), 4)}),
      8);
  if (options.num_slices > 1 && slice.hosts() == 1) add_note(config, {lone_host_multislice_caveat});
  if (slice.needs_workload_policy() && options.placement_policy.empty()) {
    add_note(config, {"a multi-host ", row_of(slice).name,
                      " node pool has a workload policy, which Autopilot and xpk make pods select; if these "
                      "stay pending, give its name as the placement policy (--placement-policy)"});
  }
  return config;
}

}  // namespace
}  // namespace tputopo::detail

tputopo::Result<tputopo::Config> tputopo::jobset_manifest(const Slice& slice, const JobSetOptions& options) {
  return detail::guarded([&] { return detail::write_jobset(slice, options); });
}
