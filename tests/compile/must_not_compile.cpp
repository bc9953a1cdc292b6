// With no case defined this compiles. Each case must not, and CMakeLists.txt has the message that it must
// give.
#include <iterator>
#include <map>
#include <sstream>
#include <unordered_set>

#include "tputopo/topology.hpp"

using namespace tputopo;

int main() {
  const Job job{"v4-8"_tpu};
#if defined(CASE_SIZE)
  auto slice = "v4-12"_tpu;
#elif defined(CASE_GENERATION)
  auto slice = "tpu9-8"_tpu;
#elif defined(CASE_AMBIGUOUS)
  auto slice = "v5-8"_tpu;
#elif defined(CASE_SHAPE)
  auto slice = "v4-3x3x3"_tpu;
#elif defined(CASE_MALFORMED)
  auto slice = "four"_tpu;
#elif defined(CASE_FORGED_SLICE)
  Slice slice{Generation::v4, Bounds{3, 3, 3}, 4, false};
#elif defined(CASE_TEMPORARY_RESULT)
  auto block = make_plan(job)->block(0);
#elif defined(CASE_TEMPORARY_PLAN)
  (*make_plan(job)).blocks();
#elif defined(CASE_TEMPORARY_HOSTS)
  auto dangling = job.hosts(std::vector<std::string>{"a"});
#elif defined(CASE_UNORDERED_HOSTS)
  const std::unordered_set<std::string> hosts{"a"};
  auto shuffled = job.hosts(hosts);
#elif defined(CASE_STREAM_OF_HOSTS)
  struct Words {
    std::istream& in;
    std::istream_iterator<std::string> begin() const { return in; }
    std::istream_iterator<std::string> end() const { return {}; }
  };
  std::istringstream text{"a"};
  const Words words{text};
  auto read_once = job.hosts(words);
#elif defined(CASE_NUMBER_AS_VALUE)
  const std::map<std::string, int> variables{{"SEED", 0}};
  auto null_text = job.extra_variables(variables);
#elif defined(CASE_TEXT_AS_CHIPS)
  auto letters = job.chips("0,1");
#elif defined(CASE_HOLDS)
  static constexpr auto plan = make_fixed_plan<1024>(Job{"v4-32"_tpu}.hosts("a,b,c"));
  static_assert(holds<plan>());
#elif defined(CASE_HOLDS_OF_NOTHING)
  static constexpr auto report = check(Cluster{});
  static_assert(holds<report>());
#elif defined(CASE_MISSPELT_CODE)
  static_assert(!check(Cluster{"v4-8"}).has("host_count"));
#elif defined(CASE_FAILED_RESULT)
  constexpr Slice slice = *parse("v4-12");
#endif
  return make_plan(job) ? 0 : 1;
}
