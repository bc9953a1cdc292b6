#include "commands/commands.hpp"
#include "io/failure.hpp"
#include "options/job_options.hpp"
#include "options/placement.hpp"
#include "options/slice_options.hpp"

namespace tputopo::cli {
namespace {

int run_hosts(const Arguments& arguments, Output& out) {
  const Placement job = placement_from(arguments);
  const std::optional<int> only = arguments.number("slice-id");
  if (only) value_or_fail(job.plan.find_block({*only, 0, 0}));
  for (const Block& block : job.plan.blocks()) {
    const Process process = block.process();
    if (process.local_rank == 0 && only.value_or(process.slice) == process.slice)
      out.write({block.host(), "\n"});
  }
  return 0;
}

}  // namespace

Command hosts_command() {
  return {"hosts",
          "SLICE",
          "The hosts in worker order, one a line",
          join({hosts_options(), {job_option("num-slices"), job_option("coordinator")}, slice_options()}),
          "tputopo hosts v4-32 --host-pattern 'job-{worker}.job'\n"
          "tputopo hosts v4-16 --hosts a,b,c,d --num-slices 2 --slice-id 1",
          run_hosts};
}

}  // namespace tputopo::cli
