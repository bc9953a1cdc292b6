#include <algorithm>
#include <cstring>
#include <map>
#include <random>
#include <unordered_map>

#include "support.hpp"
#include "tputopo/env.hpp"

namespace {

using namespace tputopo;

/// Every canonical name, in `orders` different orders. With many, a branch predictor cannot learn the
/// sequence.
std::vector<std::string> shuffled_names(int orders) {
  std::vector<std::string> names;
  for (int i = 0; i < orders; ++i) {
    for (const Slice slice : named_slices()) names.emplace_back(slice.name());
  }
  std::shuffle(names.begin(), names.end(), std::mt19937{1});  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  return names;
}

template <int Orders>
void parse_baseline(benchmark::State& state) {
  const std::vector<std::string> names = shuffled_names(Orders);
  std::unordered_map<std::string, Slice> table;
  for (const Slice slice : named_slices()) table.emplace(slice.name(), slice);
  measure(state, [&] {
    for (const std::string& name : names) benchmark::DoNotOptimize(table.find(name)->second.chips());
  });
}

template <int Orders>
void parse_names(benchmark::State& state) {
  const std::vector<std::string> names = shuffled_names(Orders);
  measure(state, [&] {
    for (const std::string& name : names) benchmark::DoNotOptimize(parse(name)->chips());
  });
}

BENCHMARK(parse_baseline<1>)->Name("parse/baseline");
BENCHMARK(parse_names<1>)->Name("parse/tputopo");
BENCHMARK(parse_baseline<64>)->Name("parse_unpredictable/baseline");
BENCHMARK(parse_names<64>)->Name("parse_unpredictable/tputopo");

/// As launchers do it: each process builds its own variables from the host list.
std::map<std::string, std::string> block_afresh(const std::vector<std::string>& hosts, int worker, int rank) {
  std::string list;
  for (const std::string& host : hosts) {
    for (int port = 8476; port < 8480; ++port)
      list.append(list.empty() ? "" : ",").append(host).append(":").append(std::to_string(port));
  }
  std::map<std::string, std::string> block = {{"PJRT_DEVICE", "TPU"},
                                              {"PJRT_LOCAL_PROCESS_RANK", std::to_string(rank)},
                                              {"PJRT_LOCAL_PROCESS_COUNT", "4"},
                                              {"TPU_CHIPS_PER_PROCESS_BOUNDS", "1,1,1"},
                                              {"TPU_PROCESS_BOUNDS", "8,16,16"},
                                              {"CLOUD_TPU_TASK_ID", std::to_string(4 * worker + rank)},
                                              {"TPU_VISIBLE_CHIPS", std::to_string(rank)},
                                              {"TPU_PROCESS_PORT", std::to_string(8476 + rank)}};
  block.emplace("TPU_PROCESS_ADDRESSES", std::move(list));
  return block;
}

void blocks_baseline(benchmark::State& state) {
  const std::vector<std::string> hosts = pod_addresses(512);
  measure(state, [&] {
    for (int process = 0; process < 2048; ++process)
      benchmark::DoNotOptimize(block_afresh(hosts, process / 4, process % 4));
  });
}

void plan_and_blocks(benchmark::State& state, Slice slice) {
  const std::vector<std::string> hosts = pod_addresses(slice.hosts());
  measure(state, [&] {
    const auto plan = make_plan(Job{slice}.profile(Profile::pjrt).hosts(hosts));
    for (const Block& block : plan->blocks()) {
      for (const Variable variable : block) benchmark::DoNotOptimize(variable);
    }
  });
}

BENCHMARK(blocks_baseline)->Name("blocks/baseline");
BENCHMARK_CAPTURE(plan_and_blocks, large, "v4-4096"_tpu)->Name("blocks/tputopo");
BENCHMARK_CAPTURE(plan_and_blocks, small, "v4-16"_tpu)->Name("blocks_of_v4-16");

void write_all(const Plan& plan, Format format, std::string& text) {
  text.clear();
  for (const Block& block : plan.blocks())
    benchmark::DoNotOptimize(write_block(text, block, format).has_value());
}

void write_blocks(benchmark::State& state, Format format, bool baseline) {
  const std::vector<std::string> hosts = pod_addresses(512);
  const Plan plan = *make_plan(Job{"v4-4096"_tpu}.profile(Profile::pjrt).hosts(hosts));
  std::string text;
  write_all(plan, format, text);
  const std::string saved = text;
  measure(state, [&] {
    if (baseline) std::memcpy(text.data(), saved.data(), saved.size());
    if (!baseline) write_all(plan, format, text);
    benchmark::ClobberMemory();
  });
  state.counters["MB"] = static_cast<double>(text.size()) / 1e6;
}

BENCHMARK_CAPTURE(write_blocks, copy, Format::json, true)->Name("write/baseline");
BENCHMARK_CAPTURE(write_blocks, sh, Format::sh, false)->Name("write/sh");
BENCHMARK_CAPTURE(write_blocks, json, Format::json, false)->Name("write/json");

}  // namespace
