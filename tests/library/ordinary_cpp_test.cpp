// The obvious way to use the API must give the right answer. The sanitize preset runs this with
// stack-use-after-return on.
#include <algorithm>
#include <cstring>
#include <numeric>
#include <set>
#include <unordered_set>

#include "support.hpp"

namespace {

[[gnu::noinline]] Cluster cluster_of(const Slice& s) {
  return Cluster{s.name(), s.topology(), s.machine_type(), s.hosts()};
}

[[gnu::noinline]] Job seeded_job(int seed) {
  return Job{"v4-16"_tpu}
      .hosts({std::string{"host-a"}, std::string(40, 'b')})
      .extra_variables({{"SEED", std::to_string(seed)}});
}

template <class T>
std::string printed(const T& value) {
  std::ostringstream out;
  out << value;
  return out.str();
}

}  // namespace

TEST_CASE("names and values last as long as the plan, and end in a NUL") {
  const auto plan = make_plan(Job{"v4-32"_tpu}.hosts({"a", "b", "c", "d"}));
  std::vector<std::string_view> ids;
  for (const Block& block : plan->blocks()) ids.push_back(block["TPU_WORKER_ID"]);
  CHECK(ids == std::vector<std::string_view>{"0", "1", "2", "3"});

  const auto pjrt = make_plan(Job{"v4-16"_tpu}.profile(Profile::pjrt).hosts("a,b"));
  for (const Block& block : pjrt->blocks()) {
    for (const Variable v : block)
      CHECK((std::strlen(v.name.data()) == v.name.size() && std::strlen(v.value.data()) == v.value.size()));
    for (const std::string_view name : block.unset()) CHECK(std::strlen(name.data()) == name.size());
  }
}

TEST_CASE("what a temporary gives outlives it") {
  CHECK(check(cluster_of("v5p-128"_tpu)).verdict() == Verdict::consistent);

  const auto plan = make_plan(Job{"tpu7x-8"_tpu}.profile(Profile::pjrt));
  const std::vector<Note> notes{plan->notes().begin(), plan->notes().end()};
  CHECK((!notes.empty() && notes.size() == plan->notes().size()));

  std::vector<std::string> seen;
  for (const auto& name : parse("v4-12").error().nearest()) seen.emplace_back(name);
  const char* parent[] = {"TPU_VISIBLE_CHIPS=0", nullptr};
  const auto host = make_plan(Job{"v4-8"_tpu});
  for (const std::string_view name : host->block(0).merged_over(parent).removed()) seen.emplace_back(name);
  CHECK(seen == std::vector<std::string>{"v4-8", "v4-16", "TPU_VISIBLE_CHIPS"});

  auto kept = plan->blocks().begin();
  CHECK((++kept)->process().local_rank == 1);

  const auto seeded = make_plan(seeded_job(7));
  CHECK((seeded->block(0)["SEED"] == "7" && seeded->block(1).host() == std::string(40, 'b')));
}

TEST_CASE("ranges work with the standard library") {
  const auto plan = make_plan(Job{"v4-16"_tpu}.profile(Profile::pjrt).hosts("a,b"));
  const std::vector<Block> blocks(plan->blocks().begin(), plan->blocks().end());
  CHECK(blocks.size() == 8);
  CHECK(std::count_if(plan->blocks().begin(), plan->blocks().end(),
                      [](const Block& b) { return b.host() == "b"; }) == 4);
  const std::set<Variable> variables(blocks[5].begin(), blocks[5].end());
  CHECK(variables.count({"CLOUD_TPU_TASK_ID", "5"}) == 1);
  const std::set<Slice> ordered(named_slices(Generation::v5e).begin(), named_slices(Generation::v5e).end());
  CHECK((*ordered.begin() == "v5e-1"_tpu && *ordered.rbegin() == "v5e-256"_tpu));
  const std::vector<Slice> all = every_slice();
  CHECK(std::unordered_set<Slice>(all.begin(), all.end()).size() == all.size());
#ifdef __cpp_lib_ranges
  static_assert(std::ranges::random_access_range<Block> && std::ranges::forward_range<SliceRange>);
  CHECK((*std::ranges::find_if(plan->blocks(), [](const Block& b) { return b.host() == "b"; }))
            .process()
            .worker == 1);
  CHECK(std::ranges::max(named_slices(Generation::v2)) == "v2-512"_tpu);
#endif
}

TEST_CASE("containers go in and strings come out") {
  const std::map<std::string, std::string> by_name{{"A", "1"}};
  const std::vector<std::pair<std::string, std::string>> pairs{{"A", "1"}, {"A", "2"}};
  const auto from_map = make_plan(Job{"v4-8"_tpu}.extra_variables(by_name));
  const auto from_pairs = make_plan(Job{"v4-8"_tpu}.extra_variables(pairs));
  CHECK((from_map->block(0).to_map().at("A") == "1" && from_pairs->block(0)["A"] == "2"));

  const std::string name = ("v4-32"_tpu).name();
  CHECK("pool-" + ("v4-32"_tpu).topology() + "-" + name == "pool-2x2x4-v4-32");
  Result<Plan> (*function)(const Job&) = &make_plan;
  Result<std::string> (*writer)(const Block&, Format) = &to_string;
  const auto plan = function(Job{"v4-8"_tpu});
  CHECK(mentions(*writer(plan->block(0), Format::sh), "export TPU_WORKER_ID=0\n"));
}

TEST_CASE("values print, and enums can be listed") {
  CHECK(printed(Process{1, 2, 3}) == "slice 1, worker 2, local rank 3");
  CHECK(printed(*device_by_id("v4-8"_tpu, 3)) ==
        "TpuDevice(id=3, process_index=0, coords=(1,1,0), core_on_chip=0)");
  CHECK(mentions(printed(parse("v4-12")), "there is no v4-12"));
  CHECK(printed(Job{"v4-16"_tpu}.hosts("a,b")) == "v4-16 on 2 hosts, host");
  const MeshLayout layout{*make_mesh("v4-8"_tpu, {{"a", 4}})};
  CHECK(printed(layout) + ": " + printed(layout.cost(0)) == "v4-8: a=4 in the order jax: hop 2, load 2");
  CHECK(printed(all_profiles) == "host, pjrt, xrt, xrt-node, torch-tpu, split");
  CHECK(printed(all_formats) == "sh, fish, dotenv, docker, k8s, json");
  CHECK(printed(all_generations) == "v2, v3, v4, v5e, v5p, v6e, tpu7x, tpu7");
  CHECK(printed(all_severities) + "; " + printed(all_verdicts) ==
        "error, warning, note; consistent, inconsistent, unknown");
  CHECK((name_of(all_error_codes[4]) == "no_such_size" && name_of(all_ports[6]) == "jax-coordinator"));
}
