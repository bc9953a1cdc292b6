#include "commands/commands.hpp"
#include "config/common.hpp"
#include "options/job_options.hpp"
#include "options/slice_options.hpp"

namespace tputopo::cli {
namespace {

std::string gcloud_slice_flags(const Slice& slice) {
  if (slice.chips_per_host() != detail::named_slice(detail::row_of(slice), slice.chips()).chips_per_host()) {
    fail({"the Cloud TPU API creates ", slice.name(), " as one host; for two, use `tputopo config jobset`"});
  }
  // A shape that the documentation does not name is safer spelt out than left to the API's default.
  const bool by_name =
      slice.has_default_topology() && !slice.twisted() && (slice.caveat().empty() || slice.chips() == 1);
  if (by_name) return concat({"--accelerator-type=", slice.name()});
  if (slice.twisted())
    tell("note", {"the _twisted suffix is libtpu's name for the shape; that gcloud takes it is unverified"});
  return concat({"--type=", detail::row_of(slice).api_type, " --topology=", slice.topology(),
                 slice.twisted() ? "_twisted" : ""});
}

int run_gcloud(const Arguments& arguments, Output& out) {
  const Slice slice = slice_from(arguments);
  const detail::GenerationRow& row = detail::row_of(slice);
  const std::string slice_flags = gcloud_slice_flags(slice);
  std::string where{name_from(arguments)};
  const auto zone = arguments.text("zone");
  where += " --zone=" + (zone ? shell_word(*zone) : "\"${ZONE:?set ZONE to the zone of the TPU}\"");
  if (const auto project = arguments.text("project")) where += " --project=" + shell_word(*project);
  const std::string on_all =
      concat({"gcloud compute tpus tpu-vm ssh ", where, " --worker=all \\\n  --command="});

  // The remote shell parses the command again, hence two layers of quotes.
  std::string exports;
  for (const Variable& variable : variables_from(arguments)) {
    exports += concat({"export ", variable.name, "=", shell_word(variable.value), "; "});
  }
  const bool has_program = !arguments.program().empty();
  if (!has_program && !exports.empty()) fail({"--set needs a command to apply to; add one after --"});

  out.write({"#!/bin/sh\n", literal_words_directive, "set -eu\n\n# Create the ", slice.name(),
             ". Billing starts here.\n", "gcloud compute tpus tpu-vm create ", where, " \\\n  ", slice_flags,
             " --version=", shell_word(arguments.text("runtime-version").value_or(row.vm_runtime)), "\n\n"});
  out.write({"# Smoke test. Expect ", detail::Counted{slice.hosts(), "line"}, ": a process index, the total ",
             slice.devices(), ", and ", detail::Counted{slice.devices_per_host(), "local device"}, ".\n",
             on_all, shell_word(smoke_test_command), "\n\n"});
  out.append("# The job. It must start on every worker, or those that did start wait for the rest.\n");
  if (has_program) out.write({on_all, shell_word(exports + shell_words(arguments.program())), "\n"});
  if (!has_program)
    out.write({"# gcloud compute tpus tpu-vm ssh ", name_from(arguments),
               " --worker=all --command='python3 train.py'\n"});
  if (row.has(detail::gke_only)) {
    tell("note", {"Google's documentation offers ", row.name,
                  " through GKE, not the Cloud TPU API; this command and "
                  "its runtime version follow public scripts. See `tputopo config jobset`"});
  }
  return 0;
}

}  // namespace

Command gcloud_command() {
  return {"config gcloud",
          "SLICE [-- COMMAND...]",
          "A script that creates the slice, tests it and runs a command on it",
          join({slice_options(),
                {
                    name_option(),
                    {"zone", "ZONE", "Where; by default the script reads $ZONE"},
                    {"project", "PROJECT", "The project, if it is not gcloud's current one"},
                    {"runtime-version", "NAME",
                     "The TPU software version, if it is not the generation's usual one"},
                    set_option(),
                }}),
          "tputopo config gcloud v5e-16 --name demo --zone us-west4-a -- python3 train.py",
          run_gcloud};
}

}  // namespace tputopo::cli
