// A block of v4-4096 within the compilers' default constexpr limits.
#include "tputopo/env.hpp"

namespace {

using namespace tputopo;

constexpr Text<8192> pod_addresses() {
  Text<8192> list;
  for (int i = 0; i < 512; ++i) list.write({i == 0 ? "" : ",", "10.0.", i / 250, ".", i % 250 + 1});
  return list;
}

constexpr Text<8192> hosts = pod_addresses();
constexpr auto plan = make_fixed_plan<32768>(Job{"v4-4096"_tpu}.profile(Profile::pjrt).hosts(hosts));
static_assert(plan->block(511, 3)["CLOUD_TPU_TASK_ID"] == "2047");
static_assert(plan->block(511, 3)["TPU_PROCESS_ADDRESSES"].size() == 31819);
static_assert(to_text<33000>(plan->block(511, 3), Format::sh)->size() > 31819);

}  // namespace
