// The targets of `config`: their options, handed to the toolkit's writers.
#include "commands/commands.hpp"
#include "io/failure.hpp"
#include "options/job_options.hpp"
#include "options/slice_options.hpp"

namespace tputopo::cli {
namespace {

Option name_option() { return {"name", "NAME", "What to call it, tpu-job by default"}; }

/// Leaves `setting` at its default unless the option was given.
void take(const Arguments& arguments, std::string_view option, std::string& setting) {
  if (const auto value = arguments.text(option)) setting = *value;
}

std::vector<std::string> copies_of(const Words& words) { return {words.begin(), words.end()}; }

int print(const Config& config, Output& out) {
  out.append(config.text);
  tell_notices(config.notices);
  return 0;
}

int run_accelerate(const Arguments& arguments, Output& out) {
  AccelerateOptions options{arguments.has("tpu-use-cluster")};
  take(arguments, "name", options.name);
  take(arguments, "zone", options.zone);
  options.vms = copies_of(arguments.all("vm"));
  const Slice slice = slice_from(arguments);
  options.extra_variables = job_from(arguments, slice).extra_variables;
  return print(value_or_fail(accelerate_config(slice, options)), out);
}

int run_lightning(const Arguments& arguments, Output& out) {
  return print(lightning_config(slice_from(arguments), arguments.choice("format") == "json"), out);
}

int run_gcloud(const Arguments& arguments, Output& out) {
  arguments.allow_one_of({"spot", "reserved"});
  GcloudOptions options;
  take(arguments, "name", options.name);
  take(arguments, "zone", options.zone);
  take(arguments, "project", options.project);
  take(arguments, "runtime-version", options.runtime_version);
  options.spot = arguments.has("spot");
  options.reserved = arguments.has("reserved");
  options.queued = arguments.has("queued");
  options.num_slices = arguments.number("num-slices").value_or(1);
  options.command = copies_of(arguments.program());
  const Slice slice = slice_from(arguments);
  options.extra_variables = job_from(arguments, slice).extra_variables;
  return print(value_or_fail(gcloud_script(slice, options)), out);
}

int run_jobset(const Arguments& arguments, Output& out) {
  JobSetOptions options;
  take(arguments, "name", options.name);
  take(arguments, "image", options.image);
  take(arguments, "placement-policy", options.placement_policy);
  options.num_slices = arguments.number("num-slices").value_or(1);
  options.command = copies_of(arguments.program());
  const Slice slice = slice_from(arguments);
  options.extra_variables = job_from(arguments, slice).extra_variables;
  return print(value_or_fail(jobset_manifest(slice, options)), out);
}

int run_slurm(const Arguments& arguments, Output& out) {
  SlurmOptions options;
  take(arguments, "name", options.name);
  options.command = copies_of(arguments.program());
  return print(value_or_fail(slurm_script(job_from(arguments, slice_from(arguments)), options)), out);
}

}  // namespace

Command accelerate_command() {
  return {"config accelerate",
          "SLICE",
          "A config file for `accelerate launch`",
          join({slice_options(),
                {
                    {"tpu-use-cluster", "",
                     "Add the keys of the pod launcher, which needs torch_xla 2.0 or older"},
                    {"name", "NAME", "With it: tpu_name"},
                    {"zone", "ZONE", "With it: tpu_zone"},
                    {"vm", "NAME", "With it: a client VM for tpu_vm; may be repeated", {}, true},
                    job_option("set"),
                }}),
          "tputopo config accelerate v4-32\n"
          "tputopo config accelerate v3-32 --tpu-use-cluster --name my-pod --zone europe-west4-a",
          run_accelerate};
}

Command lightning_command() {
  return {"config lightning",
          "SLICE",
          "The devices and num_nodes to tell Lightning",
          join({slice_options(), {{"format", "NAME", "How to write them", {"text", "json"}}}}),
          "tputopo config lightning v3-64\n"
          "tputopo config lightning v5e-16 --format json",
          run_lightning};
}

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
                    {"spot", "", "Spot capacity, which can be taken away"},
                    {"reserved", "", "Capacity from a reservation"},
                    {"queued", "", "Ask for a queued resource, and wait until it is there"},
                    {"num-slices", "N", "Multislice, as a queued resource"},
                    job_option("set"),
                }}),
          "tputopo config gcloud v5e-16 --name demo --zone us-west4-a -- python3 train.py\n"
          "tputopo config gcloud v6e-16 --spot --num-slices 2",
          run_gcloud};
}

Command jobset_command() {
  return {"config jobset",
          "SLICE [-- COMMAND...]",
          "A JobSet for GKE; with no command, a smoke test",
          join({slice_options(),
                {
                    name_option(),
                    {"image", "IMAGE", "The container image, python:3.12 by default"},
                    {"num-slices", "N", "Multislice"},
                    {"placement-policy", "NAME", "The workload policy of a tpu7x node pool"},
                    job_option("set"),
                }}),
          "tputopo config jobset v6e-16 --image example/train:1 -- python3 train.py\n"
          "tputopo config jobset v5p-128 --num-slices 2 --name smoke",
          run_jobset};
}

Command slurm_command() {
  return {"config slurm",
          "SLICE [-- COMMAND...]",
          "An sbatch script around `tputopo exec`",
          join({{name_option()}, job_options(Placed::no)}),
          "tputopo config slurm v5p-32 -- python3 train.py\n"
          "tputopo config slurm v6e-16 --num-slices 2 --profile torch-tpu",
          run_slurm};
}

}  // namespace tputopo::cli
