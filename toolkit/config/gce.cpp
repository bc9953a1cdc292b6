// The script for Compute Engine.
#include "config/launch.hpp"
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
      return "--provisioning-model=RESERVATION_BOUND --instance-termination-action=DELETE \\\n    "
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
          // By default a host may only read buckets, and its disk has 10 GB.
          "--scopes=default,storage-rw --boot-disk-size=100GB", provisioning_flags(options)};
}

/// Stops the script before it makes anything that an older gcloud could not finish.
void require_gcloud(int oldest, Script& script, Config& config) {
  add_note(config, {"the script needs gcloud ", oldest, " or later"});
  script.append({R"sh(release=$(gcloud version 2>/dev/null | sed -n 's/^Google Cloud SDK \([0-9]*\).*/\1/p')
[ "${release:-)sh",
                 oldest, "}\" -ge ", oldest, " ] || fail \"this needs gcloud ", oldest,
                 " or later, and yours is $release. Update it.\"\n\n"});
}

/// Nothing here says which worker the runtime takes a host for, so its label has its place in the list.
HostAccess access_of(const Script& script) {
  return {"gcloud compute ssh \"$1\"" + script.place(Scope::zone),
          "gcloud compute scp \"$archive\" \"$1\":" + script.place(Scope::zone), "w$2", /*own_attempts=*/1};
}

void write_lone_instance(const Slice& slice, const ConfigOptions& options, Script& script, Config& config) {
  const Resource instance{"instance", "compute instances", options.name, Scope::zone, "labels.tputopo"};
  std::vector<std::string> flags = host_flags(slice, options);
  if (options.flex_start) {
    require_gcloud(539, script, config);
    // gcloud would stop waiting after 30 minutes, and leave the request behind.
    flags.emplace_back("--request-valid-for-duration=2h --async");
  }
  prepare_launch(slice, options, access_of(script), {instance}, script);
  script.append({R"sh(# A TPU instance that has stopped cannot start again, so it makes way for a new one.
while instance exists; do
  state=$(instance show 'value(status)')
  case $state in
    STOPPED | TERMINATED | SUSPENDED) instance renew & await; break ;;
    STOPPING | SUSPENDING) pause ;;
    *) break ;;
  esac
done

# Billing starts here.
)sh"});
  script.create(instance, script.command(instance, "create"), flags);
  script.append({R"sh(# A request that is refused or expires takes its instance with it.
misses=0
while :; do
  if instance exists; then
    misses=0 state=$(instance show 'value(status)')
    case $state in
      RUNNING) break ;;
      STOP* | TERMINATED | SUSPEND*) fail "the instance is $state. Run the script again." ;;
    esac
  elif [ $((misses += 1)) = 3 ]; then
    fail 'the instance is not to be found. If its request has expired or was refused,' \
      '`gcloud compute operations list` has the reason.'
  fi
  pause
done
targets=)sh",
                 options.name, "\n"});
}

void write_instance_group(const Slice& slice, const ConfigOptions& options, Script& script, Config& config) {
  constexpr std::size_t longest_base_name = 58;  // Each instance gets five more characters.
  require_label(options.name, "the name of a group", longest_base_name);
  const Resource host_template{"template", "compute instance-templates", options.name, Scope::global,
                               "properties.labels.tputopo"};
  const Resource policy = workload_policy_named(options.name);
  const Resource group{"group", "compute instance-groups managed", options.name, Scope::zone, "description"};
  require_gcloud(562, script, config);
  prepare_launch(slice, options, access_of(script), {group, policy, host_template}, script);
  script.append({"# The template describes one host.\n"});
  script.create(host_template, script.command(host_template, "create"), host_flags(slice, options));
  script.create_workload_policy(policy, slice);
  script.append({"list_hosts() { ", script.command(group, "list-instances"), R"sh( --format="value($1)"; }
slice_state() { group show 'value[separator=":"](status.isStable,status.appliedAcceleratorTopologies[].state)'; }
# The hosts of a slice cannot start again, so a group that has failed or lost them makes way for a new one.
if group exists; then
  state=$(slice_state)
  hosts=$(list_hosts instanceStatus)
  case $state:$hosts in
    *:FAILED:* | True:*: | *STOPPED* | *TERMINATED*) state='a host has stopped, or the slice has failed'; group renew & await ;;
  esac
fi

# The group is the slice. Billing starts here.
)sh"});
  script.create(
      group, script.command(group, "create"),
      {concat({"--size=", slice.hosts(), " --template=", options.name}),
       "--target-size-policy-mode=bulk --default-action-on-vm-failure=do-nothing",
       concat({"--workload-policy=projects/",
               options.project.empty() ? "\"$(gcloud config get project)\"" : shell_word(options.project),
               "/regions/", script.region(), "/resourcePolicies/", options.name})});
  script.append({R"sh(# Wait until the chips are wired as one slice, which can take hours.
told=
while :; do
  state=$(slice_state)
  case $state in
    *:ACTIVE | True:) break ;;
    *:FAILED | *:ACTIVE_DEGRADED) fail "the slice is ${state#*:}." ;;
  esac
  reason=$(group show 'value(status.bulkInstanceOperation.lastProgressCheck.error.errors[].message)')
  [ "${reason:=$told}" = "$told" ] || printf 'tputopo: the group goes on trying: %s\n' "$reason" >&2
  told=$reason
  pause
done
targets=$(list_hosts 'instance.basename()' | sort | xargs)
[ -n "$targets" ] || fail 'the group has no hosts. Run the script again.'
)sh"});
}

void write_gce(const Slice& slice, const ConfigOptions& options, Config& config) {
  require_route(Route::compute_engine, slice, options.num_slices);
  Script script{options, config};
  (slice.hosts() == 1 ? write_lone_instance : write_instance_group)(slice, options, script, config);
  write_launch(slice, options, script, config);
}

}  // namespace

const Target gce_target{
    "gce",
    Route::compute_engine,
    "A script for Compute Engine that creates the slice, tests it and runs a command on it",
    "name,zone,project,runtime-version,spot,flex-start,reservation,num-slices,workdir,setup,delete-after,set,"
    "--",
    "tputopo config gce tpu7x-32 --name demo --zone us-central1-c --workdir . -- python3 train.py\n"
    "tputopo config gce v6e-8 --flex-start",
    write_gce};

}  // namespace detail
TPUTOPO_END_NAMESPACE
