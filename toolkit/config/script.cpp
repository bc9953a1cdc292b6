#include "config/script.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

/// A flag, with the value that was given or else the variable that has it.
struct PlaceFlag {
  std::string_view flag;
  std::string_view given;
  std::string_view variable;

  [[nodiscard]] std::string word() const { return given.empty() ? std::string{variable} : shell_word(given); }
};

PlaceFlag zone_flag(const ConfigOptions& options) { return {" --zone=", options.zone, "\"$ZONE\""}; }
PlaceFlag region_flag(const ConfigOptions& options) {
  return {" --region=",
          options.zone.empty() || !region_of(options.zone).empty() ? region_of(options.zone) : options.zone,
          "\"${ZONE%-*}\""};
}

std::vector<PlaceFlag> place_flags(Scope scope, const ConfigOptions& options) {
  std::vector<PlaceFlag> flags;
  if (scope == Scope::zone) flags = {zone_flag(options)};
  if (scope == Scope::region) flags = {region_flag(options)};
  if (scope == Scope::cluster)
    flags = {{" --cluster=", options.cluster, "\"$CLUSTER\""}, {" --location=", {}, "\"$LOCATION\""}};
  if (!options.project.empty()) flags.push_back({" --project=", options.project, {}});
  return flags;
}

/// All that decides what is ordered. The command is not among it, so changed code runs on the same slice. It
/// is YAML, in which `retarget` finds the slice.
std::string settings_text(const Slice& slice, const ConfigOptions& options) {
  constexpr std::string_view purchases[] = {"on-demand", "spot", "flex-start", "reserved"};
  std::string text = concat(
      {"tpu_type: ", row_of(slice).prefix, "-", slice.suffixed_topology(), "\nslices: ", options.num_slices,
       "\ncapacity: ", purchases[static_cast<std::size_t>(purchase_of(options))], "\n"});
  if (has_two_layouts(slice) && slice.hosts() > 1) text += "layout: two-hosts\n";
  if (options.queued && options.num_slices == 1) text += "queued: true\n";
  for (const auto& [key, value] : {std::pair{"reservation", &options.reservation},
                                   {"policy", &options.placement_policy},
                                   {"software", &options.runtime_version}}) {
    if (!value->empty()) text += concat({key, ": ", json_string(*value), "\n"});
  }
  return text;
}

constexpr std::string_view general_functions =
    R"sh(# The shell puts a signal off until a command in the foreground ends, so slow ones run in the background.
child=
await() { child=$! code=0; wait "$child" || code=$?; child=; return "$code"; }
pause() { sleep 30 & await; }
fail() { printf 'tputopo: %s\n' "$*" >&2; exit 1; }
quoted() { text=$(printf '%s.\n' "$1" | LC_ALL=C sed "s/'/'\\\\''/g"); printf "'%s'" "${text%.}"; }
signal=
trap 'signal=HUP; exit 129' HUP
trap 'signal=INT; exit 130' INT
trap 'signal=PIPE; exit 141' PIPE
trap 'signal=TERM; exit 143' TERM

)sh";

}  // namespace

Script::Script(const ConfigOptions& options, Config& config) : options_(options), text_(config.text) {
  append(
      {"#!/bin/sh\n# This script creates TPUs, which are billed until they are deleted.\n"
       "# You can run it again, as after a pre-emption or with changed code. Its steps follow its "
       "functions.\n",
       literal_words_directive, "# shellcheck disable=SC2034,SC2043,SC2086,SC2317,SC2329\nset -eu\n",
       options.zone.empty() ? ": \"${ZONE:?set ZONE to the zone of the TPU}\"\n" : "", "\n",
       general_functions});
}

std::string Script::zone() const { return zone_flag(options_).word(); }
std::string Script::region() const { return region_flag(options_).word(); }

std::string Script::place(Scope scope) const {
  std::string words;
  for (const PlaceFlag& flag : place_flags(scope, options_)) words += concat({flag.flag, flag.word()});
  return words;
}

std::string Script::command(const Resource& resource, std::string_view verb) const {
  return concat({"gcloud ", resource.kind, " ", verb, " ", resource.name, place(resource.scope)});
}

void Script::claim(const Slice& slice, const std::vector<Resource>& resources, std::string_view ending,
                   std::string_view delete_flags) {
  append(
      {R"sh(# What this script makes is marked with a digest of the account and these settings. It touches nothing else.
settings() {
  gcloud config get account 2>/dev/null | grep . || echo "$(id -u)@$(uname -n)"
  cat <<'SETTINGS'
)sh",
       settings_text(slice, options_), R"sh(SETTINGS
}
mark=$(settings | cksum | tr ' ' -)

# Each resource is a function that takes one of the actions below, and adds the field of its mark, its kind, its name
# and its place.
)sh"});
  std::vector<std::string_view> functions;
  for (const Resource& one : resources) {
    append({one.function, "() { \"$@\" ", shell_word(one.mark_field), " '", one.kind, "' ", one.name,
            place(one.scope), "; }\n"});
    functions.push_back(one.function);
  }
  append({"resources='", listed(functions, " "), R"sh(' taken='' made=''
describe() { format=$1 kind=$3 name=$4; shift 4; gcloud $kind describe "$name" "$@" --format="$format"; }
# A wait of hours must outlast a short fault of the network.
show() { for attempt in 1 2 3 4 5; do describe "$@" && return; sleep 10; done; return 1; }
exists() {
  found=$(describe "value($1)" "$@" 2>/dev/null) || return 1
  [ "${found#tputopo=}" != "$mark" ] || return 0
  taken="$2 $3"
  fail "$3 exists already (gcloud $2), and another account or other settings made it." \
    'It was left alone. Write the script again with another --name.'
}
delete() { kind=$2 name=$3; shift 3; gcloud $kind delete "$name" "$@")sh",
          delete_flags, R"sh( --quiet; }
renew() { printf 'tputopo: %s cannot start again (%s), so it is deleted and made anew.\n' "$3" "$state" >&2; delete "$@"; }
print_deletion() {
  [ "$2 $3" != "$taken" ] || return 0
  printf '  gcloud %s delete %s)sh",
          delete_flags, R"sh(' "$2" "$3"
  shift 3
  for flag; do
    case $flag in *[!a-z0-9=.:-]*) flag=$(quoted "$flag") ;; esac
    printf ' %s' "$flag"
  done
  echo
}
say_how_to_delete() {
  deletions=$(for resource in $resources; do $resource print_deletion; done)
  [ -z "$deletions" ] || printf '%s\n' 'Billing goes on until you delete what this made:' "$deletions" >&2
}
finish() {
  status=$?
  set +e
  trap '' HUP INT TERM PIPE
  [ -z "$child" ] || kill "$child" 2>/dev/null
  )sh",
          ending, R"sh(
  exit "$status"
}

for resource in $resources; do $resource exists || true; done
trap finish EXIT

)sh"});
}

void Script::create(const Resource& resource, const std::string& command, std::vector<std::string> flags) {
  flags.push_back(
      concat({resource.mark_field == "description" ? "--description" : "--labels", "=tputopo=\"$mark\""}));
  append({"if ! ", resource.function, " exists; then\n  made=yes\n  ", command});
  for (const std::string& line : flags) {
    if (!line.empty()) append({" \\\n    ", line});
  }
  // It may exist after all, as another's or under the job of an earlier run.
  append({" &\n  await || { made=; ", resource.function, " exists || true; exit 1; }\nfi\n\n"});
}

void Script::create_workload_policy(const Resource& policy, const Slice& slice) {
  append({"# The workload policy has the shape of the slice.\n"});
  create(policy, command(policy, "create workload-policy"),
         {concat({"--type=high-throughput --accelerator-topology=", slice.topology()})});
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
