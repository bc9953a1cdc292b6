// The counts that Lightning's Trainer takes.
#include "config/common.hpp"
#include "json/object.hpp"

tputopo::Config tputopo::lightning_config(const Slice& slice, bool as_json) {
  using namespace detail;
  Config config{{}, notices_about(slice)};
  if (row_of(slice).has(Feature::chiplets))
    add_note(config, {"no public report shows Lightning on ", name_of(slice.generation()),
                      "; these counts follow torch_xla's"});
  if (as_json) {
    config.text = JsonObject{}
                      .number("devices", slice.devices_per_host())
                      .number("num_nodes", slice.hosts())
                      .number("world_size", slice.devices())
                      .line();
    return config;
  }
  config.text = concat({"# Trainer(accelerator=\"tpu\", devices=", slice.devices_per_host(),
                        ", num_nodes=", slice.hosts(), "), run with PJRT_DEVICE=TPU on every host.\n",
                        "# world_size is not an argument: it is what the trainer should report.\n",
                        "devices: ", slice.devices_per_host(), "\nnum_nodes: ", slice.hosts(),
                        "\nworld_size: ", slice.devices(), "\n"});
  return config;
}
