// The script for Compute Engine.
#include "config/script.hpp"
#include "tputopo/dialects/routes.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

std::string provisioning_flags(const ConfigOptions& options) {
  switch (purchase_of(options)) {
    case Purchase::spot:
      return "--provisioning-model=SPOT --instance-termination-action=STOP";
    case Purchase::flex_start:
      return "--provisioning-model=FLEX_START --instance-termination-action=DELETE --max-run-duration=7d";
    case Purchase::reservation:
      return "--provisioning-model=RESERVATION_BOUND --instance-termination-action=DELETE \\\n  "
             "--reservation-affinity=specific --reservation=" +
             options.reservation;
    case Purchase::on_demand:
      break;
  }
  return {};
}

std::vector<std::string> host_flags(const Slice& slice, const ConfigOptions& options) {
  const std::string_view family =
      options.runtime_version.empty() ? routes_of(slice.generation()).image_family : options.runtime_version;
  return {concat({"--machine-type=", slice.machine_type(), " --maintenance-policy=TERMINATE"}),
          concat({"--image-project=", image_project, " --image-family=", shell_word(family)}),
          provisioning_flags(options)};
}

/// Like write_instance_group(), it leaves the hosts' names in $hosts.
void write_lone_instance(const Slice& slice, const ConfigOptions& options, Script& script) {
  const Resource instance{"compute instances", options.name, Scope::zone};
  script.say_how_to_delete({instance});
  std::vector<std::string> flags = host_flags(slice, options);
  if (options.flex_start) flags.emplace_back("--request-valid-for-duration=2h");
  script.append({"# Billing starts here.\n"});
  script.create(instance, flags);
  script.append(
      {"hosts=", options.name, "\nwhile :; do\n  state=$(", script.command(instance, "describe"),
       " --format='value(status)')\n  case $state in\n    RUNNING) break ;;\n    STOPPED | TERMINATED) ",
       script.command(instance, "start"), " ;;\n    SUSPENDED) ", script.command(instance, "resume"),
       " ;;\n    *) sleep 30 ;;\n  esac\ndone\n\n"});
}

void write_instance_group(const Slice& slice, const ConfigOptions& options, Script& script) {
  constexpr std::size_t longest_base_name = 58;  // Each instance gets five more characters.
  require_label(options.name, "the name of a group", longest_base_name);
  const Resource host_template{"compute instance-templates", options.name, Scope::global};
  const Resource policy = workload_policy_named(options.name);
  const Resource group{"compute instance-groups managed", options.name, Scope::zone};
  script.say_how_to_delete({group, policy, host_template});
  script.append({"# The template describes one host.\n"});
  script.create(host_template, host_flags(slice, options));
  script.create_workload_policy(policy, slice);
  const std::string list = script.command(group, "list-instances") + " --format='value(instance.basename())'";
  script.append(
      {"# A group whose hosts were deleted makes way for a new one, and hosts that were stopped start "
       "again.\nif hosts=$(",
       list, " 2>/dev/null); then\n  [ -n \"$hosts\" ] || [ \"$(", script.command(group, "describe"),
       " --format='value(status.isStable)')\" != True ] ||\n    ", script.command(group, "delete"),
       " --quiet\n  stopped=$(", list,
       " --filter='instanceStatus=(STOPPED,TERMINATED)' 2>/dev/null || true)\n"
       "  [ -z \"$stopped\" ] || echo \"$stopped\" | xargs gcloud compute instances start",
       script.place(Scope::zone), "\nfi\n\n# The group is the slice. Billing starts here.\n"});
  script.create(
      group,
      {concat({"--size=", slice.hosts(), " --template=", options.name}),
       "--target-size-policy-mode=bulk --default-action-on-vm-failure=do-nothing",
       concat({"--workload-policy=projects/",
               options.project.empty() ? "\"$(gcloud config get project)\"" : shell_word(options.project),
               "/regions/", script.region(), "/resourcePolicies/", options.name})});
  script.append(
      {"# Wait until the chips are wired as one slice, which can take hours.\nwhile :; do\n  state=$(",
       script.command(group, "describe"),
       " \\\n    "
       "--format='value[separator=\":\"](status.isStable,status.appliedAcceleratorTopologies[].state)')\n",
       R"sh(  case $state in
    *:ACTIVE | True:) break ;;
    *:FAILED | *:ACTIVE_DEGRADED) echo "The slice is ${state#*:}." >&2; exit 1 ;;
  esac
  sleep 30
done
hosts=$()sh",
       list, ")\n: \"${hosts:?the group has no hosts}\"\n\n"});
}

void write_gce(const Slice& slice, const ConfigOptions& options, Config& config) {
  require_route(Route::compute_engine, slice, options.num_slices);
  require_command_for_variables(options);
  Script script{options, config};
  (slice.hosts() == 1 ? write_lone_instance : write_instance_group)(slice, options, script);
  script.append(
      {"on_host() { gcloud compute ssh \"$1\"", script.place(Scope::zone), R"sh( --command="$2"; }

# A host that starts alone waits for the others, so all start at once.
on_all() {
  pids=
  for host in $hosts; do
    on_host "$host" "$1" || { code=$?; echo "$host failed with status $code." >&2; exit "$code"; } &
    pids="$pids $!"
  done
  failed=0
  for pid in $pids; do wait "$pid" || failed=$?; done
  return "$failed"
}

# A new host takes a while to accept ssh. One host goes first, because gcloud may have to make a key.
tries=0
until on_host "$(echo "$hosts" | head -n 1)" true && on_all true; do
  [ $((tries += 1)) -lt 30 ] || { echo 'Not every host accepts ssh.' >&2; exit 1; }
  sleep 10
done

# Smoke test. Each host prints the end of its name, its process index, the total of devices, and its own.
on_all )sh",
       shell_word(smoke_test_command()), "\n\n# The job.\n",
       options.command.empty() ? "# on_all 'python3 train.py'" : "on_all " + shell_word(script.job()), "\n"});
}

}  // namespace

const Target gce_target{
    "gce", "A script for Compute Engine that creates the slice, tests it and runs a command on it",
    "name,zone,project,runtime-version,spot,flex-start,reservation,num-slices,set,--",
    "tputopo config gce tpu7x-32 --name demo --zone us-central1-c -- python3 train.py\n"
    "tputopo config gce v6e-8 --flex-start",
    write_gce};

}  // namespace detail
TPUTOPO_END_NAMESPACE
