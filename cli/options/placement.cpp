#include "options/placement.hpp"

#include "io/failure.hpp"
#include "options/job_options.hpp"
#include "options/slice_options.hpp"

namespace tputopo::cli {

Options hosts_options() {
  return {
      {"hosts", "A,B,...", "Names or IPv4 addresses in worker order, slice after slice"},
      {"hosts-file", "FILE",
       "Read the hosts from a list, a table, an inventory or `tpu-vm describe` output; - is standard input"},
      {"host-pattern", "PATTERN", "Make the hosts from a name with {worker} and {slice} in it"},
      {"slice-id", "N", "Which slice of a multislice job, from 0"},
  };
}

Option worker_map_option() {
  return {"worker-map", "FILE", "Lines with worker=N and process_index=M, which say where each host is"};
}

Options placement_options() {
  return join(
      {hosts_options(),
       {
           {"worker", "N|auto", "Which host of its slice; auto goes by this machine's name, address or rank"},
           {"local-rank", "N", "Which process of the host; under split, which job"},
           worker_map_option(),
       }});
}

Placement placement_from(const Arguments& arguments, bool runs_here) {
  const std::string_view name = slice_name_from(arguments);
  const ChosenSlice chosen = slice_named(name, arguments);
  JobRequest request{job_from(arguments, chosen.slice), name, slice_options_from(arguments),
                     chosen.detection};
  if (arguments.has("dialect")) request.slice_name = {};
  request.slice_id = arguments.number("slice-id");
  request.wording = Wording::flags;
  request.runs_here = runs_here;
  // `hosts` prints no variable, so advice about the metadata server does not apply to it.
  if (arguments.command().name == "hosts") request.spec.no_metadata = true;
  arguments.allow_one_of({"hosts", "hosts-file", "host-pattern"});
  if (arguments.text("worker-map") == "-" && arguments.text("hosts-file") == "-")
    fail({"only one of --hosts-file and --worker-map can be standard input"});
  if (const auto path = arguments.text("worker-map")) {
    NamedWorkerMap map = value_or_fail(read_named_worker_map_file(*path));
    request.spec.worker_map = std::move(map.process_indexes);
    request.map_hosts = std::move(map.hosts);
  }
  if (const auto text = arguments.text("hosts")) request.spec.hosts = split_hosts(*text).hosts;
  if (const auto path = arguments.text("hosts-file")) request.listed = value_or_fail(read_hosts_file(*path));
  request.host_pattern = arguments.text("host-pattern").value_or("");
  Notices notices;
  Result<Placement> job = place_job(std::move(request), notices);
  tell_notices(notices);
  return value_or_fail(std::move(job));
}

ChosenProcess process_from(const Arguments& arguments, const Placement& job, bool needs_rank,
                           std::string_view remedy) {
  ProcessChoice choice;
  choice.finds_worker = arguments.text("worker") == "auto";
  if (!choice.finds_worker) choice.worker = arguments.number("worker");
  choice.local_rank = arguments.number("local-rank");
  choice.needs_rank = needs_rank;
  const Result<ChosenProcess> chosen = choose_process(job, choice);
  if (!chosen) fail({chosen.error().message(), remedy});
  tell_notices(chosen->notices);
  return *chosen;
}

void tell_notes(const Plan& plan) {
  for (const Note& note : plan.notes()) {
    // place_job() has warned of these already, with the names of the hosts.
    if (note.code != "odd-host" && note.code != "host-order") tell("note", {note.text()});
  }
}

}  // namespace tputopo::cli
