// clang must warn of each line that is marked, and of no other.
#include <map>
#include <string>
#include <vector>

#include "tputopo/env.hpp"

using namespace tputopo;

// NOLINTBEGIN(clang-diagnostic-*,clang-analyzer-core.StackAddressEscape,bugprone-exception-escape)
constexpr Job job{"v4-16"_tpu};

Job over_a_local_string() {
  const std::string hosts = "a,b";
  return job.hosts(hosts);  // Dangles.
}
Job over_a_local_array() {
  const std::string_view names[] = {"A", "B"};
  return job.unset(names);  // Dangles.
}
Job over_a_local_map() {
  const std::map<std::string, std::string> variables{{"A", "1"}};
  return job.extra_variables(variables);  // Dangles.
}
Job over_a_local_worker_map() {
  const std::vector<int> indexes{1, 0};
  return job.worker_map(indexes);  // Dangles.
}
Job of_a_local_spec() {
  const JobSpec spec{"v4-8"_tpu};
  return spec.job();  // Dangles.
}
Block of_a_local_plan() {
  const auto plan = make_plan(job);
  return plan->block(0);  // Dangles.
}
auto all_of_a_local_plan() {
  const auto plan = make_plan(job);
  return plan->blocks();  // Dangles.
}
auto those_of_a_host() {
  const auto plan = make_plan(job);
  return plan->blocks_of_host("a");  // Dangles.
}

Job over_a_view(std::string_view hosts) { return job.hosts(hosts); }
Job over_a_pointer(const char* hosts) { return job.hosts(hosts); }
Job over_a_literal() { return job.hosts("a,b"); }
Job over_the_callers(const std::vector<std::string>& hosts) { return job.hosts(hosts); }
Job over_a_braced_list(const std::string& host) { return job.hosts({host + "-0", host + "-1"}); }
Block of_the_callers(const Plan& plan) { return plan.block(0); }
// NOLINTEND(clang-diagnostic-*,clang-analyzer-core.StackAddressEscape,bugprone-exception-escape)
