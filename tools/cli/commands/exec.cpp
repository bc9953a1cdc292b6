#include <unistd.h>

#include <cstdlib>
#include <cstring>

#include "commands/commands.hpp"
#include "io/failure.hpp"
#include "launch/process.hpp"
#include "launch/supervisor.hpp"
#include "options/job_options.hpp"
#include "options/placement.hpp"

namespace tputopo::cli {
namespace {

Launch launch_of(const Block& block, int rank) {
  constexpr std::string_view rank_prefix = "TPUTOPO_LOCAL_RANK=";
  constexpr std::string_view subslice_prefix = "TPUTOPO_SUBSLICE=";
  const std::string own_rank = concat({rank_prefix, rank});
  const std::string own_subslice = concat({subslice_prefix, block.subslice().value_or(0)});
  std::vector<const char*> parent{own_rank.c_str()};
  if (block.subslice()) parent.push_back(own_subslice.c_str());
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (!detail::starts_with(*variable, rank_prefix) && !detail::starts_with(*variable, subslice_prefix))
      parent.push_back(*variable);
  }
  parent.push_back(nullptr);
  return {rank, block.merged_over(parent.data())};
}

/// For two jobs on the halves of a large host: the chips of each PCI root, if sysfs shows two equal ones.
std::vector<std::vector<int>> halves_of_host(const PlacedJob& job) {
  const Slice slice = job.plan.slice();
  if (!runs_independent_jobs(job.spec.profile) || job.plan.processes_per_host() != 2 ||
      slice.chips_per_host() <= 4)
    return {};
  std::vector<std::vector<int>> roots = chips_by_pci_root();
  const auto half = static_cast<std::size_t>(slice.chips_per_host()) / 2;
  if (roots.size() != 2 || roots[0].size() != half || roots[1].size() != half) {
    tell("note", {"sysfs does not show two PCI roots of ", half,
                  " chips, so the jobs take chips in the order of their numbers"});
    return {};
  }
  const auto text_of = [](const std::vector<int>& chips) {
    std::string text;
    for (const int chip : chips) text += concat({text.empty() ? "" : ",", chip});
    return text;
  };
  tell("note", {"by sysfs, the two PCI roots have chips ", text_of(roots[0]), " and ", text_of(roots[1]),
                "; each job takes those of one"});
  return roots;
}

std::vector<Launch> launches_of(const Arguments& arguments, const PlacedJob& job) {
  const Process host = host_from(arguments, job);
  const std::optional<int> only_rank = local_rank_from(arguments, job);
  value_or_fail(job.plan.find_block({host.slice, host.worker, only_rank.value_or(0)}));
  const std::vector<std::vector<int>> halves = halves_of_host(job);
  std::vector<Launch> launches;
  for (const Block& block : job.plan.blocks_of_worker(host.worker, host.slice)) {
    const int rank = block.process().local_rank;
    if (only_rank.value_or(rank) != rank) continue;
    if (halves.empty()) {
      launches.push_back(launch_of(block, rank));
      continue;
    }
    JobSpec half = job.spec;
    half.chips = halves[static_cast<std::size_t>(rank)];
    half.processes_per_host.reset();
    const Plan plan = value_or_fail(make_plan(half.job()));
    launches.push_back(launch_of(plan.block(host.worker), rank));
  }
  return launches;
}

void warn_of_other_slice(const Slice& named) {
  const Result<Detection> own = detect_from(environ);
  if (!own || (own->slice.name() == named.name() && own->slice.topology() == named.topology())) return;
  tell("warning", {"the environment says that this machine belongs to a ", own->slice.name(), " (",
                   own->slice.topology(), "), not a ", named.name(), " (", named.topology(),
                   "); `auto` takes the platform's word"});
}

void require_executable_size(const Environment& environment) {
  for (char* const* variable = environment.envp(); *variable != nullptr; ++variable) {
    const std::string_view text = *variable;
    if (text.size() < longest_exec_string) continue;
    fail({text.substr(0, text.find('=')), " is too long for execve: ", text.size() + 1,
          " bytes, and Linux allows ", longest_exec_string,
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
  const PlacedJob job = placed_job_from(arguments);
  const Plan& plan = job.plan;
  const Supervision supervision{runs_independent_jobs(plan.profile()), arguments.has("prefix-output"),
                                arguments.number("grace").value_or(default_grace_seconds)};
  if (!job.detection && !supervision.independent) warn_of_other_slice(plan.slice());
  const std::vector<Launch> launches = launches_of(arguments, job);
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
