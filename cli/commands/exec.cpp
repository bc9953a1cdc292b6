#include <unistd.h>

#include <algorithm>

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

/// What `exec` tells a process of its place. A value that it does not know is empty, and is not inherited
/// either.
std::vector<std::pair<std::string_view, std::string>> own_variables(const Placement& job,
                                                                    const ChosenProcess& host,
                                                                    const Block& block, int rank) {
  const auto text_if = [](bool known, int number) { return known ? std::to_string(number) : std::string{}; };
  const bool independent = runs_independent_jobs(job.plan.profile());
  const int worker = host.process.worker;
  // A container with half of a host runs one of its two jobs.
  const bool is_half = job.detection && job.detection->local_rank && job.plan.processes_per_host() == 1;
  const int job_index =
      is_half ? 2 * worker + *job.detection->local_rank : worker * job.plan.processes_per_host() + rank;
  const bool in_platforms_slice = job.detection && !job.spec.num_slices;
  return {
      {"TPUTOPO_LOCAL_RANK", std::to_string(rank)},
      {"TPUTOPO_WORKER", text_if(host.knows_worker, worker)},
      {"TPUTOPO_SLICE_ID", std::to_string(in_platforms_slice ? job.detection->slice_id : host.process.slice)},
      {"TPUTOPO_SUBSLICE", text_if(block.subslice().has_value(), block.subslice().value_or(0))},
      {"TPUTOPO_JOB_INDEX", text_if(independent && host.knows_worker, job_index)}};
}

Launch launch_of(const Arguments& arguments, const Placement& job, const ChosenProcess& host,
                 const Block& block, int rank) {
  const auto own = own_variables(job, host, block, rank);
  std::vector<std::string> assignments;
  for (const auto& [name, value] : own) {
    if (!value.empty()) assignments.push_back(concat({name, "=", value}));
  }
  std::vector<const char*> parent(assignments.size());
  std::transform(assignments.begin(), assignments.end(), parent.begin(),
                 [](const std::string& text) { return text.c_str(); });
  for (char** variable = environ; *variable != nullptr; ++variable) {
    const std::string_view name = detail::Fields{*variable, '='}.next();
    if (std::none_of(own.begin(), own.end(), [&](const auto& entry) { return entry.first == name; }))
      parent.push_back(*variable);
  }
  parent.push_back(nullptr);

  const Process& at = host.process;
  const bool multislice = job.plan.num_slices() > 1;
  std::string title = concat({"local rank ", rank});
  if (host.knows_worker)
    title += concat({" of worker ", at.worker, multislice ? concat({" of slice ", at.slice}) : ""});
  title += concat({" (",
                   host.knows_worker && !job.spec.hosts.empty() ? std::string{block.host()} : own_host_name(),
                   ")"});
  std::string prefix = arguments.has("prefix-output") ? concat({"[", rank, "] "}) : "";
  if (arguments.has("prefix-worker"))
    prefix = concat({"[", multislice ? concat({"s", at.slice, "."}) : "", "w", at.worker, ".", rank, "] "});
  return {rank, block.merged_over(parent.data()), title, prefix};
}

/// For two jobs on the halves of a large host: the chips of each PCI root, if sysfs shows two equal ones.
std::vector<std::vector<int>> halves_of_host(const Placement& job) {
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

std::vector<Launch> launches_of(const Arguments& arguments, const Placement& job,
                                const ChosenProcess& chosen) {
  const Process host = chosen.process;
  if (arguments.has("prefix-worker") && !chosen.knows_worker)
    fail({"--prefix-worker needs to know which worker this is; give --worker N or --worker auto"});
  const std::vector<std::vector<int>> halves = halves_of_host(job);
  std::vector<Launch> launches;
  for (const Block& block : job.plan.blocks_of_worker(host.worker, host.slice)) {
    const int rank = block.process().local_rank;
    if (!chosen.whole_host && rank != host.local_rank) continue;
    if (halves.empty()) {
      launches.push_back(launch_of(arguments, job, chosen, block, rank));
      continue;
    }
    JobSpec half = job.spec;
    half.chips = halves[static_cast<std::size_t>(rank)];
    half.processes_per_host.reset();
    const Plan plan = value_or_fail(half.plan());
    launches.push_back(launch_of(arguments, job, chosen, plan.block(host.worker), rank));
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

/// Under `host` these may be GKE's own, so they are kept.
void warn_of_inherited_multislice(const Block& block) {
  constexpr const char* name = "MEGASCALE_NUM_SLICES";
  const char* inherited = std::getenv(name);
  if (inherited == nullptr || detail::read_natural(inherited) <= 1 || block.contains(name) ||
      block.unset().contains(name))
    return;
  tell("warning", {"this job has one slice, but it inherits ", name, "=", inherited,
                   " and will wait for the others. If that is left from another job, unset the MEGASCALE "
                   "variables; if it is meant, use `auto` or --num-slices"});
}

void require_executable_size(const Environment& environment) {
  for (char* const* variable = environment.envp(); *variable != nullptr; ++variable) {
    const std::string_view text = *variable;
    if (text.size() < longest_exec_string) continue;
    fail({text.substr(0, text.find('=')), " is too long for execve: ", text.size() + 1,
          " bytes, and Linux allows ", longest_exec_string,
          " (128 KiB). For a list of hosts or addresses, write the addresses to a file, and add --unset ",
          text.substr(0, text.find('=')),
          " --set TPU_PROCESS_ADDRESSES_PATH=FILE; or use shorter host names. Nothing was started"});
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
  const Words& program = arguments.program();
  if (program.empty()) fail({"exec needs a command after --, as in `tputopo exec v4-8 -- python3 train.py`"});
  const Placement job = placement_from(arguments, /*runs_here=*/true);
  const Plan& plan = job.plan;
  const Supervision supervision{runs_independent_jobs(plan.profile()), arguments.number("grace")};
  if (!job.detection && !supervision.independent) warn_of_other_slice(plan.slice());
  const ChosenProcess chosen = process_from(arguments, job, /*needs_rank=*/false);
  const std::vector<Launch> launches = launches_of(arguments, job, chosen);
  for (const Launch& launch : launches) require_executable_size(launch.environment);

  tell_notes(plan);
  const Environment& first = launches.front().environment;
  if (!first.removed().empty()) {
    tell("note", {"removed from the inherited environment: ", listed(first.removed())});
  }
  warn_of_inherited_multislice(*plan.find_block(chosen.process));
  if (launches.size() > 1) warn_of_shared_rank(launches.size());
  if (launches.size() == 1 && launches.front().prefix.empty()) become(program, first.envp());
  const int status = supervise(program, launches, supervision);
  if (status != 0 && arguments.has("prefix-worker") && !supervision.independent)
    tell_if_possible("note", {job_end_note(job, chosen.process)});
  return status;
}

}  // namespace

Command exec_command() {
  return {"exec",
          "SLICE -- COMMAND...",
          "Start this host's processes, each with its environment",
          join({placement_options(),
                {
                    {"prefix-output", "", "Begin each line of output with its local rank, as [2]"},
                    {"prefix-worker", "",
                     "The same with its worker, as [w5.2], and in multislice its slice, as [s1.w5.2]"},
                    {"grace", "SECONDS",
                     "How long a process has between TERM and KILL: by default 5 after a failure, and "
                     "without limit after a signal from outside"},
                },
                job_options(Placed::too)}),
          "tputopo exec v4-8 --profile split --prefix-output -- printenv TPU_VISIBLE_CHIPS\n"
          "tputopo exec v4-16 --hosts 10.0.0.2,10.0.0.3 --worker 1 -- printenv TPU_WORKER_ID",
          run_exec};
}

}  // namespace tputopo::cli
