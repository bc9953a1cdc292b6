// Every public value gives fmt and std::format the text that it gives a stream.
#include <iostream>
#include <sstream>

#if defined(WITH_FMT)
#define FMT_HEADER_ONLY
#include <fmt/format.h>
#ifdef WITH_RANGES
#include <fmt/ranges.h>
#endif
using fmt::format;
#elif defined(WITH_STD)
#include "tputopo/format.hpp"
using std::format;
#else
#include <string>
template <class Value>
std::string format(const char* /*pattern*/, const Value& value) {
  return format_as(value);
}
#endif

#include "tputopo/detect.hpp"
#include "tputopo/topology.hpp"

using namespace tputopo;

template <class... Values>
int count_agreeing(const Values&... values) {
  const auto agrees = [](const auto& value) {
    std::ostringstream streamed;
    streamed << value;
    const std::string formatted = format("{}", value);
    if (formatted != streamed.str()) std::cout << formatted << " is not " << streamed.str() << '\n';
    return formatted == streamed.str() && !formatted.empty() ? 1 : 0;
  };
  return (agrees(values) + ...);
}

int main() {  // NOLINT(bugprone-exception-escape)
  const Slice slice = "v4-4x4x16"_tpu;
  const JobSpec spec{"v4-16"_tpu, Profile::pjrt, {"a", "b"}};
  const Result<Plan> plan = spec.plan();
  const Block block = plan->block(1, 2);
  const Cluster cluster{"v4-32", "", "", -30};
  const Dump dump = read_dump("TPU_WORKER_ID=-1");
  const Report report = check(dump);
  const Mesh mesh = *make_mesh(slice, {{"data", -1}, {"tensor", 4}});
  const MeshLayout layout{mesh};
  const Device device = *device_by_id(slice, 7);
  std::cout << count_agreeing(
                   slice, slice.name(), slice.generation(), slice.host_bounds(), slice.wrap(), device,
                   device.coords, parse("v4-8"), parse("v4-12"), parse("v4-12").error(),
                   parse("v4-12").error().nearest(), ErrorCode::host_count, Dialect{}, Profile::xrt_node,
                   Format::k8s, Port::base, spec, spec.job(), plan, *plan, plan->notes()[0], block,
                   block.process(), *block.begin(), *make_tiling(slice, "4x4x4"), cluster,
                   cluster.accelerator, check(cluster), dump, report, report.verdict(), report.findings()[0],
                   report.findings()[0].where, Severity::note, Notice{Severity::note, "text"},
                   Detection{slice}, mesh, mesh.axis(0), layout, layout[1], layout.cost(0), MeshOrder::rings)
            << " agree\n";
#if defined(WITH_FMT) || defined(WITH_STD)
  std::cout << format("[{:>7}] [{:<6}] {}\n", "v4-8"_tpu, Profile::pjrt, std::string{"plain"});
#endif
}
