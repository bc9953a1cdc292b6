#include "draw/picture.hpp"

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

int Picture::process_at(int column, int row, int z) const {
  const Bounds host = slice.chips_per_host_bounds();
  return tputopo::device_at(slice, {column * host.x, row * host.y, z})->process_index;
}

int Picture::device_at(int x, int y, int z) const { return tputopo::device_at(slice, {x, y, z})->id; }

}  // namespace tputopo::cli
