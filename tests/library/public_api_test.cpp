// Uses every public name. If this file has to change, a released program breaks: only add to it.
#include "support.hpp"

TEST_CASE("the public names of slices") {
  constexpr Slice slice = *parse("v4-256", SliceOptions{"4x4x8", 4, true});
  STATIC_REQUIRE(slice.generation() == Generation::v4);
  STATIC_REQUIRE((slice.name() == "v4-256" && slice.topology() == "4x4x8" && slice.twisted() &&
                  slice.has_default_topology()));
  STATIC_REQUIRE(
      (slice.hosts() == 32 && slice.chips() == 128 && slice.cores() == 256 && slice.devices() == 128));
  STATIC_REQUIRE(
      (slice.chips_per_host() == 4 && slice.cores_per_host() == 8 && slice.devices_per_host() == 4));
  STATIC_REQUIRE(
      (slice.cores_per_chip() == 2 && slice.devices_per_chip() == 1 && slice.hbm_gib_per_chip() == 32));
  STATIC_REQUIRE(slice.chip_bounds() / slice.chips_per_host_bounds() == slice.host_bounds());
  STATIC_REQUIRE((slice.gke_accelerator() == "tpu-v4-podslice" && slice.machine_type() == "ct4p-hightpu-4t"));
  STATIC_REQUIRE((!slice.caveat().empty() && slice != *from_gke("tpu-v4-podslice", "4x4x8", 4)));
  constexpr Bounds bounds = slice.host_bounds();
  STATIC_REQUIRE((bounds.x == 2 && bounds.y == 2 && bounds.z == 8 && bounds.product() == 32 &&
                  bounds.text() == "2,2,8"));
  constexpr Wrap wrap = slice.wrap();
  STATIC_REQUIRE((wrap.x && wrap.y && wrap.z && wrap.text() == "true,true,true"));

  constexpr Device device = *device_at(slice, Coords{1, 0, 0}, 0);
  STATIC_REQUIRE(
      (device.id == 1 && device.process_index == 0 && device.coords.x == 1 && device.core_on_chip == 0));
  STATIC_REQUIRE(device_by_id(slice, 1)->coords == local_device(slice, 0, 1)->coords);
  STATIC_REQUIRE((device_order_caveat(slice).empty() && !device_order_caveat("tpu7-8"_tpu).empty()));

  std::string names;
  for (const Generation generation : {Generation::v2, Generation::v3, Generation::v4, Generation::v5e,
                                      Generation::v5p, Generation::v6e, Generation::tpu7x}) {
    const SliceRange range = named_slices(*parse_generation(name_of(generation)));
    names += (*variants_of(*range.begin()).begin()).name().c_str() + std::string{" "};
  }
  CHECK(names == "v2-8 v3-8 v4-8 v5litepod-1 v5p-8 v6e-1 tpu7x-2 ");
  CHECK(split_at(std::string{version}, '.').size() == 3);
}

TEST_CASE("the public names of results and text") {
  const Error error = parse("v4-12").error();
  const ShortText nearest = error.nearest()[0];
  CHECK((nearest.size() == 4 && !nearest.empty() && nearest.view() == nearest.c_str()));
  CHECK(Catch::Detail::stringify(error) == error.message());
  const std::vector<ErrorCode> codes = {ErrorCode::malformed_name,       ErrorCode::unknown_generation,
                                        ErrorCode::ambiguous_generation, ErrorCode::missing_size,
                                        ErrorCode::no_such_size,         ErrorCode::invalid_topology,
                                        ErrorCode::topology_mismatch,    ErrorCode::invalid_chips_per_host,
                                        ErrorCode::invalid_twist,        ErrorCode::unknown_gke_name,
                                        ErrorCode::out_of_range,         ErrorCode::host_count,
                                        ErrorCode::invalid_host,         ErrorCode::duplicate_host,
                                        ErrorCode::invalid_port,         ErrorCode::port_collision,
                                        ErrorCode::unsupported,          ErrorCode::invalid_variable,
                                        ErrorCode::unrepresentable,      ErrorCode::capacity};
  for (std::size_t i = 0; i < codes.size(); ++i) CHECK(static_cast<std::size_t>(codes[i]) == i);
  Text<4> text;
  text.append("abcdef");
  CHECK(text == "abcd");
}

TEST_CASE("the public names of plans") {
  const char* const hosts[] = {"a", "b"};
  const Variable extras[] = {{"TPU_TOPOLOGY", "a\nb"}};
  const Job job = Job{"tpu7x-8"_tpu}
                      .profile(Profile::host)
                      .hosts(hosts)
                      .num_slices(2)
                      .processes_per_host(2)
                      .extra_variables(extras)
                      .port(Port::base, 1000)
                      .port(Port::megascale, 2000)
                      .port(Port::metrics, 3000)
                      .port(Port::jax_coordinator, 4000);
  const Plan plan = *make_plan(job);
  const FixedPlan<2048> fixed = *make_fixed_plan<2048>(job);
  CHECK((plan.slice() == fixed.slice() && plan.profile() == Profile::host && plan.num_slices() == 2));
  CHECK((plan.processes_per_host() == 2 && plan.processes() == 4 && plan.blocks().size() == 4 &&
         plan.blocks_of_worker(0, 1).size() == 2));
  const Note note = plan.notes()[0];
  CHECK((note.code == "overridden" && note.variable == "TPU_TOPOLOGY" && !note.message.empty()));

  const Block block = plan.block(0, 1, 1);
  const Process process = block.process();
  CHECK((process == plan.find_block(process)->process() && process.slice == 1 && process.worker == 0 &&
         process.local_rank == 1));
  CHECK((block["TPU_PROCESS_PORT"] == "1001" && block["MEGASCALE_PORT"] == "2002" &&
         block["JAX_COORDINATOR_PORT"] == "4000"));
  CHECK((block["TPU_RUNTIME_METRICS_PORTS"] == "3000,3001,3002,3003,3004,3005,3006,3007" &&
         !block.contains("A") && block.size() > block.unset().size()));
  const Environment environment = block.merged_over(nullptr);
  CHECK((environment.envp()[block.size()] == nullptr && environment.removed().empty()));

  std::string written;
  CHECK(write_block(written, block, Format::docker)->code() == ErrorCode::unrepresentable);
  CHECK(written.empty());
  for (const Format format : {Format::sh, Format::fish, Format::dotenv, Format::k8s, *parse_format("json")}) {
    CHECK(*to_text<2048>(block, format) == *to_string(block, format));
  }

  const Job node = Job{"v2-8"_tpu}.profile(Profile::xrt_node).hosts("a").service_hosts("t");
  CHECK(make_plan(node.port(Port::mesh_service, 1).port(Port::service, 1)));
  CHECK(make_plan(Job{"v6e-4"_tpu}.profile(Profile::torch_tpu).port(Port::master, 1)));
  CHECK(make_plan(Job{"v6e-4"_tpu}.profile(Profile::split).chips_per_job(2).job_bounds({2, 1, 1})));
  CHECK((*parse_profile("pjrt") == Profile::pjrt && name_of(Profile::xrt) == "xrt"));
}

TEST_CASE("the public names of checks") {
  Cluster cluster;
  cluster.accelerator = "v4-32";
  cluster.topology = "2x2x4";
  cluster.machine_type = "ct4p-hightpu-4t";
  cluster.hosts = cluster.chips_per_host = 4;
  cluster.slices = 1;
  cluster.devices = cluster.world_size = 16;
  const ClusterReport good = check(cluster);
  CHECK(good);
  CHECK((good.ok() && good.verdict() == Verdict::consistent && name_of(Verdict::unknown) == "unknown"));

  Dump dump = read_dump("TPU_ACCELERATOR_TYPE=v4-8\nTPU_HOST_BOUNDS=bad");
  dump.unset("TPU_HOST_BOUNDS");
  dump.set("TPU_WORKER_ID", "1", Position{3, 4, 1});
  const Report report = check_together({dump}, "v4-8"_tpu)[0];
  const Finding finding = report.findings()[0];
  CHECK((report.verdict() == Verdict::inconsistent && report.has(finding.code) && finding.where.line == 3));
  CHECK((finding.severity == Severity::error && name_of(Severity::warning) == "warning" &&
         name_of(Severity::note) == "note"));
  CHECK((mentions(finding.message(), finding.found) && mentions(finding.message(), finding.expected) &&
         !finding.fix.empty()));
  CHECK(finding_codes[0] == "invalid-accelerator");
}
