// What a drawing of a slice shows. The text and SVG back ends only place it.
#pragma once

#include <string>
#include <vector>

#include "io/output.hpp"
#include "tputopo/slice.hpp"

namespace tputopo::cli {

/// A grid of hosts for each layer drawn, x to the right and y down.
struct Picture {
  explicit Picture(const Slice& drawn);

  /// The runtime's index of the host at that place in the grid of hosts.
  [[nodiscard]] int process_at(int column, int row, int z) const;
  /// The id of the chip's first device.
  [[nodiscard]] int device_at(int x, int y, int z) const;

  Slice slice;
  /// False in the summary of a large slice, where a host is one cell.
  bool shows_chips;
  std::vector<int> layers;
  std::string title;
  std::vector<std::string> legend;
};

/// "x, y, z", or "none".
std::string wrapped_axes(const Slice& slice);

void draw_text(const Picture& picture, Output& out);
void draw_svg(const Picture& picture, Output& out);

}  // namespace tputopo::cli
