#include "draw/picture.hpp"

#include <utility>

#include "io/words.hpp"

namespace tputopo::cli {

std::string wrapped_axes(const Slice& slice) {
  const Wrap wrap = slice.wrap();
  Words axes;
  if (wrap.x) axes.emplace_back("x");
  if (wrap.y) axes.emplace_back("y");
  if (wrap.z) axes.emplace_back("z");
  return axes.empty() ? "none" : concat({listed(axes), slice.twisted() ? " (twisted)" : ""});
}

Picture::Picture(const Slice& drawn) : slice(drawn), shows_chips(drawn.chips() <= 256) {
  const int depth = slice.chip_bounds().z;
  for (int z = 0; z < depth; ++z) {
    if (shows_chips || z == 0 || z == depth - 1) layers.push_back(z);
  }
  title = concat({slice.name(), ": ", slice.topology(), ", ", detail::Counted{slice.chips(), "chip"}, " on ",
                  detail::Counted{slice.hosts(), "host"}, "; wraparound: ", wrapped_axes(slice)});

  const char* cell = shows_chips ? "Each box is a host" : "Each cell is a host of 2x2 chips";
  legend.push_back(concat({cell, "; pN is its process index, not its worker id."}));
  if (shows_chips) {
    legend.emplace_back(slice.devices_per_chip() == 1 ? "Each chip shows its device id."
                                                      : "Each chip shows the first of its two device ids.");
    legend.back() += " x runs right, y down.";
  } else if (depth > 1) {
    legend.push_back(concat({"The first and last of ", depth, " layers are drawn; each holds ",
                             slice.hosts() / depth, " hosts."}));
  }
}

void Picture::show_tiles(const Tiling& tiles, const std::vector<int>& worker_map) {
  tiling_ = tiles;
  worker_of_process_.resize(worker_map.size());
  for (std::size_t worker = 0; worker < worker_map.size(); ++worker)
    worker_of_process_[static_cast<std::size_t>(worker_map[worker])] = static_cast<int>(worker);
  legend.front() = concat({shows_chips ? "Each box" : "Each cell", " is a host; tN is its sub-slice, of ",
                           tiles.size(), " that are ", tiles.tile().topology(),
                           worker_map.empty() ? ", and pN its process index." : ", and wN its worker id."});
}

void Picture::show_groups(std::vector<int> groups, std::string_view axis) {
  constexpr int most_layers = 4;
  group_of_device_ = std::move(groups);
  legend = {"Each box is a host; pN is its process index, not its worker id.",
            concat({"Each chip shows ", slice.devices_per_chip() == 1 ? "its" : "its first device's",
                    " group on ", axis, ". x runs right, y down."})};
  if (std::exchange(shows_chips, true)) return;
  layers.clear();
  for (int z = 0; z < slice.chip_bounds().z && z < most_layers; ++z) layers.push_back(z);
  if (slice.chip_bounds().z > most_layers)
    legend.push_back(
        concat({"The first ", most_layers, " of ", slice.chip_bounds().z, " layers are drawn."}));
}

std::string Picture::host_label(int column, int row, int z) const {
  const int process = process_at(column, row, z);
  if (!tiling_) return concat({"p", process});
  const bool has_map = !worker_of_process_.empty();
  return concat({"t", tiling_->tile_of(process), has_map ? ".w" : ".p",
                 has_map ? worker_of_process_[static_cast<std::size_t>(process)] : process});
}

std::optional<int> Picture::tile_at(int column, int row, int z) const {
  return tiling_ ? std::optional{tiling_->tile_of(process_at(column, row, z))} : std::nullopt;
}

std::optional<int> Picture::group_of(int device) const {
  return group_of_device_.empty() ? std::nullopt
                                  : std::optional{group_of_device_[static_cast<std::size_t>(device)]};
}

int Picture::process_at(int column, int row, int z) const {
  const Bounds host = slice.chips_per_host_bounds();
  return tputopo::device_at(slice, {column * host.x, row * host.y, z})->process_index;
}

int Picture::device_at(int x, int y, int z) const { return tputopo::device_at(slice, {x, y, z})->id; }

}  // namespace tputopo::cli
