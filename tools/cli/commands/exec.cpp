#include <unistd.h>

#include <cstdlib>
#include <cstring>

#include "commands/commands.hpp"
#include "io/failure.hpp"
#include "launch/process.hpp"
#include "launch/supervisor.hpp"
#include "options/job_options.hpp"
#include "options/slice_options.hpp"

namespace tputopo::cli {
namespace {

Launch launch_of(const Block& block) {
  constexpr std::string_view rank_prefix = "TPUTOPO_LOCAL_RANK=";
  const int rank = block.process().local_rank;
  const std::string own_rank = concat({rank_prefix, rank});
  std::vector<const char*> parent{own_rank.c_str()};
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (!detail::starts_with(*variable, rank_prefix)) parent.push_back(*variable);
  }
  parent.push_back(nullptr);
  return {rank, block.merged_over(parent.data())};
}

void require_executable_size(const Environment& environment) {
  for (char* const* variable = environment.envp(); *variable != nullptr; ++variable) {
    const std::string_view text = *variable;
    if (text.size() < detail::longest_exec_string) continue;
    fail({text.substr(0, text.find('=')), " is too long for execve: ", text.size() + 1,
          " bytes, and Linux allows ", detail::longest_exec_string,
          " (128 KiB). Use shorter host names, or the host profile; nothing was started"});
  }
}

void warn_of_shared_rank(std::size_t children) {
  for (const char* name : {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", "SLURM_PROCID"}) {
    if (std::getenv(name) == nullptr) continue;
    tell("warning", {"all ", children, " processes inherit one ", name,
                     ", which JAX would take as their rank; pass cluster_detection_method='gketpu'"});
    return;
  }
}

int run_exec(const Arguments& arguments, Output& /*out*/) {
  constexpr int default_grace_seconds = 5;
  const Words& program = arguments.program();
  if (program.empty()) fail({"exec needs a command after --, as in `tputopo exec v4-8 -- python3 train.py`"});
  const Slice slice = slice_from(arguments);
  const std::vector<std::string> hosts = hosts_from(arguments, slice);
  const Plan plan = plan_from(arguments, slice, hosts);
  const Supervision supervision{plan.profile() == Profile::split, arguments.has("prefix-output"),
                                arguments.number("grace").value_or(default_grace_seconds)};
  const Process host = host_from(arguments, plan, hosts);

  std::vector<Launch> launches;
  if (const std::optional<int> rank = arguments.number("local-rank")) {
    launches.push_back(launch_of(value_or_fail(plan.find_block({host.slice, host.worker, *rank}))));
  } else {
    for (const Block& block : plan.blocks_of_worker(host.worker, host.slice))
      launches.push_back(launch_of(block));
  }
  for (const Launch& launch : launches) require_executable_size(launch.environment);

  tell_notes(plan);
  const Environment& first = launches.front().environment;
  if (!first.removed().empty()) {
    tell("note", {"removed from the inherited environment: ", listed(first.removed())});
  }
  if (launches.size() > 1) warn_of_shared_rank(launches.size());
  if (launches.size() == 1 && !supervision.prefix_output) become(program, first.envp());
  return supervise(program, launches, supervision);
}

}  // namespace

Command exec_command() {
  return {"exec",
          "SLICE -- COMMAND...",
          "Start this host's processes, each with its environment",
          join({placement_options(),
                {
                    {"prefix-output", "", "Begin each line of output with its local rank, as [2]"},
                    {"grace", "SECONDS", "How long a process has between TERM and KILL, 5 by default"},
                },
                job_options()}),
          "tputopo exec v4-8 --profile split --prefix-output -- printenv TPU_VISIBLE_CHIPS\n"
          "tputopo exec v4-16 --hosts 10.0.0.2,10.0.0.3 --worker 1 -- printenv TPU_WORKER_ID",
          run_exec};
}

}  // namespace tputopo::cli
