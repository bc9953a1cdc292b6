#include "commands/commands.hpp"
#include "io/failure.hpp"
#include "options/slice_options.hpp"

namespace tputopo::cli {
namespace {

int run_lightning(const Arguments& arguments, Output& out) {
  const Slice slice = slice_from(arguments);
  if (detail::row_of(slice).has(detail::chiplets)) {
    tell("note", {"no public report shows Lightning on ", name_of(slice.generation()),
                  "; these counts follow torch_xla's"});
  }
  if (arguments.choice("format") == "json") {
    JsonObject object;
    object.number("devices", slice.devices_per_host()).number("num_nodes", slice.hosts());
    out.write({object.number("world_size", slice.devices()).str(), "\n"});
    return 0;
  }
  out.write({"# Trainer(accelerator=\"tpu\", devices=", slice.devices_per_host(),
             ", num_nodes=", slice.hosts(), "), run with PJRT_DEVICE=TPU on every host.\n",
             "# world_size is not an argument: it is what the trainer should report.\n",
             "devices: ", slice.devices_per_host(), "\nnum_nodes: ", slice.hosts(),
             "\nworld_size: ", slice.devices(), "\n"});
  return 0;
}

}  // namespace

Command lightning_command() {
  return {"config lightning",
          "SLICE",
          "The devices and num_nodes to tell Lightning",
          join({slice_options(), {{"format", "NAME", "How to write them", {"text", "json"}}}}),
          "tputopo config lightning v3-64\n"
          "tputopo config lightning v5e-16 --format json",
          run_lightning};
}

}  // namespace tputopo::cli
