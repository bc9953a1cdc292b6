#include "commands/commands.hpp"
#include "io/failure.hpp"
#include "options/slice_options.hpp"

namespace tputopo::cli {
namespace {

int run_devices(const Arguments& arguments, Output& out) {
  const Slice slice = slice_from(arguments);
  const bool json = arguments.choice("format") == "json";
  tell_caveat(slice.caveat());
  tell_caveat(device_order_caveat(slice));
  if (slice.hosts() > 1)
    tell("note", {"a process index is not a worker id: the runtime assigns it by position"});
  for (int process = 0; process < slice.hosts(); ++process) {
    for (int local = 0; local < slice.devices_per_host(); ++local) {
      const Device device = *local_device(slice, process, local);
      out.append(json ? to_json(device) : device.text() + '\n');
    }
  }
  return 0;
}

}  // namespace

Command devices_command() {
  return {"devices",
          "SLICE",
          "The listing that jax.devices() should give",
          join({slice_options(), {{"format", "NAME", "How to write it", {"text", "json"}}}}),
          "tputopo devices v5e-16\n"
          "tputopo devices v4-32 --format json",
          run_devices};
}

}  // namespace tputopo::cli
