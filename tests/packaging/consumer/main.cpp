// A launcher that embeds tputopo. With other.cpp it also shows that two translation units link.
#include <cstdio>
#include <tputopo/topology.hpp>

int hosts_of_other_unit();

int main() {
  using namespace tputopo::literals;
  const auto plan = tputopo::make_plan(tputopo::Job{"v4-32"_tpu}.hosts("a,b,c,d"));
  const bool ok = tputopo::check(tputopo::read_dump(*to_string(plan->block(3), tputopo::Format::sh))).ok();
  std::printf("%d %d %s\n", plan->processes(), hosts_of_other_unit(), ok ? "ok" : "bad");
}
