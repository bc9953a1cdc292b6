// What the benchmarks share. One named GROUP/baseline is the baseline of the others in GROUP.
#pragma once

#include <benchmark/benchmark.h>

#include <cstddef>
#include <string>
#include <vector>

/// How often operator new has run.
std::size_t allocations();

inline std::vector<std::string> pod_addresses(int count) {
  std::vector<std::string> hosts;
  hosts.reserve(static_cast<std::size_t>(count));
  for (int i = 0; i < count; ++i)
    hosts.push_back("10.0." + std::to_string(i / 250) + "." + std::to_string(i % 250 + 1));
  return hosts;
}

/// Times `body`, and reports its allocations.
template <class Body>
void measure(benchmark::State& state, Body body) {
  const std::size_t before = allocations();
  while (state.KeepRunning()) body();
  state.counters["allocations"] = {static_cast<double>(allocations() - before),
                                   benchmark::Counter::kAvgIterations};
}
