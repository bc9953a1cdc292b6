// The sbatch script around `tputopo exec`.
#include "config/common.hpp"
#include "tputopo/toolkit/jobs.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

/// The arguments of `tputopo exec` that state a job, all but its hosts.
std::vector<std::string> arguments_of(const JobSpec& job) {
  const Slice& slice = job.slice;
  std::vector<std::string> words{slice.name()};
  const auto add = [&](std::string_view option, Piece value) {
    words.insert(words.end(), {concat({"--", option}), concat({value})});
  };
  if (!slice.has_default_topology() || slice.untwisted())
    add("topology", slice.untwisted() ? slice.suffixed_topology() : slice.topology());
  if (slice.twisted()) words.emplace_back("--twisted");
  if (has_two_layouts(slice)) add("chips-per-host", slice.chips_per_host());
  bool is_placed = !job.hosts.empty() || job.worker_map || job.slice_id != 0;
  for (const JobOption& option : job_options()) {
    for (const std::string& value : option.write(job)) {
      words.push_back("--" + option.name);
      if (!option.value.empty()) words.push_back(value);
      is_placed = is_placed || option.is_placed;
    }
  }
  if (is_placed) {
    fail(ErrorCode::invalid_option, {"Slurm picks the hosts, so its job can have no hosts, coordinator, "
                                     "slice id, sub-slice, worker map or chips"});
  }
  return words;
}

/// sbatch refuses a script that has "\r\n" anywhere. Only a word in single quotes can have a carriage return.
std::string without_carriage_returns(const std::string& script) {
  if (!contains(script, '\r')) return script;
  std::string safe;
  for (const char& c : script)
    safe += c == '\r' ? std::string_view{R"sh('"$(printf '\r')"')sh"} : std::string_view{&c, 1};
  return safe;
}

Config write_slurm(JobSpec job, const SlurmOptions& options) {
  require_label(options.name);
  for (const std::string& word : options.command) require_no_nul(word);
  const std::string arguments = shell_words(arguments_of(job));
  const Slice slice = job.slice;
  const int slices = job.num_slices.value_or(1);
  require_orderable(slice, slices);
  // Stand-in hosts let every other mistake show now, not after a wait in the queue.
  job.hosts = value_of(expand_host_pattern("node-{slice}-{worker}", slice, slices));
  const Plan plan = value_of(job.plan());

  Config config{concat({"#!/bin/sh\n#SBATCH --job-name=", options.name, "\n#SBATCH --nodes=",
                        slices * slice.hosts(), "\n#SBATCH --ntasks-per-node=1\n#SBATCH --exclusive\n",
                        literal_words_directive, "set -eu\n\n"}),
                notices_about(slice)};
  config.text += options.command.empty()
                     ? ": \"${1:?name the command to run, as in: sbatch THIS_SCRIPT python3 train.py}\"\n\n"
                     : concat({"set -- ", shell_words(options.command), "\n\n"});
  config.text += concat(
      {"# The nodes must be the hosts of ", slices == 1 ? "one slice" : "each slice in turn, sorted by name",
       ", and each needs tputopo on its PATH.\n",
       R"sh(# A node's name need not resolve, so each host is its address.
addresses=$(sinfo -h -N -n "$SLURM_JOB_NODELIST" -o '%N %o' || true)
hosts=
for node in $(scontrol show hostnames "$SLURM_JOB_NODELIST"); do
  address=$(printf '%s\n' "$addresses" | awk -v node="$node" '$1 == node { print $2; exit }')
  hosts=${hosts:+$hosts,}${address:-$node}
done
set -- tputopo exec )sh",
       arguments, R"sh( --hosts "$hosts" --worker auto -- "$@"

# srun splits its arguments at a lone colon, so each word travels with a plus before it.
for word; do shift; set -- "$@" "+$word"; done
srun)sh",
       runs_independent_jobs(job.profile) ? "" : " --kill-on-bad-exit=1",
       R"sh( sh -c 'for word; do shift; set -- "$@" "${word#+}"; done; exec "$@"' sh "$@")sh", "\n"});
  config.text = without_carriage_returns(config.text);
  for (const Note& note : plan.notes()) {
    if (note.message != slice.caveat()) add_note(config, {note.text()});
  }
  return config;
}

}  // namespace
}  // namespace detail
TPUTOPO_END_NAMESPACE

tputopo::Result<tputopo::Config> tputopo::slurm_script(const JobSpec& job, const SlurmOptions& options) {
  return detail::guarded([&] { return detail::write_slurm(job, options); });
}
