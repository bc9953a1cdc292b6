#include <set>

#include "support.hpp"

TEST_CASE("every row of Google's and xla_dist's tables") {
  const std::vector<Row> rows = data_table("slices.tsv");
  REQUIRE(rows.size() > 120);
  for (Row row : rows) {
    CAPTURE(row["name"], row["topology"], row["source"]);
    const int chips_per_host = row["chips_per_host"].empty() ? 0 : std::stoi(row["chips_per_host"]);
    const Slice slice = row["name"].empty() ? *parse(row["generation"], {row["topology"], chips_per_host})
                                            : *parse(row["name"]);
    const Row facts = {{"name", slice.name().c_str()},
                       {"generation", std::string{name_of(slice.generation())}},
                       {"topology", slice.topology().c_str()},
                       {"chips", std::to_string(slice.chips())},
                       {"hosts", std::to_string(slice.hosts())},
                       {"chips_per_host", std::to_string(slice.chips_per_host())},
                       {"host_bounds", slice.host_bounds().text().c_str()},
                       {"chips_per_host_bounds", slice.chips_per_host_bounds().text().c_str()},
                       {"gke_accelerator", std::string{slice.gke_accelerator()}},
                       {"machine_type", slice.machine_type().c_str()}};
    for (const auto& [column, value] : facts) {
      if (!row[column].empty()) CHECK(value == row[column]);
    }
    if (!row["machine_type"].empty()) CHECK(*from_gke(row["machine_type"], row["topology"]) == slice);
    if (!row["gke_accelerator"].empty())
      CHECK(*from_gke(row["gke_accelerator"], row["topology"], chips_per_host) == slice);
  }
}

TEST_CASE("names from public bug reports") {
  for (Row row : data_table("cases/names.tsv")) {
    CAPTURE(row["input"]);
    const Result<Slice> slice = parse(row["input"]);
    std::ostringstream result;
    if (slice)
      result << slice->name() << ' ' << slice->chips() << " chips " << slice->hosts()
             << (slice->hosts() == 1 ? " host" : " hosts");
    CHECK((slice ? result.str() : "refused") == row["result"]);
  }
}

TEST_CASE("every spelling") {
  const Row spellings = {{" V4-8\n", "v4-8"},
                         {"v5e-16", "v5litepod-16"},
                         {"v5lite-8", "v5litepod-8"},
                         {"v7x-8", "tpu7x-8"},
                         {"7x-8", "tpu7x-8"},
                         {"TPU-V7X-8", "tpu7x-8"},
                         {"tpu-v5p-8", "v5p-8"},
                         {"v6e-8-1", "v6e-8"},
                         {"v5p-4x4x8", "v5p-256"},
                         {"v5litepod-4X4", "v5litepod-16"},
                         {"v5:2x2x1", "v5p-8"},
                         {"tpuv5:2x2x1", "v5p-8"},
                         {"tpuv5e:2x4", "v5litepod-8"},
                         {"tpu7x:1x1x1", "tpu7x-2"},
                         {"projects/p/locations/z/acceleratorTypes/v5litepod-8", "v5litepod-8"}};
  for (const auto& [text, name] : spellings) CHECK(parse(text)->name() == name);
  CHECK(*parse_generation("V5LITE_POD") == Generation::v5e);
  CHECK(*parse_generation("tpuv5") == Generation::v5p);
  CHECK(*parse_generation("tpu-v4-podslice") == Generation::v4);
}

TEST_CASE("errors teach") {
  check_refused(parse("v5p-4"), ErrorCode::no_such_size,
                "counts TensorCores, 2 to a chip, and the smallest slice is v5p-8");
  check_refused(parse("v4-12"), ErrorCode::no_such_size, "v4-8 and v4-16");
  check_refused(parse("v5-8"), ErrorCode::ambiguous_generation, "v5e (also called v5litepod) or v5p");
  check_refused(parse("v4-8320"), ErrorCode::no_such_size, "largest v4 slice is v4-8192");
  check_refused(parse("v4-4294967304"), ErrorCode::no_such_size, "v4-8192");
  check_refused(parse("v4-99999999999999999999999"), ErrorCode::no_such_size, "v4-8192");
  check_refused(parse("tpu8i-8"), ErrorCode::unknown_generation, "tpu8i");
  check_refused(parse("v4"), ErrorCode::missing_size, "v4-8");
  for (const char* text : {"", "a100", "v4-", "v4--8", "v4-08", "v4-8x", "v4 8", "4-8", "v4:8", "x/v4-8"}) {
    CAPTURE(text);
    CHECK(!parse(text));
  }
  check_refused(parse("a\x1b[2J"), ErrorCode::malformed_name, "'a\\x1b[2J'");
  check_refused(parse("v4-32", {"2x2x2"}), ErrorCode::topology_mismatch, "v4-16");
  check_refused(parse("v4-4x4x8", {"4x8x8"}), ErrorCode::topology_mismatch, "give one");
  check_refused(parse("v4-8x4x4"), ErrorCode::invalid_topology, "ascending");
  check_refused(parse("v6e-2x8"), ErrorCode::invalid_topology, "4x4");
  check_refused(parse("v5p-4x4x268"), ErrorCode::invalid_topology, "256");
  check_refused(parse("v4-65536x65536x4"), ErrorCode::invalid_topology, "2x2x4");
  check_refused(parse("v6e-16", {"", 8}), ErrorCode::invalid_chips_per_host, "4 chips");
  check_refused(parse("v4-128", {"", 0, true}), ErrorCode::invalid_twist, "4x4x8");
  check_refused(parse("tpu7x-256", {"", 0, true}), ErrorCode::invalid_twist, "v4, v5p");
  check_refused(from_gke("tpu-v5e-slice", "2x4"), ErrorCode::unknown_gke_name, "tpu-v5e-slice");
  check_refused(from_gke("tpu-v5-lite-device", "4x4"), ErrorCode::topology_mismatch, "tpu-v5-lite-podslice");
  check_refused(from_gke("ct3p-hightpu-4t", "2x2"), ErrorCode::topology_mismatch, "ct3-hightpu-4t");
  CHECK(parse("v4-12").error().nearest()[1] == "v4-16");
}

TEST_CASE("the sizes of v5p are those that MaxText lists") {
  std::vector<int> expected = {8, 16, 32, 64};
  const std::set<int> gaps = {67, 71, 73, 79, 83, 89, 97, 101, 103, 107, 109, 113, 127, 131, 134, 137, 139};
  for (int cubes = 1; cubes <= 140; ++cubes) {
    if (gaps.count(cubes) == 0) expected.push_back(128 * cubes);
  }
  std::vector<int> sizes;
  for (const Slice slice : named_slices(Generation::v5p)) sizes.push_back(slice.cores());
  CHECK(sizes == expected);
}

TEST_CASE("default shapes, wraparound and memory") {
  STATIC_REQUIRE("v4-768"_tpu.topology() == "4x8x12");
  STATIC_REQUIRE("v4-8192"_tpu.topology() == "16x16x16");
  STATIC_REQUIRE("v5p-12032"_tpu.topology() == "4x8x188");
  STATIC_REQUIRE("tpu7x-18432"_tpu.topology() == "16x24x24");
  STATIC_REQUIRE("v4-64"_tpu.wrap() == Wrap{});
  STATIC_REQUIRE("v4-128"_tpu.wrap() == Wrap{true, true, true});
  STATIC_REQUIRE("v6e-128"_tpu.wrap() == Wrap{false, true, false});
  STATIC_REQUIRE("v3-512"_tpu.wrap() == Wrap{});
  STATIC_REQUIRE("v2-8"_tpu.gke_accelerator().empty());
  const std::map<std::string, std::vector<int>> cores_devices_hbm = {
      {"v2-8", {2, 2, 16}},  {"v3-8", {2, 2, 32}},  {"v4-8", {2, 1, 32}},    {"v5e-8", {1, 1, 16}},
      {"v5p-8", {2, 1, 95}}, {"v6e-8", {1, 1, 32}}, {"tpu7x-8", {2, 2, 192}}};
  for (const auto& [name, expected] : cores_devices_hbm) {
    const Slice slice = *parse(name);
    CHECK(std::vector<int>{slice.cores_per_chip(), slice.devices_per_chip(), slice.hbm_gib_per_chip()} ==
          expected);
  }
  CHECK("v4-4096"_tpu.caveat().empty());
  CHECK(!"v4-768"_tpu.caveat().empty());
}

TEST_CASE("the variants of a size") {
  const auto variants = [](Slice of) {
    std::ostringstream text;
    for (const Slice slice : variants_of(of))
      text << slice.topology() << (slice.twisted() ? "t/" : "/") << slice.hosts() << ' ';
    return text.str();
  };
  CHECK(variants("v4-1024"_tpu) == "8x8x8/128 4x4x32/128 4x8x16/128 ");
  CHECK(variants("v5p-4x4x16"_tpu) == "4x8x8/64 4x8x8t/64 4x4x16/64 ");
  CHECK(variants("v6e-8"_tpu) == "2x4/1 2x4/2 ");
  CHECK(variants("v3-512"_tpu) == "16x16/64 ");
}

TEST_CASE("every slice multiplies out and round-trips") {
  for (const Slice slice : every_slice()) {
    CAPTURE(slice, slice.topology());
    CHECK(slice.host_bounds() * slice.chips_per_host_bounds() == slice.chip_bounds());
    CHECK(slice.host_bounds().product() == slice.hosts());
    CHECK(slice.hosts() * slice.devices_per_host() == slice.devices());
    CHECK(parse(slice.name())->name() == slice.name());
    CHECK(*parse(slice.name(), {slice.topology(), slice.chips_per_host(), slice.twisted()}) == slice);
  }
}
