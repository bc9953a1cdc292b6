// What must hold of every slice, and of seeded random jobs.
#include <random>

#include "support.hpp"

namespace {

/// The first process whose id or address is out of place, or -1.
int first_misplaced_process(const Plan& plan, const std::vector<std::string>& hosts) {
  const std::vector<std::string> list = split_at(std::string{plan.block(0)["TPU_PROCESS_ADDRESSES"]}, ',');
  if (static_cast<int>(list.size()) != plan.processes()) return 0;
  std::size_t index = 0;
  for (const Block& block : plan.blocks()) {
    const std::string host =
        hosts.size() == 1 ? "localhost" : hosts[static_cast<std::size_t>(block.process().worker)];
    if (block["CLOUD_TPU_TASK_ID"] != std::to_string(index) ||
        list[index] != host + ':' + std::string{block["TPU_PROCESS_PORT"]}) {
      return static_cast<int>(index);
    }
    ++index;
  }
  return -1;
}

/// A random job, with the hosts that it views.
struct RandomJob {
  RandomJob(std::mt19937& random, const std::vector<Slice>& slices) {
    const auto pick = [&random](int count) {
      return static_cast<int>(random() % static_cast<unsigned>(count));
    };
    const Slice slice = slices[random() % slices.size()];
    const auto profile = static_cast<Profile>(pick(6));
    const int count = pick(3) == 0 ? 1 + pick(3) : 0;
    hosts = addresses(slice.hosts() * (count == 0 ? 1 : count));
    job = Job{slice}.profile(profile).hosts(hosts);
    if (count != 0) job = job.num_slices(count);
    if (profile == Profile::xrt_node) job = job.service_hosts(nodes = addresses(slice.hosts(), "10.1."));
    if (profile == Profile::split) job = job.chips_per_job(1 << pick(4));
    if (profile == Profile::host && pick(2) == 0) job = job.processes_per_host(2);
    if (pick(4) == 0) job = job.port(Port::base, 8000 + pick(600));
  }

  std::vector<std::string> hosts;
  std::vector<std::string> nodes;
  Job job{"v4-8"_tpu};
};

void check_plan_passes(const Plan& plan) {
  std::vector<Dump> dumps;
  for (const Block& block : plan.blocks()) dumps.push_back(dump_of(block));
  for (const Report& report : check_together(dumps)) {
    if (report.verdict() != Verdict::consistent) FAIL(report);
  }
}

}  // namespace

TEST_CASE("on every slice, task ids count up once and each process finds its own address") {
  for (const Slice slice : every_slice()) {
    CAPTURE(slice, slice.topology());
    const std::vector<std::string> hosts = addresses(slice.hosts());
    const Plan plan = *make_plan(Job{slice}.profile(Profile::pjrt).hosts(hosts));
    const std::string grid =
        slice.chip_bounds().text().c_str() + std::string{slice.generation() >= Generation::tpu7x ? ",2" : ""};
    CHECK(plan.block(0)["TPU_PROCESS_BOUNDS"] == grid);
    // Ids and addresses depend on the size alone, not on its shape.
    if (slice.has_default_topology()) CHECK(first_misplaced_process(plan, hosts) == -1);
  }
}

TEST_CASE("a valid plan passes check, and its fixed twin is equal") {
  std::vector<Slice> small;
  for (const Slice slice : every_slice()) {
    if (slice.hosts() <= 8) small.push_back(slice);
  }
  std::mt19937 random{20240607};  // NOLINT(cert-msc32-c,cert-msc51-cpp): the cases must repeat.
  int valid = 0;
  for (int round = 0; round < 600; ++round) {
    const RandomJob made{random, small};
    const Result<Plan> plan = make_plan(made.job);
    const auto fixed = make_fixed_plan<8192>(made.job);
    REQUIRE(static_cast<bool>(plan) == static_cast<bool>(fixed));
    if (!plan) continue;
    ++valid;
    CAPTURE(round, plan->slice(), name_of(plan->profile()));
    check_plan_passes(*plan);
    const Process last{plan->num_slices() - 1, plan->slice().hosts() - 1, plan->processes_per_host() - 1};
    CHECK(*to_string(*plan->find_block(last), Format::json) ==
          *to_string(*fixed->find_block(last), Format::json));
    for (const Format format : {Format::sh, Format::fish, Format::dotenv, Format::docker}) {
      CHECK(check(read_dump(*to_string(*plan->find_block(last), format))).verdict() == Verdict::consistent);
    }
  }
  CHECK(valid > 150);
}
