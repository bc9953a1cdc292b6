// Starts a process for each chip of this host, each with its own environment.
// Usage: launcher SLICE HOST,HOST,... THIS_HOST /path/to/program [ARGUMENT...]
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <iostream>
#include <set>
#include <tputopo/topology.hpp>

template <class Reason>
int refuse(const Reason& reason) {
  std::cerr << reason << '\n';
  return 2;
}

int main(int argc, char** argv, char** parent_environment) {
  if (argc < 5) return refuse("usage: launcher SLICE HOST,HOST,... THIS_HOST /path/to/program [ARGUMENT...]");
  const auto slice = tputopo::parse(argv[1]);
  if (!slice) return refuse(slice.error());
  const auto plan = tputopo::make_plan(tputopo::Job{*slice}.profile(tputopo::Profile::pjrt).hosts(argv[2]));
  if (!plan) return refuse(plan.error());
  const auto blocks = plan->blocks_of_host(argv[3]);
  if (!blocks) return refuse(blocks.error());
  for (const tputopo::Note& note : plan->notes()) std::cerr << "note: " << note << '\n';

  std::set<pid_t> running;
  bool failed = false;
  for (const tputopo::Block& block : *blocks) {
    const tputopo::Environment environment =
        block.merged_over(parent_environment);  // Before fork: it allocates.
    const pid_t child = fork();
    if (child == 0) {
      execve(argv[4], argv + 4, environment.envp());
      _exit(127);
    }
    if (child > 0) running.insert(child);
    failed = failed || child < 0;
  }
  for (bool stopped = false; !running.empty();) {
    // The others would wait for a failed rank for ever, on hardware that is paid by the hour.
    if (failed && !stopped) {
      for (const pid_t child : running) kill(child, SIGTERM);
      stopped = true;
    }
    int status = 0;
    running.erase(wait(&status));
    failed = failed || status != 0;
  }
  return failed ? 1 : 0;
}
