// The doctor, and the snapshots and logs of a whole slice.
#include "processes.hpp"

namespace {

/// The sysfs of a host with eight chips of v6e.
struct EightChips : Tree {
  EightChips() : Tree{"host", 0, [](int) { return std::pair<std::string, std::string>{}; }} {
    const std::filesystem::path root{path};
    for (const char* folder : {"dev/vfio", "proc/1/fd"}) std::filesystem::create_directories(root / folder);
    std::ofstream{root / "dev/vfio/vfio"} << "";
    for (const char chip : std::string_view{"01234567"}) {
      const std::filesystem::path device =
          root / "sys/bus/pci/devices" / (std::string{"0000:00:0"} + chip + ".0");
      std::filesystem::create_directories(device);
      std::ofstream{device / "vendor"} << "0x1ae0\n";
      std::ofstream{device / "device"} << "0x006f\n";
      std::ofstream{device / "subsystem_device"} << "0x00d1\n";
      std::ofstream{device / "numa_node"} << "0\n";
      std::ofstream{root / "dev/vfio" / std::string{chip}} << "";
      std::filesystem::create_symlink(std::string{"iommu_groups/"} + chip, device / "iommu_group");
      std::filesystem::create_symlink("drivers/vfio-pci", device / "driver");
    }
  }
};

void examine_host(benchmark::State& state) {
  const EightChips host;
  time_process(state, {TPUTOPO_COMMAND, "doctor", "v6e-8", "--root", host.path});
}

BENCHMARK(examine_host)->Name("start/doctor")->UseRealTime();

/// Each host's list has all the hosts of its slice, so with slices of one size the input grows as the hosts
/// do.
void check_snapshots(benchmark::State& state, int slices) {
  constexpr int hosts = 64;
  const std::vector<std::string> addresses = pod_addresses(slices * hosts);
  std::string chips;
  for (const char* chip : {"0", "1", "2", "3"}) {
    chips += std::string{chips.empty() ? "" : ","} +
             R"({"address":"0000:00:04","numa_node":0,"functions":[{"address":)" +
             R"("0000:00:04.0","driver":"vfio-pci","node":"/dev/vfio/)" + chip +
             R"(","access":"usable","holders":[]}]})";
  }
  std::string lines;
  for (int slice = 0; slice < slices; ++slice) {
    std::string list;
    for (int host = slice * hosts; host < (slice + 1) * hosts; ++host)
      list += (list.empty() ? "" : ",") + addresses[static_cast<std::size_t>(host)];
    for (int worker = 0; worker < hosts; ++worker) {
      lines.append(R"({"host":{"snapshot_version":1,"generation":"v5e","lock_holders":[],"chips":[)")
          .append(chips);
      lines.append(R"(],"detected_slice":{"name":"v5e-256"},"hosts":")").append(list);
      lines += R"(","worker":)" + std::to_string(worker) + R"(,"slice_id":)" + std::to_string(slice) +
               R"(,"num_slices":)" + std::to_string(slices) + "}}\n";
    }
  }
  const Scratch file{"snapshots.jsonl", lines};
  time_process(state, {TPUTOPO_COMMAND, "check", "--together", "--strict", file.path});
}

BENCHMARK_CAPTURE(check_snapshots, eighth, 4)->Name("snapshots_eightfold/baseline")->UseRealTime();
BENCHMARK_CAPTURE(check_snapshots, all, 32)->Name("snapshots_eightfold/tputopo")->UseRealTime();

/// 16 MiB of a training run's output, with one error at its end.
std::pair<std::string, std::string> worker_log(int worker) {
  const std::string prefix = "[w" + std::to_string(worker) + ".0] ";
  std::string text;
  for (int step = 0; text.size() < 16 << 20; ++step) {
    const std::string number = std::to_string(step);
    text.append(prefix)
        .append("I1225 18:45:22.489434 140213 metric_logger.py:179] completed step: ")
        .append(number);
    text.append(", seconds: 1.204, TFLOP/s/device: 412.3, total_weights: 262144, loss: 7.")
        .append(number)
        .append("\n");
    if (step % 4 == 0)
      text.append(prefix).append(
          "Waiting for the previous checkpoint to be saved because the directory is in use.\n");
  }
  return {"w" + std::to_string(worker) + ".log", text + prefix + "ValueError: Unsupported nprocs (8).\n"};
}

void search_logs(benchmark::State& state, Words words, int workers) {
  static const Tree logs{"logs", 64, worker_log};
  for (int worker = 0; worker < workers; ++worker)
    words.push_back(logs.path + "/w" + std::to_string(worker) + ".log");
  // With its output at /dev/null, grep would stop at the first match.
  const Scratch output{"found"};
  while (state.KeepRunning()) {
    if (!run(words, output.path)) state.SkipWithError("the command failed");
  }
}

Words check_together() { return {TPUTOPO_COMMAND, "check", "--together"}; }

BENCHMARK_CAPTURE(search_logs, grep, Words{"grep", "-c", "Unsupported nprocs"}, 64)
    ->Name("logs/baseline")
    ->UseRealTime();
BENCHMARK_CAPTURE(search_logs, check, check_together(), 64)->Name("logs/tputopo")->UseRealTime();
BENCHMARK_CAPTURE(search_logs, eighth, check_together(), 8)->Name("logs_eightfold/baseline")->UseRealTime();
BENCHMARK_CAPTURE(search_logs, all, check_together(), 64)->Name("logs_eightfold/tputopo")->UseRealTime();

/// The JSON of `gcloud logging read` for 64 pods, with the newest entry first.
void check_export(benchmark::State& state, std::size_t mebibytes) {
  const Scratch file{"export.json"};
  std::ofstream out{file.path};
  for (int entry = 0; static_cast<std::size_t>(out.tellp()) < mebibytes << 20U; ++entry) {
    out << (entry == 0 ? "[\n" : ",\n")
        << R"({"insertId": "a", "resource": {"labels": {"container_name": "main", )"
        << R"("pod_name": "train-slice-0-)" << entry % 64 << R"(-x7k2p"}, "type": "k8s_container"},)" << '\n'
        << R"("textPayload": "completed step: )" << entry
        << R"(, seconds: 1.204, TFLOP/s/device: 412.3, loss: 7.1",)" << '\n'
        << R"("timestamp": "2026-12-25T18:45:22.)" << 999'999'999 - entry << R"(Z"})";
  }
  out << "]\n" << std::flush;
  time_process(state, {TPUTOPO_COMMAND, "check", "--together", file.path});
}
BENCHMARK_CAPTURE(check_export, eighth, 32)->Name("export_eightfold/baseline")->UseRealTime();
BENCHMARK_CAPTURE(check_export, all, 256)->Name("export_eightfold/tputopo")->UseRealTime();

}  // namespace
