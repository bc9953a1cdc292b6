// Writes worker-0.env, worker-1.env, ... into the current directory.
// Usage: env_files SLICE HOST,HOST,...
#include <fstream>
#include <iostream>
#include <string>
#include <tputopo/topology.hpp>

int main(int argc, char** argv) {
  const auto slice = tputopo::parse(argc > 1 ? argv[1] : "");
  const auto plan =
      slice ? tputopo::make_plan(tputopo::Job{*slice}.hosts(argc > 2 ? argv[2] : "")) : slice.error();
  if (!plan) {
    std::cerr << plan.error() << '\n';
    return 2;
  }
  for (const tputopo::Block& block : plan->blocks()) {
    const std::string name = "worker-" + std::to_string(block.process().worker) + ".env";
    std::ofstream file{name};
    if (!(file << *tputopo::to_string(block, tputopo::Format::sh) << std::flush)) {
      std::cerr << "cannot write " << name << '\n';
      return 2;
    }
    std::cout << name << ": " << block.size() << " variables\n";
  }
}
