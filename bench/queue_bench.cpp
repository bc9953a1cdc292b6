// The queue of `exec --jobs-file`.
#include <algorithm>
#include <random>

#include "processes.hpp"

namespace {

constexpr int queued_jobs = 1000;
constexpr std::size_t queue_slots = 8;

Words queue_of(const Scratch& file, const char* program) {
  return {TPUTOPO_COMMAND, "exec", "v6e-8", "--profile", "split", "--jobs-file", file.path, "--", program};
}

/// In milliseconds: most are short, and one in ten is ten times as long.
std::vector<int> job_lengths() {
  std::mt19937 random{32};  // NOLINT(cert-msc32-c,cert-msc51-cpp): each run must have the same jobs.
  std::vector<int> lengths(queued_jobs);
  for (int& length : lengths) length = (20 + static_cast<int>(random() % 60)) * (random() % 10 == 0 ? 10 : 1);
  return lengths;
}

/// What the jobs would take in this order if it cost nothing to start one.
void ideal_queue(benchmark::State& state) {
  std::vector<int> ends(queue_slots);
  for (const int length : job_lengths()) *std::min_element(ends.begin(), ends.end()) += length;
  while (state.KeepRunning()) state.SetIterationTime(*std::max_element(ends.begin(), ends.end()) / 1000.0);
}

void mixed_queue(benchmark::State& state) {
  std::string lines;
  for (const int length : job_lengths()) lines += std::to_string(length / 1000.0) + "\n";
  const Scratch file{"lengths", lines};
  time_process(state, queue_of(file, "sleep"));
}

void start_jobs(benchmark::State& state, bool by_xargs) {
  std::string lines;
  for (int i = 0; i < queued_jobs; ++i) lines += "job\n";
  const Scratch file{"jobs", lines};
  time_process(state,
               by_xargs ? Words{"xargs", "-a", file.path, "-n1", "-P8", "true"} : queue_of(file, "true"));
}

BENCHMARK(ideal_queue)->Name("queue/baseline")->UseManualTime()->Iterations(1);
BENCHMARK(mixed_queue)->Name("queue/tputopo")->UseRealTime()->Iterations(1);
BENCHMARK_CAPTURE(start_jobs, xargs, true)->Name("queue_start/baseline")->UseRealTime();
BENCHMARK_CAPTURE(start_jobs, tputopo, false)->Name("queue_start/tputopo")->UseRealTime();

}  // namespace
