#include <unistd.h>

#include <algorithm>

#include <cstdlib>
#include <cstring>

#include "commands/commands.hpp"
#include "io/failure.hpp"
#include "launch/process.hpp"
#include "launch/queue.hpp"
#include "launch/supervisor.hpp"
#include "options/job_options.hpp"
#include "options/placement.hpp"

namespace tputopo::cli {
namespace {

/// Which host of all that run the same command this is. A container with half of a host counts as one.
struct HostPlace {
  int index;
  int count;
};

HostPlace place_of(const Placement& job, Process host) {
  HostPlace place{host.worker, job.plan.slice().hosts()};
  if (job.detection && job.detection->local_rank)
    place = {2 * place.index + *job.detection->local_rank, 2 * place.count};
  return place;
}

/// The id of a process among those of its own job, and their count.
std::pair<int, int> process_id_of(const Placement& job, Process process) {
  const Plan& plan = job.plan;
  if (runs_independent_jobs(plan.profile())) return {0, 1};
  int host = process.slice * plan.slice().hosts() + process.worker;
  int hosts = plan.num_slices() * plan.slice().hosts();
  if (job.spec.chips && plan.num_slices() == 1) return {process.local_rank, plan.processes_per_host()};
  if (!job.spec.subslice.empty() && job.spec.worker_map) {
    const Tiling tiling = value_or_fail(make_tiling(plan.slice(), job.spec.subslice));
    host = tiling.index_in_tile((*job.spec.worker_map)[static_cast<std::size_t>(process.worker)]);
    hosts = tiling.tile().hosts();
  }
  return {host * plan.processes_per_host() + process.local_rank, hosts * plan.processes_per_host()};
}

/// Jobs that are started one by one have different chips, so the lowest tells them apart.
int job_index_of(const Arguments& arguments, const Placement& job, Process process) {
  const int jobs = job.plan.processes_per_host();
  if (!arguments.has("chips") || !job.spec.chips)
    return place_of(job, process).index * jobs + process.local_rank;
  const auto each = static_cast<std::ptrdiff_t>(job.spec.chips->size()) / jobs;
  const auto own = job.spec.chips->begin() + each * process.local_rank;
  return process.worker * job.plan.slice().chips_per_host() + *std::min_element(own, own + each);
}

/// What `exec` tells a process of its place. A value that it does not know is empty, and is not inherited
/// either.
std::vector<std::pair<std::string_view, std::string>> own_variables(const Arguments& arguments,
                                                                    const Placement& job,
                                                                    const ChosenProcess& host,
                                                                    const Block& block) {
  const auto text_if = [](bool known, int number) { return known ? std::to_string(number) : std::string{}; };
  const Process process = block.process();
  const auto [id, count] = process_id_of(job, process);
  const bool has_index =
      runs_independent_jobs(job.plan.profile()) && host.knows_worker && !arguments.has("jobs-file");
  const bool in_platforms_slice = job.detection && !job.spec.num_slices;
  return {{"TPUTOPO_LOCAL_RANK", std::to_string(process.local_rank)},
          {"TPUTOPO_WORKER", text_if(host.knows_worker, process.worker)},
          {"TPUTOPO_SLICE_ID", std::to_string(in_platforms_slice ? job.detection->slice_id : process.slice)},
          {"TPUTOPO_SUBSLICE", text_if(block.subslice().has_value(), block.subslice().value_or(0))},
          {"TPUTOPO_PROCESS_ID", std::to_string(id)},
          {"TPUTOPO_PROCESS_COUNT", std::to_string(count)},
          {"TPUTOPO_JOB_INDEX", has_index ? std::to_string(job_index_of(arguments, job, process)) : ""}};
}

/// `number` is a local rank, or the index of a job.
std::string prefix_of(const Arguments& arguments, const Placement& job, Process host, int number) {
  if (!arguments.has("prefix-worker"))
    return arguments.has("prefix-output") ? concat({"[", number, "] "}) : "";
  return concat({"[", job.plan.num_slices() > 1 ? concat({"s", host.slice, "."}) : "", "w", host.worker, ".",
                 number, "] "});
}

Launch launch_of(const Arguments& arguments, const Placement& job, const ChosenProcess& host,
                 const Block& block) {
  const int rank = block.process().local_rank;
  const auto own = own_variables(arguments, job, host, block);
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
  return {rank, block.merged_over(parent.data()), title, prefix_of(arguments, job, at, rank)};
}

std::vector<Launch> launches_of(const Arguments& arguments, const Placement& job,
                                const ChosenProcess& chosen) {
  const Process host = chosen.process;
  if (arguments.has("prefix-worker") && !chosen.knows_worker)
    fail({"--prefix-worker needs to know which worker this is; give --worker N or --worker auto"});
  std::vector<Launch> launches;
  for (const Block& block : job.plan.blocks_of_worker(host.worker, host.slice)) {
    if (chosen.whole_host || block.process().local_rank == host.local_rank)
      launches.push_back(launch_of(arguments, job, chosen, block));
  }
  return launches;
}

/// This host's share of the file, which every host of every slice has too.
std::vector<QueuedJob> jobs_of(const Arguments& arguments, std::string_view path, const Placement& job,
                               const ChosenProcess& host) {
  if (!runs_independent_jobs(job.plan.profile()))
    fail({"--jobs-file runs independent jobs; add --profile split"});
  if (!host.knows_worker)
    fail(
        {"the hosts of a slice share out the jobs, so --jobs-file needs to know which worker this is; give "
         "--worker N"});
  HostPlace place = place_of(job, host.process);
  if (job.detection && job.detection->num_slices)
    place = {job.detection->slice_id * place.count + place.index, *job.detection->num_slices * place.count};
  const std::vector<JobLine> lines = value_or_fail(read_jobs_file(path));
  std::vector<QueuedJob> jobs;
  for (int index = place.index; index < static_cast<int>(lines.size()); index += place.count) {
    const JobLine& line = lines[static_cast<std::size_t>(index)];
    jobs.push_back({index, line.line, line.text, prefix_of(arguments, job, host.process, index)});
  }
  if (place.count > 1) {
    tell("note", {"of ", lines.size(), " jobs on ", place.count, " hosts, this one takes ", jobs.size(),
                  ": those numbered ", place.index, ", ", place.index + place.count, " and so on"});
  }
  return jobs;
}

void warn_of_other_slice(const Slice& named) {
  const Result<Detection> own = detect_from(environ);
  if (!own || (own->slice.name() == named.name() && own->slice.topology() == named.topology())) return;
  tell("warning", {"the environment says that this machine belongs to a ", own->slice.name(), " (",
                   own->slice.topology(), "), not a ", named.name(), " (", named.topology(),
                   "); to use the machine's own slice, write `auto`"});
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
  if (arguments.text("jobs-file") == "-" &&
      (arguments.text("hosts-file") == "-" || arguments.text("worker-map") == "-"))
    fail({"--jobs-file takes standard input, so give the other file by its name"});
  const Placement job = placement_from(arguments, /*runs_here=*/true);
  const Plan& plan = job.plan;
  const Supervision supervision{runs_independent_jobs(plan.profile()), arguments.number("grace")};
  if (!job.detection && !keeps_to_its_host(job.spec)) warn_of_other_slice(plan.slice());
  const ChosenProcess chosen = process_from(arguments, job, /*needs_rank=*/false);
  std::vector<Launch> launches = launches_of(arguments, job, chosen);
  for (const Launch& launch : launches) require_executable_size(launch.environment);

  tell_notes(plan);
  const Environment& first = launches.front().environment;
  if (!first.removed().empty()) {
    tell("note", {"removed from the inherited environment: ", listed(first.removed())});
  }
  warn_of_inherited_multislice(*plan.find_block(chosen.process));
  if (launches.size() > 1) warn_of_shared_rank(launches.size());
  if (const auto path = arguments.text("jobs-file"))
    return run_queue(program, std::move(launches), jobs_of(arguments, *path, job, chosen), supervision);
  if (launches.size() == 1 && launches.front().prefix.empty()) become(program, first.envp());
  const int status = supervise(program, launches, supervision);
  if (status != 0 && arguments.has("prefix-worker") && !supervision.independent)
    tell_if_possible("note", {job_end_note(job, chosen.process)});
  return status;
}

}  // namespace

Command exec_command() {
  return {
      "exec",
      "SLICE -- COMMAND...",
      "Start this host's processes, each with its environment",
      join({placement_options(),
            {
                {"prefix-output", "", "Begin each line of output with its local rank, as [2]"},
                {"prefix-worker", "",
                 "Begin each line with its worker too, as [w5.2], and in multislice its slice, as [s1.w5.2]"},
                {"jobs-file", "FILE",
                 "split: run a job for each line, on the first chips that are free; the line is its last "
                 "argument"},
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
