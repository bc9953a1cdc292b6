// A picture in ASCII, at most 80 columns wide.
#include <algorithm>

#include "draw/picture.hpp"
#include "io/failure.hpp"

namespace tputopo::cli {
namespace {

using Lines = std::vector<std::string>;

constexpr std::size_t terminal_width = 80;

std::string right_aligned(const std::string& text, std::size_t width) {
  return std::string(width - std::min(width, text.size()), ' ') + text;
}

std::size_t longest_label(const Picture& picture) {
  const Bounds hosts = picture.slice.host_bounds();
  std::size_t longest = 0;
  for (int i = 0; i < hosts.product(); ++i)
    longest = std::max(
        longest, picture.host_label(i % hosts.x, i / hosts.x % hosts.y, i / (hosts.x * hosts.y)).size());
  return longest;
}

Lines text_of_chips(const Picture& picture, int z) {
  const Bounds hosts = picture.slice.host_bounds();
  const Bounds chips = picture.slice.chips_per_host_bounds();
  const std::size_t cell = std::max<std::size_t>(3, std::to_string(picture.slice.devices() - 1).size() + 1);
  const std::size_t inner =
      std::max(cell * static_cast<std::size_t>(chips.x) + (hosts.x < 8 ? 1 : 0), longest_label(picture) + 1);
  const auto border = [&](int row) {
    std::string line;
    for (int column = 0; column < hosts.x; ++column) {
      std::string label = row < hosts.y ? "-" + picture.host_label(column, row, z) : "";
      label.resize(inner, '-');
      line += '+' + label;
    }
    return line + '+';
  };
  Lines lines;
  for (int y = 0; y < hosts.y * chips.y; ++y) {
    if (y % chips.y == 0) lines.push_back(border(y / chips.y));
    std::string line;
    for (int column = 0; column < hosts.x; ++column) {
      std::string ids;
      for (int x = 0; x < chips.x; ++x) {
        const int device = picture.device_at(column * chips.x + x, y, z);
        ids += right_aligned(std::to_string(picture.group_of(device).value_or(device)), cell);
      }
      ids.resize(inner, ' ');
      line += '|' + ids;
    }
    lines.push_back(line + '|');
  }
  lines.push_back(border(hosts.y));
  return lines;
}

Lines text_of_hosts(const Picture& picture, int z) {
  const Bounds hosts = picture.slice.host_bounds();
  // Sixteen labelled cells are too wide, so the widest grids do without the p.
  const std::size_t dropped = hosts.x < 16 || picture.tile_at(0, 0, 0) ? 0 : 1;
  const std::size_t cell = longest_label(picture) + 1 - dropped;
  const std::string border = '+' + std::string(cell * static_cast<std::size_t>(hosts.x) + 1, '-') + '+';
  Lines lines{border};
  for (int row = 0; row < hosts.y; ++row) {
    std::string line = "|";
    for (int column = 0; column < hosts.x; ++column) {
      line += right_aligned(picture.host_label(column, row, z).substr(dropped), cell);
    }
    lines.push_back(line + " |");
  }
  lines.push_back(border);
  return lines;
}

Lines text_of_layer(const Picture& picture, int z) {
  Lines lines = picture.shows_chips ? text_of_chips(picture, z) : text_of_hosts(picture, z);
  const Wrap wrap = picture.slice.wrap();
  if (wrap.y) {
    for (std::string* edge : {&lines.front(), &lines.back()})
      std::replace(edge->begin(), edge->end(), '-', '~');
  }
  for (std::string& line : lines) {
    if (wrap.x && line.front() == '|') line.front() = line.back() = '~';
  }
  if (picture.slice.chip_bounds().z > 1) lines.insert(lines.begin(), concat({"z=", z}));
  return lines;
}

}  // namespace

void draw_text(const Picture& picture, Output& out) {
  out.write({picture.title, "\n"});
  const std::size_t pitch = text_of_layer(picture, 0).back().size() + 2;
  const std::size_t abreast = std::max<std::size_t>(1, (terminal_width + 2) / pitch);
  for (std::size_t first = 0; first < picture.layers.size(); first += abreast) {
    Lines band;
    for (std::size_t i = first; i < std::min(first + abreast, picture.layers.size()); ++i) {
      const Lines layer = text_of_layer(picture, picture.layers[i]);
      band.resize(layer.size());
      for (std::size_t row = 0; row < layer.size(); ++row) {
        band[row].resize((i - first) * pitch, ' ');
        band[row] += layer[row];
      }
    }
    out.append("\n");
    for (const std::string& line : band) out.write({line, "\n"});
  }
  out.append("\n");
  for (const std::string& line : picture.legend) out.write({line, "\n"});
  if (picture.slice.wrap() != Wrap{}) out.append("An edge drawn with ~ joins the opposite edge.\n");
  if (picture.slice.wrap().z) out.append("The last layer joins the first.\n");
}

}  // namespace tputopo::cli
