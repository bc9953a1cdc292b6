// A cluster's settings, checked while compiling. Change the hosts to 4 and the build fails with the reason.
#include <iostream>
#include <tputopo/topology.hpp>

constexpr tputopo::Cluster training_cluster() {
  tputopo::Cluster cluster;
  cluster.accelerator = "v5p-16";
  cluster.machine_type = "ct5p-hightpu-4t";
  cluster.hosts = 2;
  cluster.world_size = 8;
  return cluster;
}

constexpr auto report = tputopo::check(training_cluster());
static_assert(tputopo::holds<report>());

int main() {
  // At run time, print the report.
  tputopo::Cluster doubled = training_cluster();
  doubled.hosts = 4;
  std::cout << tputopo::check(doubled) << '\n';
}
