#include <set>

#include "commands/commands.hpp"
#include "io/failure.hpp"
#include "io/out_dir.hpp"
#include "options/job_options.hpp"
#include "options/slice_options.hpp"

namespace tputopo::cli {
namespace {

std::string_view extension_of(Format format) {
  if (format == Format::dotenv || format == Format::docker) return "env";
  return format == Format::k8s ? "yaml" : detail::syntax_of(format).name;
}

std::string file_name_of(Process process, Format format) {
  return concat({"slice", process.slice, "-worker", process.worker, "-rank", process.local_rank, ".",
                 extension_of(format)});
}

std::string label_of(const Plan& plan, Process process, const std::vector<std::string>& hosts) {
  std::string label = concat({"# ", plan.slice().name(), ":"});
  if (plan.num_slices() > 1) label += concat({" slice ", process.slice, ","});
  label += concat({" worker ", process.worker});
  const int host = process.slice * plan.slice().hosts() + process.worker;
  if (!hosts.empty()) label += concat({" (", hosts[static_cast<std::size_t>(host)], ")"});
  if (plan.processes_per_host() > 1) label += concat({", local rank ", process.local_rank});
  return label + '\n';
}

/// Worker 0 has every variable, and only a slice's lists vary much in length, so no other block can fail.
void require_representable(const Plan& plan, Format format) {
  for (int slice = 0; slice < plan.num_slices(); ++slice) {
    if (const auto error = detail::find_unrepresentable(plan.block(0, 0, slice), format))
      fail({error->message()});
  }
}

void print_all(const Plan& plan, Format format, const std::vector<std::string>& hosts, Output& out) {
  if (format != Format::json && plan.processes() > 1) {
    out.append(
        "# One block for each process. Do not source this whole output: every host would become the last "
        "worker.\n"
        "# Use --worker or --out-dir to get one block.\n");
  }
  for (const Block& block : plan.blocks()) {
    if (format != Format::json) {
      const char* separator = format == Format::k8s ? "---\n" : "\n";
      out.write({plan.processes() > 1 ? separator : "", label_of(plan, block.process(), hosts)});
    }
    detail::write_representable(out, block, format);
  }
}

void warn_of_leftovers(const OutDir& directory, std::string_view path, const Plan& plan, Format format) {
  std::set<std::string> own;
  for (const Block& block : plan.blocks()) own.insert(file_name_of(block.process(), format));
  std::vector<std::string> leftovers;
  for (const std::string& name : directory.list()) {
    std::string_view stem = name;
    const bool like_ours = detail::starts_with(name, "slice") && detail::contains(name, "-worker") &&
                           detail::strip_suffix(stem, concat({".", extension_of(format)}));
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

Block chosen_block(const Arguments& arguments, const Plan& plan, const std::vector<std::string>& hosts) {
  Process process = host_from(arguments, plan, hosts);
  const std::optional<int> rank = arguments.number("local-rank");
  if (!rank && plan.processes_per_host() > 1) {
    fail({"the ", name_of(plan.profile()), " profile has ", plan.processes_per_host(),
          " processes on each host; give --local-rank 0 to ", plan.processes_per_host() - 1,
          ", or --all for every block"});
  }
  process.local_rank = rank.value_or(0);
  return value_or_fail(plan.find_block(process));
}

int run_env(const Arguments& arguments, Output& out) {
  for (const std::string_view every : {"all", "out-dir"}) {
    for (const std::string_view one : {"worker", "slice-id", "local-rank"})
      arguments.allow_one_of({every, one});
  }
  const Slice slice = slice_from(arguments);
  const Format format = value_or_fail(parse_format(arguments.choice("format")));
  const std::vector<std::string> hosts = hosts_from(arguments, slice);
  const Plan plan = plan_from(arguments, slice, hosts);
  require_representable(plan, format);

  if (const auto path = arguments.text("out-dir")) {
    write_files(plan, format, *path);
  } else if (arguments.has("all")) {
    print_all(plan, format, hosts, out);
  } else {
    detail::write_representable(out, chosen_block(arguments, plan, hosts), format);
  }
  out.flush();
  tell_notes(plan);
  return 0;
}

}  // namespace

Command env_command() {
  Words formats;
  for (const detail::FormatSyntax& syntax : detail::format_table) formats.push_back(syntax.name);
  return {"env",
          "SLICE",
          "The environment of one process, or of all",
          join({placement_options(),
                {
                    {"all", "", "Every process, in order and labelled"},
                    {"out-dir", "DIR", "Every process, in files named as slice0-worker1-rank2.sh"},
                    {"format", "NAME", "How to write a block", formats},
                },
                job_options()}),
          "tputopo env v4-32 --hosts 10.0.0.2,10.0.0.3,10.0.0.4,10.0.0.5 --all\n"
          "tputopo env v6e-16 --host-pattern 'job-{worker}.job' --worker 1 --format dotenv\n"
          "tputopo env v5p-8 --profile pjrt --out-dir env\n"
          "tputopo env v4-8 --profile split --chips-per-job 2 --local-rank 1",
          run_env};
}

}  // namespace tputopo::cli
