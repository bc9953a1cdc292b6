#include "commands/commands.hpp"
#include "draw/picture.hpp"
#include "options/slice_options.hpp"

namespace tputopo::cli {
namespace {

int run_describe(const Arguments& arguments, Output& out) {
  const Slice slice = slice_from(arguments);
  tell_notices(notices_about(slice));
  if (arguments.choice("format") == "json") {
    out.append(to_json(slice));
    return 0;
  }
  const auto or_none = [](std::string_view text) { return std::string{text.empty() ? "none" : text}; };
  out.write({"name                   ", slice.name(), "\n"});
  if (slice.spelling() != slice.name()) out.write({"spelling               ", slice.spelling(), "\n"});
  out.write({"generation             ", name_of(slice.generation()), "\n"});
  out.write({"topology               ", slice.topology(), "\n"});
  out.write({"hosts                  ", slice.hosts(), "\n"});
  out.write({"chips                  ", slice.chips(), " (", slice.chips_per_host(), " per host)\n"});
  out.write({"cores                  ", slice.cores(), " (", slice.cores_per_host(), " per host, ",
             slice.cores_per_chip(), " per chip)\n"});
  out.write({"devices                ", slice.devices(), " (", slice.devices_per_host(), " per host, ",
             slice.devices_per_chip(), " per chip)\n"});
  out.write({"HBM                    ", slice.chips() * slice.hbm_gib_per_chip(), " GiB (",
             slice.hbm_gib_per_chip(), " per chip)\n"});
  out.write({"chip bounds            ", slice.chip_bounds().text(), "\n"});
  out.write({"host bounds            ", slice.host_bounds().text(), "\n"});
  out.write({"chips per host bounds  ", slice.chips_per_host_bounds().text(), "\n"});
  out.write({"wraparound             ", wrapped_axes(slice), "\n"});
  out.write({"GKE accelerator        ", or_none(slice.gke_accelerator()), "\n"});
  out.write({"machine type           ", or_none(slice.machine_type()), "\n"});
  if (slice.host_vcpus() != 0)
    out.write({"each host              ", slice.host_vcpus(), " vCPUs, ", slice.host_memory_gb(), " GB\n"});
  out.write({"each chip              ", slice.bf16_tflops_per_chip(), " bf16 TFLOP/s, ",
             slice.hbm_gb_per_s_per_chip(), " GB/s of HBM\n"});
  out.write({"runtime version        ", or_none(slice.runtime_version()), "\n"});
  out.write({"JAX device kind        ", slice.device_kind(), "\n"});
  out.write({"Pathways name          ", or_none(slice.pathways_name()), "\n"});
  out.write({"compiler name          ", or_none(slice.compiler_name()), "\n"});
  return 0;
}

}  // namespace

Command describe_command() {
  return {"describe",
          "SLICE",
          "The facts of one slice",
          join({slice_options(), {{"format", "NAME", "How to write them", {"text", "json"}}}}),
          "tputopo describe v4-32\n"
          "tputopo describe v5p-512 --topology 4x4x16 --format json\n"
          "tputopo describe ct6e-standard-4t --topology 2x4",
          run_describe};
}

}  // namespace tputopo::cli
