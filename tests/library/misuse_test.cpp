// What a careless caller meets: doubts about hosts, checks of nothing, and text that tells values apart.
#include "support.hpp"

namespace {

constexpr auto two_slices = make_fixed_plan<2048>(Job{"v4-16"_tpu}.hosts("a,b,c,d").num_slices(2));
static_assert(holds<two_slices>());
static_assert(two_slices->blocks_of_host("D")->at(0).process() == Process{1, 1, 0});
constexpr auto reversed = make_fixed_plan<1024>(Job{"v4-16"_tpu}.hosts("w-1,w-0"));
static_assert(reversed->notes()[0].code == "host-order");

constexpr auto quota = check(Cluster{"v4-32", "", "", {}, {}, {}, {}, {}, /*chips=*/16});
static_assert(holds<quota>());
static_assert(check(Cluster{"v4-32", "", "", {}, {}, {}, {}, {}, /*chips=*/32}).has("chip-count"));
static_assert(!check(Cluster{"v5p"}).ok() && !check(Cluster{"v5p"}).has_errors());

std::string note_codes(const Job& job) {
  std::string codes;
  const Plan plan = *make_plan(job);
  for (const Note& note : plan.notes()) codes.append(note.code);
  return codes;
}

}  // namespace

TEST_CASE("a plan doubts the hosts that the command does") {
  const Job job{"v4-16"_tpu};
  for (const char* hosts :
       {"localhost,10.0.0.3", "10.0.0.2,127.0.0.1", "10.0.0.2,10.0.0.3O", "a,null", "None,b"})
    CHECK(note_codes(job.hosts(hosts)) == "odd-host");
  for (const char* hosts : {"w-10,w-2", "w-1,w-0"}) CHECK(note_codes(job.hosts(hosts)) == "host-order");
  for (const char* hosts :
       {"10.0.0.10,10.0.0.2", "127.0.0.1,localhost", "node417,node300", "j-2x,j-1y", "b,a"})
    CHECK(note_codes(job.hosts(hosts)).empty());
  CHECK(note_codes(job.hosts("c,d").num_slices(2).coordinator("localhost", 1)) == "odd-host");
  CHECK(check(read_dump("TPU_WORKER_HOSTNAMES=localhost,10.0.0.3\nTPU_WORKER_ID=0")).has("odd-host"));
}

TEST_CASE("a host finds its blocks by its name") {
  const JobSpec spec{"v4-16"_tpu, Profile::pjrt, {"c", "d"}, {}, 2, "a", 1};
  const Plan plan = *spec.plan();
  const auto blocks = *plan.blocks_of_host("d");
  CHECK(blocks.size() == 4);
  CHECK(blocks[3].process() == Process{1, 1, 3});
  CHECK(plan.block(1).process().slice == 1);
  check_refused(plan.blocks_of_host(""), ErrorCode::out_of_range, "has no host ''");
  const Plan sweep = *JobSpec{"v4-16"_tpu, Profile::split}.plan();
  check_refused(sweep.blocks_of_host("localhost"), ErrorCode::out_of_range, "lists no hosts");
}

TEST_CASE("every format is read back") {
  const std::string tricky = "\",\"TPU_WORKER_ID\":\"7\\";
  const Plan plan = *make_plan(Job{"v4-16"_tpu}.hosts("a,b").extra_variables({{"NOTE", tricky + "."}}));
  for (const Format format : all_formats) {
    CAPTURE(format);
    const std::string first = *to_string(plan.block(0), format);
    CHECK(format_as(read_dump(first)) == format_as(dump_of(plan.block(0))));
    for (const Report& report : check_together(read_dumps(first + *to_string(plan.block(1), format))))
      CHECK(report);
    CHECK(check_together(read_dumps(first + first)).back().has("duplicate-process"));
  }
}

TEST_CASE("values that differ print differently") {
  CHECK(format_as("v4-4x4x16"_tpu) == "v4-4x4x16");
  CHECK(format_as("v4-512"_tpu) == "v4-512");
  JobSpec spec{"v4-16"_tpu, Profile::pjrt, {"a", "b"}};
  spec.worker_map = {{1, 0}};
  spec.ports[Port::base] = 9000;
  spec.extra_variables = {{"SEED", "7"}};
  CHECK(format_as(spec) ==
        "slice=v4-16 profile=pjrt hosts=a,b worker_map=1,0 ports[base]=9000 extra_variables[SEED]=7");
}

TEST_CASE("a cluster copies any text, and never passes on the start of a long one") {
  std::string name = "v4-32";
  const Cluster cluster{name.c_str(), static_cast<const char*>(nullptr)};
  name = "v4-12";
  CHECK(check(cluster));
  CHECK(check(Cluster{"v4-32" + std::string(500, ' ') + "x"}).has("invalid-accelerator"));
}
