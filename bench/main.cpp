// Runs the benchmarks, then prints each one's time as a ratio to its baseline's in the same run.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <new>

#include "support.hpp"

namespace {

std::size_t allocation_count = 0;

class RatioReporter : public benchmark::ConsoleReporter {
 public:
  RatioReporter() : ConsoleReporter(OO_None) {}

  void ReportRuns(const std::vector<Run>& runs) override {
    ConsoleReporter::ReportRuns(runs);
    for (const Run& run : runs) {
      if (run.run_type != Run::RT_Iteration || run.iterations == 0) continue;
      seconds_[run.run_name.function_name].push_back(run.real_accumulated_time /
                                                     static_cast<double>(run.iterations));
    }
  }

  void Finalize() override {
    std::printf("\nMedian time over the baseline's:\n");
    for (const auto& [name, times] : seconds_) {
      const auto baseline = seconds_.find(name.substr(0, name.find('/')) + "/baseline");
      if (baseline == seconds_.end() || baseline->first == name) continue;
      const double ratio = median(times) / median(baseline->second);
      std::printf(ratio < 0.1 ? "%-32s 1/%.0f\n" : "%-32s %.2f\n", name.c_str(),
                  ratio < 0.1 ? 1 / ratio : ratio);
    }
  }

 private:
  static double median(std::vector<double> values) {
    std::sort(values.begin(), values.end());
    return values[values.size() / 2];
  }

  std::map<std::string, std::vector<double>> seconds_;
};

}  // namespace

std::size_t allocations() { return allocation_count; }

// Not inlined, or g++ would see a pointer from operator new reach free().
[[gnu::noinline]] void* operator new(std::size_t size) {
  ++allocation_count;
  if (void* memory = std::malloc(size)) return memory;
  std::abort();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  RatioReporter reporter;
  benchmark::RunSpecifiedBenchmarks(&reporter);
}
