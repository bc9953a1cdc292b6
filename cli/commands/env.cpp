#include <set>

#include "commands/commands.hpp"
#include "io/failure.hpp"
#include "io/out_dir.hpp"
#include "options/job_options.hpp"
#include "options/placement.hpp"

namespace tputopo::cli {
namespace {

std::string label_of(const Placement& job, const Block& block) {
  const Process process = block.process();
  std::string label = concat({"# ", job.plan.slice().name(), ":"});
  if (job.plan.num_slices() > 1) label += concat({" slice ", process.slice, ","});
  label += concat({" worker ", process.worker});
  if (!job.spec.hosts.empty()) label += concat({" (", block.host(), ")"});
  if (job.plan.processes_per_host() > 1) label += concat({", local rank ", process.local_rank});
  if (block.subslice()) label += concat({", sub-slice ", *block.subslice()});
  return label + '\n';
}

/// For anything with `append`.
template <class Out>
void write_or_fail(Out& out, const Block& block, Format format) {
  if (const std::optional<Error> error = write_block(out, block, format)) fail({error->message()});
}

/// Before any output. Only the lists of a slice or sub-slice vary much in length, so one block of each will
/// do.
void require_representable(const Plan& plan, Format format) {
  std::set<std::pair<int, int>> seen;
  detail::TextWriter nowhere{nullptr, 0};
  for (const Block& block : plan.blocks()) {
    if (seen.emplace(block.process().slice, block.subslice().value_or(0)).second)
      write_or_fail(nowhere, block, format);
  }
}

void print_all(const Placement& job, Format format, Output& out) {
  const Plan& plan = job.plan;
  if (format != Format::json && plan.processes() > 1) {
    out.append(
        "# One environment for each process. Do not source them all: every host would become the last "
        "worker.\n"
        "# Use --worker or --out-dir to get one.\n");
  }
  for (const Block& block : plan.blocks()) {
    if (format != Format::json) {
      const char* separator = format == Format::k8s ? "---\n" : "\n";
      out.write({plan.processes() > 1 ? separator : "", label_of(job, block)});
    }
    write_or_fail(out, block, format);
  }
}

void warn_of_leftovers(const OutDir& directory, std::string_view path, const Plan& plan, Format format) {
  std::set<std::string> own;
  for (const Block& block : plan.blocks()) own.insert(file_name_of(block.process(), format));
  const std::string extension = own.begin()->substr(own.begin()->find('.'));
  std::vector<std::string> leftovers;
  for (const std::string& name : directory.list()) {
    const bool like_ours = detail::starts_with(name, "slice") && detail::contains(name, "-worker") &&
                           detail::ends_with(name, extension);
    if (like_ours && own.count(name) == 0) leftovers.push_back(name);
  }
  if (leftovers.empty()) return;
  tell("warning",
       {path, " also has ", detail::Counted{static_cast<long long>(leftovers.size()), "leftover file"},
        " from a larger job, such as ", leftovers.front(), "; nothing was deleted"});
}

void write_files(const Plan& plan, Format format, std::string_view path) {
  OutDir directory{path};
  for (const Block& block : plan.blocks())
    directory.require_replaceable(file_name_of(block.process(), format));
  for (const Block& block : plan.blocks())
    directory.stage(file_name_of(block.process(), format), *to_string(block, format));
  directory.publish();
  warn_of_leftovers(directory, path, plan, format);
}

int run_env(const Arguments& arguments, Output& out) {
  for (const std::string_view every : {"all", "out-dir"}) {
    for (const std::string_view one : {"worker", "local-rank"}) arguments.allow_one_of({every, one});
    if (!arguments.has("coordinator")) arguments.allow_one_of({every, "slice-id"});
  }
  const Format format = value_or_fail(parse_format(arguments.choice("format")));
  const Placement job = placement_from(arguments);
  const Plan& plan = job.plan;
  const std::optional<std::string_view> path = arguments.text("out-dir");
  if (path || arguments.has("all")) require_representable(plan, format);

  if (path) {
    write_files(plan, format, *path);
  } else if (arguments.has("all")) {
    print_all(job, format, out);
  } else {
    write_or_fail(
        out,
        *plan.find_block(
            process_from(arguments, job, /*needs_rank=*/true, ", or --all for every process").process),
        format);
  }
  out.flush();
  tell_notes(plan);
  return 0;
}

}  // namespace

Command env_command() {
  Words formats;
  for (const Format format : all_formats) formats.push_back(name_of(format));
  return {"env",
          "SLICE",
          "The environment of one process, or of all",
          join({placement_options(),
                {
                    {"all", "", "Print the environment of every process, each with a label"},
                    {"out-dir", "DIR",
                     "Write a file for every process, with a name such as slice0-worker1-rank2.sh"},
                    {"format", "NAME", "The format to write", formats},
                },
                job_options(Placed::too)}),
          "tputopo env v4-32 --hosts 10.0.0.2,10.0.0.3,10.0.0.4,10.0.0.5 --all\n"
          "tputopo env v6e-16 --host-pattern 'job-{worker}.job' --worker 1 --format dotenv\n"
          "tputopo env v5p-8 --profile pjrt --out-dir env\n"
          "tputopo env v4-8 --profile split --chips-per-job 2 --local-rank 1",
          run_env};
}

}  // namespace tputopo::cli
