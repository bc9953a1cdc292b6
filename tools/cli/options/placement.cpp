#include "options/placement.hpp"

#include <algorithm>

#include "io/failure.hpp"
#include "options/job_options.hpp"
#include "options/slice_options.hpp"

namespace tputopo::cli {
namespace {

std::vector<std::string> hosts_of_pattern(std::string pattern, const JobSpec& job) {
  if (job.coordinator.empty())
    return value_or_fail(expand_host_pattern(pattern, job.slice, job.num_slices.value_or(1)));
  constexpr std::string_view slice = "{slice}";
  for (std::size_t at = 0; (at = pattern.find(slice)) != std::string::npos;)
    pattern.replace(at, slice.size(), std::to_string(job.slice_id));
  return value_or_fail(expand_host_pattern(pattern, job.slice));
}

void read_hosts_into(JobSpec& job, const Arguments& arguments) {
  arguments.allow_one_of({"hosts", "hosts-file", "host-pattern"});
  HostList list;
  if (const auto text = arguments.text("hosts")) list = split_hosts(*text);
  if (const auto path = arguments.text("hosts-file")) list = value_or_fail(read_hosts_file(*path));
  if (const auto pattern = arguments.text("host-pattern"))
    list.hosts = hosts_of_pattern(std::string{*pattern}, job);
  tell_notices(list.notices);
  job.hosts = std::move(list.hosts);
  if (!list.slice) return;
  const std::string_view name = arguments.operands().front();
  const Result<Slice> refined = refine_slice(*list.slice, name == "auto" ? job.slice.name().view() : name,
                                             slice_options_from(arguments));
  if (!refined) fail({*arguments.text("hosts-file"), ": ", refined.error().message()});
  if (*refined != job.slice)
    tell("note", {"the hosts file makes this ", refined->topology(), " on ",
                  detail::Counted{refined->hosts(), "host"}});
  job.slice = *refined;
}

[[noreturn]] void refuse_plan(const Error& error, const JobSpec& job, const Arguments& arguments) {
  if (error.code() == ErrorCode::host_count && job.hosts.empty())
    fail({error.message(), " (--hosts, --hosts-file or --host-pattern)"});
  if (error.code() == ErrorCode::invalid_worker_map && !job.worker_map) {
    std::string probe = "tputopo exec auto";
    if (arguments.operands().front() != "auto") {
      probe = concat({"tputopo exec ", job.slice.name(), " --topology ", job.slice.topology(),
                      " --chips-per-host ", job.slice.chips_per_host(),
                      job.slice.twisted() ? " --twisted" : "", " --hosts A,B,... --worker auto"});
    }
    fail({error.message(),
          ". Run this on all workers at once, and give their lines together as --worker-map FILE: ", probe,
          " -- ", worker_map_command()});
  }
  fail({error.message(), detail::ends_with(error.message(), "sub-slice") ? " (--subslice)" : ""});
}

}  // namespace

Options subslice_options() {
  return {
      {"subslice", "SHAPE", "Tile the slice into sub-slices of this shape, each a job of its own"},
      {"worker-map", "FILE", "Lines with worker=N and process_index=M, which say where each host is"},
  };
}

Options placement_options() {
  return join(
      {{
           {"hosts", "A,B,...", "Names or IPv4 addresses in worker order, slice after slice"},
           {"hosts-file", "FILE",
            "The same from a list, a table, an inventory or `tpu-vm describe` output; - is standard input"},
           {"host-pattern", "PATTERN", "The same from a name with {worker} and {slice} in it"},
           {"worker", "N|auto", "Which host of its slice; auto goes by this machine's name, address or rank"},
           {"slice-id", "N", "Which slice"},
           {"local-rank", "N", "Which process of the host; under split, which job"},
           {"coordinator", "HOST", "Worker 0 of slice 0; the hosts given are then those of --slice-id alone"},
           {"chips", "A,B,...", "split: one job, on exactly these chips"},
       },
       subslice_options()});
}

PlacedJob placed_job_from(const Arguments& arguments) {
  const ChosenSlice chosen = slice_named(slice_name_from(arguments), arguments);
  JobSpec job = job_from(arguments, chosen.slice);
  job.coordinator = arguments.text("coordinator").value_or("");
  job.slice_id = arguments.number("slice-id").value_or(chosen.detection ? chosen.detection->slice_id : 0);
  if (!job.coordinator.empty() && !chosen.detection && !(job.num_slices && arguments.has("slice-id")))
    fail({"--coordinator needs --num-slices, and --slice-id to say whose hosts these are"});
  job.subslice = arguments.text("subslice").value_or("");
  if (arguments.text("worker-map") == "-" && arguments.text("hosts-file") == "-")
    fail({"only one of --hosts-file and --worker-map can be standard input"});
  if (const auto path = arguments.text("worker-map"))
    job.worker_map = value_or_fail(read_worker_map_file(*path));
  if (arguments.has("chips")) job.chips = numbers_from(arguments, "chips");
  read_hosts_into(job, arguments);
  if (chosen.detection) job = chosen.detection->fill(std::move(job));
  job.slice_id = arguments.number("slice-id").value_or(job.slice_id);
  if (chosen.detection && job.hosts == chosen.detection->hosts)
    tell_notices(split_hosts(listed(job.hosts, ",")).notices);
  if (arguments.has("coordinator") && !job.hosts.empty())
    tell_notices(split_hosts(job.coordinator + ',' + job.hosts.front()).notices);
  Result<Plan> plan = make_plan(job.job());
  if (!plan) refuse_plan(plan.error(), job, arguments);
  return {std::move(job), *std::move(plan), chosen.detection};
}

Process host_from(const Arguments& arguments, const PlacedJob& job) {
  const Plan& plan = job.plan;
  std::optional<int> slice_id = arguments.number("slice-id");
  if (!slice_id && job.detection) slice_id = plan.num_slices() > 1 ? job.detection->slice_id : 0;
  const bool finds_worker = arguments.text("worker") == "auto" || (job.detection && !arguments.has("worker"));
  std::optional<int> worker = finds_worker ? std::nullopt : arguments.number("worker");
  if (finds_worker && job.detection) {
    const Notices& notices = job.detection->notices;
    worker = job.detection->worker;
    if (!worker && std::any_of(notices.begin(), notices.end(),
                               [](const Notice& notice) { return notice.severity == Severity::warning; }))
      fail({"auto cannot tell which worker this is; give --worker N"});
  }
  if (finds_worker && !worker) {
    const OwnHost own = value_or_fail(find_own_host(plan, slice_id));
    tell_notices(own.notices);
    return value_or_fail(plan.find_block(own.process)).process();
  }
  const char* or_all = arguments.command().name == "env" ? ", or --all for every block" : "";
  if (!worker && plan.slice().hosts() > 1 && !runs_independent_jobs(plan.profile())) {
    fail({plan.slice().name(), " has ", plan.slice().hosts(), " workers; give --worker 0 to ",
          plan.slice().hosts() - 1, " or --worker auto", or_all});
  }
  if (!slice_id && plan.num_slices() > 1) {
    fail({"the job has ", plan.num_slices(), " slices; give --slice-id 0 to ", plan.num_slices() - 1,
          " or --worker auto", or_all});
  }
  return value_or_fail(plan.find_block({slice_id.value_or(0), worker.value_or(0), 0})).process();
}

std::optional<int> local_rank_from(const Arguments& arguments, const PlacedJob& job) {
  const bool from_platform =
      job.detection && !arguments.has("local-rank") && job.spec.profile == Profile::host;
  return from_platform ? job.detection->local_rank : arguments.number("local-rank");
}

void tell_notes(const Plan& plan) {
  for (const Note& note : plan.notes()) tell("note", {note.text()});
}

}  // namespace tputopo::cli
