#include "commands/commands.hpp"
#include "config/common.hpp"
#include "launch/host_lists.hpp"
#include "options/job_options.hpp"
#include "options/slice_options.hpp"

namespace tputopo::cli {
namespace {

int run_slurm(const Arguments& arguments, Output& out) {
  const Slice slice = slice_from(arguments);
  const int slices = num_slices_from(arguments);
  // Slurm picks the hosts later. Stand-ins let every other mistake show now, not after a wait in the queue.
  const Plan plan =
      plan_from(arguments, slice, hosts_of_pattern("node-{slice}-{worker}", slices, slice.hosts()));

  std::string options;
  if (!slice.has_default_topology()) options += concat({" --topology ", slice.topology()});
  if (slice.twisted()) options += " --twisted";
  if (detail::has_two_layouts(detail::row_of(slice), slice.chips())) {
    options += concat({" --chips-per-host ", slice.chips_per_host()});
  }
  for (const auto& [option, value] : arguments.given()) {
    const std::string_view name = option->name;
    if (name == "name" || name == "topology" || name == "twisted" || name == "chips-per-host") continue;
    options += concat({" --", name, " ", shell_word(value)});
  }
  const std::string program = arguments.program().empty() ? "\"$@\"" : shell_words(arguments.program());

  out.write({"#!/bin/sh\n#SBATCH --job-name=", name_from(arguments),
             "\n#SBATCH --nodes=", slices * slice.hosts(),
             "\n#SBATCH --ntasks-per-node=1\n#SBATCH --exclusive\n", literal_words_directive, "set -eu\n\n"});
  if (arguments.program().empty())
    out.append(": \"${1:?name the command to run, as in: sbatch THIS_SCRIPT python3 train.py}\"\n\n");
  out.write({"# The nodes must be ", slices == 1 ? "the hosts of one " : "the hosts of each ", slice.name(),
             slices == 1 ? "" : " in turn", ", and each needs tputopo on its PATH.\n",
             "nodes=$(scontrol show hostnames \"$SLURM_JOB_NODELIST\")\n",
             "hosts=$(printf '%s\\n' \"$nodes\" | paste -s -d , -)\n", "srun",
             plan.profile() == Profile::split ? "" : " --kill-on-bad-exit=1", " tputopo exec ", slice.name(),
             options, " \\\n  --hosts \"$hosts\" --worker auto -- ", program, "\n"});
  tell_notes(plan);
  return 0;
}

}  // namespace

Command slurm_command() {
  return {"config slurm",
          "SLICE [-- COMMAND...]",
          "An sbatch script around `tputopo exec`",
          join({{name_option()}, job_options()}),
          "tputopo config slurm v5p-32 -- python3 train.py\n"
          "tputopo config slurm v6e-16 --num-slices 2 --profile torch-tpu",
          run_slurm};
}

}  // namespace tputopo::cli
