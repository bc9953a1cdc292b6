#include "support.hpp"

namespace {

constexpr Cluster with_hosts(std::string_view accelerator, int hosts) {
  Cluster cluster;
  cluster.accelerator = accelerator;
  cluster.hosts = hosts;
  return cluster;
}

template <class AnyReport>
std::string codes_of(const AnyReport& report) {
  std::string codes;
  for (const Finding& finding : report.findings()) {
    codes += (codes.empty() ? "" : " ") + std::string{name_of(finding.severity).substr(0, 1)} + ":" +
             std::string{finding.code};
  }
  return codes;
}

const std::string good_pod =
    "TPU_ACCELERATOR_TYPE=v4-16\nTPU_HOST_BOUNDS=1,1,2\nTPU_CHIPS_PER_HOST_BOUNDS=2,2,1\n"
    "TPU_WORKER_HOSTNAMES=a,b\nTPU_WORKER_ID=1\n";

}  // namespace

TEST_CASE("clusters, at compile time") {
  STATIC_REQUIRE(check(with_hosts("v5p-16", 2)).ok());
  STATIC_REQUIRE(check(with_hosts("v5p-16", 4)).has("host-count"));
  STATIC_REQUIRE(check(with_hosts("v6e-8", 2)).ok());
  STATIC_REQUIRE(check(Cluster{}).verdict() == Verdict::unknown);
  CHECK(codes_of(check(Cluster{"v5p-4"})) == "e:invalid-accelerator");
  CHECK(codes_of(check(Cluster{"v6p-8"})) == "e:invalid-accelerator");
  CHECK(codes_of(check(Cluster{"tpu8t-8"})) == "w:unknown-generation");
  CHECK(codes_of(check(Cluster{"v4-32", "2x2x2"})) == "e:topology-mismatch");
  CHECK(codes_of(check(Cluster{"v4-32", "", "ct5p-hightpu-4t"})) == "e:generation-mismatch");
  CHECK(codes_of(check(Cluster{"", "4x4", "ct6e-standard-8t"})) == "e:machine-type");
  CHECK(codes_of(check(Cluster{"", "2x4", "ct6e-standard-4t", 1})) == "e:host-count");
  CHECK(codes_of(check(Cluster{"tpu-v6e-slice", "4x4", "", 2, 8})) == "e:chips-per-host e:host-count");
  CHECK(codes_of(check(Cluster{"v4-32", "", "", 4, 4, 2, 16, 32})).empty());
  CHECK(codes_of(check(Cluster{"v4-32", "", "", 4, 4, 1, 32, 32})) == "e:device-count e:world-size");
  CHECK(codes_of(check(Cluster{"v4-32", "", "", 4, 4, 0})) == "e:slice-count");
}

TEST_CASE("a failed assertion explains itself") {
  CHECK(
      Catch::Detail::stringify(check(with_hosts("v5p-16", 4))) ==
      "inconsistent\nerror[host-count]: the host count is 4, but v5p-16 (2x2x2) has 2 hosts of 4 chips; the "
      "number in its name counts TensorCores, not chips\n  fix: make it 2");
}

TEST_CASE("each kind of fault in an environment, and its look-alikes") {
  const Row cases = {
      {"", ""},
      {"TPU_TOPOLOGY=2x2x4", "w:topology-mismatch"},  // It may be that of a parent slice.
      {"TPU_TOPOLOGY=2x2x1", "e:topology-mismatch"},
      {"TPU_HOST_BOUNDS=2,1,1", "e:bounds-mismatch"},
      {"TPU_HOST_BOUNDS=1x1x2", "e:invalid-value"},
      {"TPU_CHIPS_PER_HOST_BOUNDS=2,4,1", "e:chips-per-host"},
      {"HOST_BOUNDS=1,1,4", "w:conflicting-variables"},
      {"TPU_WORKER_HOSTNAMES=a,a", "e:duplicate-host"},
      {"TPU_WORKER_HOSTNAMES=a,a,b,b", "e:duplicate-host"},
      {"TPU_WORKER_HOSTNAMES=a,b,c", "e:host-count"},
      {"TPU_WORKER_ID=2", "e:worker-id"},
      {"TPU_HOST_BOUNDS=2,1,1\nTPU_CHIPS_PER_HOST_BOUNDS=1,2,2", "e:bounds-mismatch"},
      {"TPU_PROCESS_BOUNDS=2,2,2\nTPU_CHIPS_PER_PROCESS_BOUNDS=1,1,1\nTPU_PROCESS_ADDRESSES=a:1,a:2,a:3,a:4,"
       "a:5,a:6,a:7,a:8",
       "e:host-count"},
      {"TPU_WORKER_ID=$INDEX", ""},
      {"TPU_TOPOLOGY_WRAP=true,true,true", "w:wrap-mismatch"},
      {"TPU_VISIBLE_CHIPS=0,1", "e:visible-chips"},
      {"TPU_VISIBLE_CHIPS=0,1,2,3", ""},
      {"TPU_PROCESS_ADDRESSES=a:1,a:2,b:1", "e:address-count"},
      {"TPU_PROCESS_ADDRESSES=a:1,b:2\nTPU_PROCESS_PORT=1", "e:process-port"},
      {"TPU_PROCESS_BOUNDS=2,2,2,2\nTPU_CHIPS_PER_PROCESS_BOUNDS=1,1,1", "e:bounds-mismatch"},
      {"TPU_PROCESS_BOUNDS=2,2,2\nTPU_CHIPS_PER_PROCESS_BOUNDS=1,1,1\nCLOUD_TPU_TASK_ID=7", ""},
      {"CLOUD_TPU_TASK_ID=2", "e:task-id"},
      {"MEGASCALE_NUM_SLICES=", ""},
      {"MEGASCALE_COORDINATOR_ADDRESS=a,b", "e:invalid-host"},
      {"TPU_SKIP_MDS_QUERY=false", "w:skip-mds-value"},
      {"TPU_SKIP_MDS_QUERY=1\nunset TPU_WORKER_ID", "e:missing-variable"},
      {"XRT_SHARD_WORLD_SIZE=16", "e:world-size"},
      {"WORKER_ID=web-7\nTOPOLOGY=ring\nWRAP=no\nRANK=x", ""},
      {"TPU_ACCELERATOR_TYPE=v4-512\nTPU_HOST_BOUNDS=2,2,16\nunset TPU_WORKER_HOSTNAMES", ""},
      {"TPU_ACCELERATOR_TYPE=tpu7x-16\nTPU_HOST_BOUNDS=2,1,2\nTPU_CHIPS_PER_HOST_BOUNDS=1,2,1\nTPU_WORKER_ID="
       "3",
       ""},
  };
  for (const auto& [change, codes] : cases) {
    CAPTURE(change);
    CHECK(codes_of(check(read_dump(good_pod + change))) == codes);
  }
  const Report of_a_gpu = check(read_dump("ACCELERATOR_TYPE=nvidia-l4\nWORKER_ID=-1"));
  CHECK(of_a_gpu.has("incomplete"));
  CHECK(of_a_gpu.without({"incomplete"}).findings().empty());
  CHECK(check(read_dump("TPU_WORKER_ID=4")).verdict() == Verdict::unknown);
  CHECK(check(read_dump("TPU_WORKER_ID=4"), "v4-32"_tpu).has("worker-id"));
}

TEST_CASE("every way of writing a variable") {
  using namespace std::string_literals;
  for (const std::string& text :
       {"TPU_WORKER_ID=9"s, "  TPU_WORKER_ID = 9 # c\r\n"s, "export TPU_WORKER_ID='9'"s,
        "declare -x TPU_WORKER_ID=\"9\""s, "export A=1 TPU_WORKER_ID=9; run"s,
        "export A=1 && export \\\n TPU_WORKER_ID=9"s, "set -gx TPU_WORKER_ID 9"s, "TPU_WORKER_ID: '9'"s,
        "A=x\nTPU_WORKER_ID=0\0TPU_WORKER_ID=9\0"s, "\xef\xbb\xbfTPU_WORKER_ID=9"s,
        "me@vm:~$ env\nPS1=it's\nTPU_WORKER_ID=9\nB=it's"s, "TPU_WORKER_ID=9\nK=\"a\nTPU_WORKER_ID=0\nb\""s,
        "A=\"never closed\nTPU_WORKER_ID=9"s, "#!/bin/sh\nTPU_WORKER_ID=9 python x.py"s,
        "export TPU_WORKER_ID=9&&run"s, "ssh vm \"\nexport TPU_WORKER_ID=9\""s,
        "#!/bin/sh\nTPU_VISIBLE_CHIPS=7 first\nTPU_WORKER_ID=9 second"s,
        "TPU_WORKER_ID=9\nBASH_FUNC_f%%=() {  echo;\n export TPU_WORKER_ID=0\n}"s,
        "M=it's\nTPU_WORKER_ID=9\nN=it's\nS=x\nexport B=1"s}) {
    CAPTURE(text);
    const Report report = check(read_dump(text), "v4-8"_tpu);
    REQUIRE(codes_of(report) == "e:worker-id");
    CHECK(report.findings()[0].found == "TPU_WORKER_ID is 9");
  }
  const Position where =
      check(read_dump("# \xc3\xa9\nexport \xc3\xa9=1\nexport TPU_WORKER_ID=-1")).findings()[0].where;
  CHECK(std::vector<int>{where.line, where.column, where.length} == std::vector<int>{3, 22, 2});
}

TEST_CASE("a job's environments together") {
  const auto together = [](const std::string& second) {
    std::string codes;
    for (const Report& report : check_together({read_dump(good_pod), read_dump(good_pod + second)}))
      codes += codes_of(report) + ";";
    return codes;
  };
  CHECK(together("TPU_WORKER_ID=0") == ";;");
  CHECK(together("") == "e:missing-process;e:duplicate-process;");
  CHECK(together("TPU_WORKER_ID=0\nTPU_WORKER_HOSTNAMES=b,a") == ";e:workers-disagree;");
  CHECK(together("TPU_WORKER_ID=0\nTPU_ACCELERATOR_TYPE=v5p-16") == ";e:workers-disagree;");
  CHECK(together("TPU_WORKER_ID=0\nTPU_PROCESS_BOUNDS=1,1,1") == ";n:part-of-slice e:workers-disagree;");
  CHECK(mentions(together("TPU_WORKER_ID=0\nMEGASCALE_NUM_SLICES=2"), "e:workers-disagree;"));
  const std::string slices = "MEGASCALE_NUM_SLICES=2\nMEGASCALE_SLICE_ID=";
  CHECK(check_together({read_dump(good_pod + slices + "0"), read_dump(good_pod + slices + "1")})[0].has(
      "duplicate-host"));
  CHECK(check_together({}).empty());
}
