// What a drawing of a slice shows. The text and SVG back ends only place it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/output.hpp"
#include "tputopo/topology.hpp"

namespace tputopo::cli {

/// A grid of hosts for each layer drawn, x to the right and y down.
struct Picture {
  explicit Picture(const Slice& drawn);

  /// Marks each host with its sub-slice, and with its worker id if there is a map.
  void show_tiles(const Tiling& tiles, const std::vector<int>& worker_map);
  /// Marks each chip with its group, given for each device id.
  void show_groups(std::vector<int> groups, std::string_view axis);

  /// "p3" or "t1.w5", for the host at that place in the grid of hosts.
  [[nodiscard]] std::string host_label(int column, int row, int z) const;
  /// The sub-slice of that host, if they are shown.
  [[nodiscard]] std::optional<int> tile_at(int column, int row, int z) const;
  /// The group of a device, if they are shown.
  [[nodiscard]] std::optional<int> group_of(int device) const;
  /// The id of the chip's first device.
  [[nodiscard]] int device_at(int x, int y, int z) const;

  Slice slice;
  /// False in the summary of a large slice, where a host is one cell.
  bool shows_chips;
  std::vector<int> layers;
  std::string title;
  std::vector<std::string> legend;

 private:
  [[nodiscard]] int process_at(int column, int row, int z) const;

  std::optional<Tiling> tiling_;
  std::vector<int> worker_of_process_;
  std::vector<int> group_of_device_;
};

/// "x, y, z", or "none".
std::string wrapped_axes(const Slice& slice);

void draw_text(const Picture& picture, Output& out);
void draw_svg(const Picture& picture, Output& out);

}  // namespace tputopo::cli
