// Blocks against what the launchers' own code and real machines gave.
#include "support.hpp"

namespace {

/// The text of a value in a line of compact JSON, up to `end`.
std::string json_field(const std::string& line, const std::string& key, const char* end = ",}") {
  const std::size_t at = line.find('"' + key + "\":");
  if (at == std::string::npos) return "0";
  const std::size_t start = line.find_first_not_of("\"{", at + key.size() + 3);
  return line.substr(start, line.find_first_of(end, start) - start);
}

Slice slice_of_row(const std::string& line) { return *parse(json_field(line, "accelerator", "\"")); }

/// The variables of a row's process as they stand in our JSON, without the braces.
std::string variables_for_row(const std::string& line, const Job& job) {
  const Plan plan = *make_plan(job);
  const Block block =
      plan.block(std::stoi(json_field(line, "worker")), std::stoi(json_field(line, "local_rank")));
  return json_field(*to_string(block, Format::json), "env", "}");
}

void check_has_each(const std::string& ours, const std::string& theirs) {
  for (std::size_t start = 0, end = 0; end != std::string::npos; start = end + 3) {
    end = theirs.find("\",\"", start);
    const std::string variable = theirs.substr(start, end == std::string::npos ? end : end + 1 - start);
    CAPTURE(variable, ours);
    if (variable != R"(JAX_PLATFORMS":"")") CHECK(mentions('"' + ours, '"' + variable));
  }
}

}  // namespace

TEST_CASE("xla_dist's and torch_xla's blocks, byte for byte and in order") {
  int rows = 0;
  for (const std::string file : {"xrt", "xrt-node", "pjrt", "pjrt-newer"}) {
    for (const std::string& line : data_lines("blocks/" + file + ".jsonl")) {
      CAPTURE(line.substr(0, 70));
      const Slice slice = slice_of_row(line);
      const std::vector<std::string> hosts = addresses(std::stoi(json_field(line, "hosts")));
      const std::vector<std::string> nodes = addresses(file == "xrt-node" ? slice.hosts() : 0, "10.1.");
      const Profile profile = *parse_profile(file == "pjrt-newer" ? "pjrt" : file);
      const std::string ours =
          variables_for_row(line, Job{slice}.profile(profile).hosts(hosts).service_hosts(nodes));
      const std::string theirs = json_field(line, "env", "}");
      CHECK((profile == Profile::pjrt ? mentions(ours, theirs) : ours == theirs));
      ++rows;
    }
  }
  CHECK(rows == 296);
}

TEST_CASE("parts of a host agree with llama-2-jax and Ray") {
  int rows = 0;
  for (const std::string file : {"split-llama", "split-ray"}) {
    for (const std::string& line : data_lines("blocks/" + file + ".jsonl")) {
      const Slice slice = slice_of_row(line);
      if (json_field(line, "n_devices") == "null") continue;
      const int chips = std::stoi(json_field(line, "chips_per_job")) +
                        std::stoi(json_field(line, "n_devices")) / slice.devices_per_chip();
      if (chips >= slice.chips_per_host()) continue;
      Job job = Job{slice}.profile(Profile::split).chips_per_job(chips);
      // A report from hardware shows Ray's pair to be wrong on this host.
      if (slice == "v5e-4"_tpu && chips == 2) job = job.job_bounds({1, 2, 1});
      check_has_each(variables_for_row(line, job), json_field(line, "env", "}"));
      ++rows;
    }
  }
  CHECK(rows > 150);
}

TEST_CASE("GKE's environments") {
  const auto check_capture = [](const std::string& name, const Block& block) {
    for (const std::string& line : data_lines("captures/" + name + ".env.txt")) {
      const std::size_t equals = line.find('=');
      if (line != "JOB_COMPLETION_INDEX=0") CHECK(block[line.substr(0, equals)] == line.substr(equals + 1));
    }
  };
  const Plan v6e = *make_plan(Job{"v6e-16"_tpu}.num_slices(1).hosts(
      "job-slice-job-0-0.job,job-slice-job-0-1.job,job-slice-job-0-2.job,job-slice-job-0-3.job"));
  check_capture("v6e-16.gke", v6e.block(0));
  const Plan four_hosts = *make_plan(Job{"tpu7x-32"_tpu}.hosts("a,b,c,d"));
  check_capture("tpu7x-32.gke", four_hosts.block(0));
  const Plan halves = *make_plan(Job{"tpu7x-8"_tpu}.processes_per_host(2));
  check_capture("tpu7x-8.gke-numa0", halves.block(0, 0));
  check_capture("tpu7x-8.gke-numa1", halves.block(0, 1));
}

TEST_CASE("the tpu-env of a v4-256") {
  const std::vector<std::string> hosts = addresses(32);
  const Plan plan = *make_plan(Job{"v4-256"_tpu}.hosts(hosts));
  const Block block = plan.block(0);
  // The block gives these under GKE's names: torch_xla breaks on host-level bounds under the new ones.
  Row ours = {{"ACCELERATOR_TYPE", "TPU_ACCELERATOR_TYPE"},
              {"TOPOLOGY", "TPU_TOPOLOGY"},
              {"WORKER_ID", "TPU_WORKER_ID"},
              {"TPU_PROCESS_BOUNDS", "TPU_HOST_BOUNDS"},
              {"TPU_CHIPS_PER_PROCESS_BOUNDS", "TPU_CHIPS_PER_HOST_BOUNDS"}};
  for (const std::string& line : data_lines("captures/v4-256.tpu-env.txt")) {
    const std::string key = line.substr(0, line.find(':'));
    const std::string value = split_at(line, '\'')[1];
    if (key == "TYPE") CHECK(*parse_generation(value) == Generation::v4);
    if (key != "TYPE" && key != "NODE_ID") CHECK(block[ours.count(key) == 0 ? key : ours[key]] == value);
  }
}
