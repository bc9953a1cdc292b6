#include "commands/commands.hpp"
#include "config/common.hpp"
#include "options/job_options.hpp"
#include "options/slice_options.hpp"

namespace tputopo::cli {
namespace {

std::string yaml_string(std::string_view text) {
  if (!detail::is_utf8(text)) fail({"YAML cannot carry bytes that are not UTF-8; change the value"});
  return json_string(text);
}

void write_pod_keys(const Arguments& arguments, const Slice& slice, Output& out) {
  if (!detail::row_of(slice).has(detail::xrt_on_vm)) {
    fail({"--tpu-use-cluster launches through xla_dist, which knows only ",
          detail::generations_with(detail::xrt_on_vm),
          "; leave it out and run `accelerate launch` on every worker"});
  }
  if (!arguments.has("name") || !arguments.has("zone"))
    fail({"--tpu-use-cluster needs the TPU's --name and --zone"});
  std::string vms;
  for (const std::string_view vm : arguments.all("vm")) vms += (vms.empty() ? "" : ", ") + yaml_string(vm);
  std::string variables;
  for (const Variable& variable : variables_from(arguments)) {
    variables += (variables.empty() ? "" : ", ") + yaml_string(concat({variable.name, "=", variable.value}));
  }
  out.write({"tpu_use_cluster: true\ntpu_use_sudo: false\ntpu_name: ", yaml_string(name_from(arguments)),
             "\ntpu_zone: ", yaml_string(*arguments.text("zone")), "\ntpu_vm: [", vms, "]\ntpu_env: [",
             variables, "]\n"});
  tell("note", {"accelerate's pod launcher imports xla_dist, so it needs torch_xla 2.0 or older"});
  if (!variables.empty())
    tell("note", {"current accelerate stores tpu_env but does not pass it to the workers"});
}

int run_accelerate(const Arguments& arguments, Output& out) {
  const Slice slice = slice_from(arguments);
  out.write(
      {"# accelerate on a ", slice.name(),
       ". num_processes counts the devices of one host, and num_machines\n",
       "# stays 1: each host runs its own launcher, and the TPU runtime joins them.\n",
       "compute_environment: LOCAL_MACHINE\ndistributed_type: XLA\nnum_processes: ", slice.devices_per_host(),
       "\nnum_machines: 1\nmachine_rank: 0\nmain_training_function: main\nmixed_precision: \"no\"\n",
       "downcast_bf16: \"no\"\nuse_cpu: false\n"});
  if (arguments.has("tpu-use-cluster")) {
    write_pod_keys(arguments, slice, out);
    return 0;
  }
  for (const std::string_view option : {"name", "zone", "vm", "set"}) {
    if (arguments.has(option)) fail({"--", option, " is for the pod launcher; add --tpu-use-cluster"});
  }
  out.append("tpu_use_cluster: false\n");
  if (slice.hosts() > 1)
    tell("note", {"run `accelerate launch` with this file on each of the ", slice.hosts(), " hosts"});
  return 0;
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
                    set_option(),
                }}),
          "tputopo config accelerate v4-32\n"
          "tputopo config accelerate v3-32 --tpu-use-cluster --name my-pod --zone europe-west4-a",
          run_accelerate};
}

}  // namespace tputopo::cli
