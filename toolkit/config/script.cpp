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

}  // namespace

Script::Script(const ConfigOptions& options, Config& config) : options_(options), text_(config.text) {
  append({"#!/bin/sh\n# It can be run again, as after a pre-emption: what exists is used as it is.\n",
          literal_words_directive, "set -eu\n",
          options.zone.empty() ? ": \"${ZONE:?set ZONE to the zone of the TPU}\"\n" : ""});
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

void Script::say_how_to_delete(const std::vector<Resource>& resources, std::string_view flags) {
  append({"\nsay_how_to_delete() {\n  echo 'Billing goes on until you delete what this made:'\n"});
  for (const Resource& resource : resources) {
    append({"  printf '%s' '  gcloud ", resource.kind, " delete ", resource.name, flags, "'"});
    // The reader's shell parses the line again, hence two layers of quotes.
    for (const PlaceFlag& flag : place_flags(resource.scope, options_))
      append({" ", shell_word(concat({flag.flag, flag.given.empty() ? "" : flag.word()})),
              flag.given.empty() ? flag.variable : ""});
    append({"; echo\n"});
  }
  append({"} >&2\ntrap say_how_to_delete EXIT\n\n"});
}

void Script::create(const Resource& resource, const std::vector<std::string>& flags, std::string_view verb) {
  append({command(resource, "describe"), " >/dev/null 2>&1 ||\n", command(resource, verb)});
  for (const std::string& line : flags) {
    if (!line.empty()) append({" \\\n  ", line});
  }
  append({"\n\n"});
}

void Script::create_workload_policy(const Resource& policy, const Slice& slice) {
  append({"# The workload policy has the shape of the slice.\n"});
  create(policy, {concat({"--type=high-throughput --accelerator-topology=", slice.topology()})},
         "create workload-policy");
}

std::string Script::job() const {
  std::string exports;
  for (const auto& [name, value] : distinct_variables(options_.extra_variables))
    exports += concat({"export ", name, "=", shell_word(value), "; "});
  return concat({exports, "(", shell_words(options_.command), ")"});
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
