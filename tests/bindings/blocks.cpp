// Reads a job from each line of standard input, with tabs between its fields, and prints its blocks or its
// error. It uses the headers alone, for the comparison with the other three interfaces.
#include <iostream>
#include <sstream>
#include <tputopo/topology.hpp>

namespace {

std::string outcome_of(const std::string& line) {
  std::vector<std::string> field;
  std::istringstream fields{line};
  for (std::string text; std::getline(fields, text, '\t');) field.push_back(text);
  const auto slice = tputopo::parse(field[0]);
  if (!slice) return std::string{name_of(slice.error().code())} + '\n';
  auto job = tputopo::Job{*slice}
                 .profile(*tputopo::parse_profile(field[1]))
                 .hosts(field[2])
                 .extra_variables({{field[3], field[4]}});
  if (field[5] != "None") job = job.num_slices(std::stoi(field[5]));
  if (field[6] != "None") job = job.chips_per_job(std::stoi(field[6]));
  if (field[7] != "None") job = job.port(tputopo::Port::base, std::stoi(field[7]));
  const auto plan = make_plan(job);
  if (!plan) return std::string{name_of(plan.error().code())} + '\n';
  std::string blocks;
  for (const tputopo::Block& block : plan->blocks()) blocks += *to_string(block, tputopo::Format::json);
  return blocks;
}

}  // namespace

int main() {
  for (std::string line; std::getline(std::cin, line);) std::cout << outcome_of(line) << '\0';
}
