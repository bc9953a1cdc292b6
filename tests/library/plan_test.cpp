#include <array>
#include <thread>

#include "support.hpp"

TEST_CASE("hosts that cannot work") {
  const Job two{"v4-16"_tpu};
  check_refused(make_plan(two), ErrorCode::host_count, "v4-16 needs 2 hosts, but 0 were given");
  check_refused(make_plan(two.hosts("a,b").num_slices(2)), ErrorCode::host_count, "need 4 hosts");
  check_refused(make_plan(Job{"v6e-8"_tpu}.hosts("a,b")), ErrorCode::host_count, "4 chips per host");
  check_refused(make_plan(Job{"v4-8"_tpu}.profile(Profile::xrt)), ErrorCode::host_count, "needs 1 host");
  check_refused(make_plan(Job{"v3-8"_tpu}.profile(Profile::xrt_node).hosts("a")), ErrorCode::host_count,
                "service host");
  check_refused(make_plan(two.hosts("node,NODE")), ErrorCode::duplicate_host, "'NODE'");
  const Row faults = {{"b:8471", "port"},
                      {"fe80::1", "IPv6"},
                      {"[::1]", "IPv6"},
                      {"", "empty"},
                      {"b c", "space"},
                      {"10.0.0.256", "IPv4"},
                      {"10.0.1", "IPv4"},
                      {"$(b)", "not a host name"},
                      {"-b", "not a host name"},
                      {"b..c", "not a host name"},
                      {std::string(254, 'b'), "253"},
                      {std::string(64, 'b'), "63"}};
  for (const auto& [host, words] : faults) {
    const std::array<std::string, 2> hosts = {"a", host};
    check_refused(make_plan(two.hosts(hosts)), ErrorCode::invalid_host, words);
  }
}

TEST_CASE("ports, ranges and profiles that cannot work") {
  const Job host{"v4-8"_tpu};
  const Job pjrt = host.profile(Profile::pjrt);
  CHECK(make_plan(pjrt.port(Port::base, 65532)));
  check_refused(make_plan(pjrt.port(Port::base, 65533)), ErrorCode::invalid_port, "start at 65532");
  check_refused(make_plan(pjrt.port(Port::base, 0)), ErrorCode::invalid_port, "1 to 65535");
  check_refused(make_plan(pjrt.port(Port::base, 8085).num_slices(1)), ErrorCode::port_collision,
                "8080 to 8087");
  check_refused(make_plan(host.profile(Profile::xrt).hosts("a").port(Port::base, 8477)),
                ErrorCode::port_collision, "mesh service");
  check_refused(make_plan(host.port(Port::service, 1)), ErrorCode::unsupported, "service port");
  check_refused(make_plan(host.num_slices(4097)), ErrorCode::out_of_range, "4096");
  check_refused(make_plan(Job{"v5p-8"_tpu}.profile(Profile::xrt)), ErrorCode::unsupported, "v2, v3, v4");
  check_refused(make_plan(host.profile(Profile::xrt_node)), ErrorCode::unsupported, "v2, v3, not v4");
  check_refused(make_plan(host.profile(Profile::torch_tpu)), ErrorCode::unsupported, "not v4");
  check_refused(make_plan(host.profile(Profile::split).num_slices(1)), ErrorCode::unsupported, "multislice");
  check_refused(make_plan(host.profile(Profile::split).chips_per_job(3)), ErrorCode::unsupported,
                "1, 2 or 4");
  check_refused(make_plan(host.profile(Profile::split).chips_per_job(1).job_bounds({2, 1, 1})),
                ErrorCode::unsupported, "agree");
  check_refused(make_plan(host.chips_per_job(2)), ErrorCode::unsupported, "split");
  check_refused(make_plan(host.profile(Profile::split).job_bounds({1, 1, 2})), ErrorCode::unsupported,
                "2,2,1");
  const Plan plan = *make_plan(pjrt);
  check_refused(plan.find_block({0, 1, 0}), ErrorCode::out_of_range, "worker 1");
  check_refused(plan.find_block({0, 0, 4}), ErrorCode::out_of_range, "0 to 3");
  check_refused(plan.find_block({-1, 0, 0}), ErrorCode::out_of_range, "slice id -1");
}

TEST_CASE("one process per core, on each generation") {
  const auto per_core = [](Slice slice) {
    return make_plan(Job{slice}.profile(Profile::pjrt).processes_per_host(slice.cores_per_host()));
  };
  for (const Slice slice : {"v2-8"_tpu, "v3-8"_tpu})
    check_refused(per_core(slice), ErrorCode::unsupported, "thread");
  for (const Slice slice : {"v4-8"_tpu, "v5p-8"_tpu})
    check_refused(per_core(slice), ErrorCode::unsupported, "megacore");
  for (const Slice slice : {"v5e-8"_tpu, "v6e-8"_tpu, "tpu7x-8"_tpu}) {
    const Plan plan = *per_core(slice);
    CHECK(plan.processes() == 8);
  }
  check_refused(make_plan(Job{"tpu7x-8"_tpu}.processes_per_host(8)), ErrorCode::unsupported,
                "8 (pjrt, torch-tpu)");
}

TEST_CASE("notes mark weak evidence and known traps") {
  const auto pair = [](Slice slice) { return Job{slice}.profile(Profile::split).chips_per_job(2); };
  const Plan v5e = *make_plan(pair("v5e-4"_tpu));
  CHECK(v5e.block(0)["TPU_CHIPS_PER_HOST_BOUNDS"] == "2,1,1");
  CHECK(has_note(v5e, "weak-evidence"));
  CHECK(has_note(*make_plan(pair("v6e-4"_tpu)), "weak-evidence"));
  CHECK(has_note(*make_plan(pair("v6e-4"_tpu).job_bounds({2, 1, 1})), "weak-evidence"));
  CHECK(!has_note(*make_plan(pair("v4-8"_tpu)), "weak-evidence"));

  const Job eight = Job{"tpu7x-8"_tpu}.profile(Profile::pjrt);
  CHECK(has_note(*make_plan(eight), "four-field-bounds"));
  const Plan by_default = *make_plan(eight);
  const Plan moved = *make_plan(eight.port(Port::jax_coordinator, 9000));
  CHECK((by_default.block(0)["JAX_COORDINATOR_PORT"] == "8484" &&
         moved.block(0)["JAX_COORDINATOR_PORT"] == "9000"));

  const std::vector<std::string> hosts = addresses(2304);
  const Plan largest = *make_plan(Job{"tpu7x-18432"_tpu}.profile(Profile::pjrt).hosts(hosts));
  CHECK(largest.block(0)["TPU_PROCESS_ADDRESSES"].size() == 286631);
  CHECK(has_note(largest, "too-long-for-exec"));
  CHECK(has_note(largest, "master-address"));
  CHECK(!largest.block(0).contains("MASTER_ADDR"));
}

TEST_CASE("a whole host of a pod is the one-host slice") {
  const Plan alone = *make_plan(Job{"v3-32"_tpu}.profile(Profile::split).chips_per_job(4));
  const Plan small = *make_plan(Job{"v3-8"_tpu});
  const Block block = alone.block(2);
  CHECK(block.size() == small.block(0).size());
  for (const Variable variable : small.block(0)) CHECK(block[variable.name] == variable.value);
  CHECK(block.unset().contains("MEGASCALE_NUM_SLICES"));
  CHECK(!small.block(0).unset().contains("MEGASCALE_NUM_SLICES"));
}

TEST_CASE("extra variables") {
  const std::vector<Variable> extras = {
      {"A", "1"}, {"TPU_WORKER_ID", "7"}, {"A", "2"}, {"TPU_VISIBLE_CHIPS", "0"}};
  const Plan plan = *make_plan(Job{"v4-8"_tpu}.extra_variables(extras));
  const Block block = plan.block(0);
  CHECK(block.size() == 16);
  CHECK(block["A"] == "2");
  CHECK(block["TPU_WORKER_ID"] == "7");
  CHECK(!block.unset().contains("TPU_VISIBLE_CHIPS"));
  CHECK(plan.notes().size() == 2);

  const auto with = [](Profile profile, Variable variable) {
    const Variable one[] = {variable};
    return make_plan(Job{"v4-8"_tpu}.profile(profile).hosts("a").extra_variables(one));
  };
  check_refused(with(Profile::xrt, {"TPU_NUM_DEVICES", "1"}), ErrorCode::invalid_variable, "reserved");
  check_refused(with(Profile::host, {"A B", "1"}), ErrorCode::invalid_variable, "'A B'");
  check_refused(with(Profile::host, {"A", {"\0", 1}}), ErrorCode::invalid_variable, "NUL");
}

TEST_CASE("envp is the block over its parent") {
  const Plan plan = *make_plan(Job{"v6e-1"_tpu}.profile(Profile::torch_tpu));
  const char* parent[] = {"PATH=/bin", "RANK=9", "TPU_VISIBLE_CHIPS=3", "RANKING=1", nullptr};
  Environment built = plan.block(0).merged_over(parent);
  const Environment moved = std::move(built);
  std::string all;
  for (char* const* variable = moved.envp(); *variable != nullptr; ++variable)
    all += std::string{*variable} + ' ';
  CHECK(all ==
        "PATH=/bin RANKING=1 RANK=0 LOCAL_RANK=0 WORLD_SIZE=1 MASTER_ADDR=localhost MASTER_PORT=29500 "
        "TORCH_TPU_SLICEBUILDER_ADDRESSES=localhost:8070 TORCH_TPU_TOPOLOGY=1,1,1 ");
  CHECK(moved.removed() == std::vector<std::string_view>{"TPU_VISIBLE_CHIPS"});
}

TEST_CASE("a plan outlives its inputs and its original") {
  std::optional<Plan> copy;
  {
    const std::vector<std::string> hosts = addresses(2);
    const Plan original = *make_plan(Job{"v4-16"_tpu}.hosts(hosts));
    copy = original;
  }
  const auto id = copy->block(1)["TPU_WORKER_ID"];
  CHECK(copy->block(0)["TPU_WORKER_HOSTNAMES"] == "10.0.0.1,10.0.0.2");
  CHECK(id == "1");
}

TEST_CASE("many threads read one plan") {
  const std::vector<std::string> hosts = addresses(16);
  const Plan plan = *make_plan(Job{"v4-128"_tpu}.profile(Profile::pjrt).hosts(hosts));
  const auto write_all = [&plan](std::string& text) {
    for (const Block& block : plan.blocks())
      text += *to_string(block, Format::json) + block.merged_over(nullptr).envp()[1];
  };
  std::vector<std::string> texts(8);
  std::vector<std::thread> threads;
  threads.reserve(texts.size());
  for (std::string& text : texts) threads.emplace_back(write_all, std::ref(text));
  for (std::thread& thread : threads) thread.join();
  std::string alone;
  write_all(alone);
  for (const std::string& text : texts) CHECK((text == alone));
}
