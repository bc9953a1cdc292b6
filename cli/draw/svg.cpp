// A picture as SVG. Its text, axis names included, has no markup characters, so none needs escaping.
#include <algorithm>

#include "draw/picture.hpp"
#include "io/failure.hpp"

namespace tputopo::cli {
namespace {

constexpr int margin = 24;
constexpr int line_height = 18;
constexpr int chip_size = 28;
constexpr int chip_pitch = 36;
constexpr int host_padding = 8;
constexpr int host_label = 14;
constexpr int host_gap = 8;
constexpr int wrap_stub = 14;
constexpr int layer_gap = 2 * wrap_stub + 12;
constexpr int widest_row = 880;
constexpr std::string_view host_colour = "#e8effb";
constexpr std::string_view link_colour = "#8a94a3";
constexpr std::string_view wrap_colour = "#d9730d";

struct Point {
  int x;
  int y;
};

/// A pale colour for each number. Steps of the golden angle keep near numbers far apart in hue.
std::string colour_of(std::optional<int> number, std::string_view otherwise) {
  if (!number) return std::string{otherwise};
  std::string colour = "#";
  for (const int phase : {0, 120, 240}) {
    const int distance = std::abs((*number * 137 + phase) % 360 - 180);
    const int level = std::clamp(distance * 3 / 2 + 55, 145, 235) + *number / 8 % 2 * 20;
    colour += {"0123456789abcdef"[level / 16], "0123456789abcdef"[level % 16]};
  }
  return colour;
}

class SvgLayer {
 public:
  explicit SvgLayer(const Picture& picture)
      : picture_(picture),
        hosts_(picture.slice.host_bounds()),
        chips_(picture.shows_chips ? picture.slice.chips_per_host_bounds() : Bounds{}),
        host_size_(picture.shows_chips ? Point{chips_.x * chip_pitch + host_padding,
                                               chips_.y * chip_pitch + host_padding + host_label}
                                       : Point{picture.tile_at(0, 0, 0) ? 68 : 44, 24}) {}

  [[nodiscard]] Point size() const {
    const Point past = corner_of(hosts_.x, hosts_.y);
    return {past.x - host_gap, past.y - host_gap};
  }

  void draw(int z, Output& out) const {
    for (int i = 0; i < hosts_.x * hosts_.y; ++i) {
      if (picture_.shows_chips)
        draw_box(corner_of(i % hosts_.x, i / hosts_.x), host_size_,
                 colour_of(picture_.tile_at(i % hosts_.x, i / hosts_.x, z), host_colour), out);
    }
    draw_links(out);
    for (int i = 0; i < hosts_.x * hosts_.y; ++i) draw_host(i % hosts_.x, i / hosts_.x, z, out);
  }

 private:
  [[nodiscard]] Point corner_of(int column, int row) const {
    return {column * (host_size_.x + host_gap), row * (host_size_.y + host_gap)};
  }

  /// The centre of a chip, or of a host in a summary.
  [[nodiscard]] Point centre_of(int x, int y) const {
    const Point corner = corner_of(x / chips_.x, y / chips_.y);
    if (!picture_.shows_chips) return {corner.x + host_size_.x / 2, corner.y + host_size_.y / 2};
    const int inset = host_padding + chip_size / 2;
    return {corner.x + inset + x % chips_.x * chip_pitch,
            corner.y + host_label + inset + y % chips_.y * chip_pitch};
  }

  static void draw_box(Point corner, Point size, std::string_view fill, Output& out) {
    out.write({"<rect x='", corner.x, "' y='", corner.y, "' width='", size.x, "' height='", size.y,
               "' rx='5' fill='", fill, "' stroke='#6f8fc7'/>\n"});
  }

  static void draw_centred(Point centre, std::string_view text, Output& out) {
    out.write({"<text x='", centre.x, "' y='", centre.y + 4, "' text-anchor='middle'>", text, "</text>\n"});
  }

  static void draw_line(Point from, Point to, bool wraps, Output& out) {
    out.write({"<path d='M", from.x, " ", from.y, "L", to.x, " ", to.y, "' stroke='",
               wraps ? wrap_colour : link_colour, wraps ? "' stroke-dasharray='4 2" : "",
               "' stroke-width='2'/>\n"});
  }

  void draw_links(Output& out) const {
    const Bounds cells = hosts_ * chips_;
    const Wrap wrap = picture_.slice.wrap();
    for (int y = 0; y < cells.y; ++y) {
      const Point first = centre_of(0, y);
      const Point last = centre_of(cells.x - 1, y);
      draw_line(first, last, false, out);
      if (wrap.x) draw_line({-wrap_stub, first.y}, first, true, out);
      if (wrap.x) draw_line({size().x + wrap_stub, last.y}, last, true, out);
    }
    for (int x = 0; x < cells.x; ++x) {
      const Point first = centre_of(x, 0);
      const Point last = centre_of(x, cells.y - 1);
      draw_line(first, last, false, out);
      if (wrap.y) draw_line({first.x, -wrap_stub}, first, true, out);
      if (wrap.y) draw_line({last.x, size().y + wrap_stub}, last, true, out);
    }
  }

  void draw_host(int column, int row, int z, Output& out) const {
    const Point corner = corner_of(column, row);
    const std::string label = picture_.host_label(column, row, z);
    if (!picture_.shows_chips) {
      draw_box(corner, host_size_, colour_of(picture_.tile_at(column, row, z), host_colour), out);
      draw_centred(centre_of(column, row), label, out);
      return;
    }
    draw_centred({corner.x + host_size_.x / 2, corner.y + host_label / 2 + 3}, label, out);
    for (int i = 0; i < chips_.x * chips_.y; ++i) {
      const int x = column * chips_.x + i % chips_.x;
      const int y = row * chips_.y + i / chips_.x;
      const Point centre = centre_of(x, y);
      const int device = picture_.device_at(x, y, z);
      const std::optional<int> group = picture_.group_of(device);
      draw_box({centre.x - chip_size / 2, centre.y - chip_size / 2}, {chip_size, chip_size},
               colour_of(group, "#fff"), out);
      // The right half is the chip's second device, where that is in another group.
      if (const std::optional<int> second = picture_.group_of(device + picture_.slice.devices_per_chip() - 1);
          second != group)
        out.write({"<path d='M", centre.x, " ", centre.y - chip_size / 2 + 1,
                   "h10q3 0 3 3v20q0 3 -3 3h-10z' fill='", colour_of(second, {}), "'/>\n"});
      draw_centred(centre, std::to_string(group.value_or(device)), out);
    }
  }

  const Picture& picture_;
  Bounds hosts_;
  Bounds chips_;  ///< Cells in a host.
  Point host_size_;
};

}  // namespace

void draw_svg(const Picture& picture, Output& out) {
  constexpr int narrowest = 600;  // Room for the title and the legend.
  const SvgLayer layer{picture};
  const bool layered = picture.slice.chip_bounds().z > 1;
  const int count = static_cast<int>(picture.layers.size());
  const int label = layered ? line_height : 0;
  const Point pitch{layer.size().x + layer_gap, layer.size().y + layer_gap + label};
  const int abreast = std::clamp((widest_row + layer_gap) / pitch.x, 1, count);
  const int top = margin + line_height + wrap_stub;
  const int legend_top = top + (count + abreast - 1) / abreast * pitch.y;

  std::vector<std::string> legend = picture.legend;
  if (picture.slice.wrap() != Wrap{}) legend.emplace_back("A dashed link joins the opposite edge.");
  if (picture.slice.wrap().z) legend.back() += " The last layer joins the first.";
  const int width = std::max(narrowest, abreast * pitch.x - layer_gap + 2 * margin);
  const int height = legend_top + static_cast<int>(legend.size()) * line_height;

  out.write({"<svg xmlns='http://www.w3.org/2000/svg' width='",
             width,
             "' height='",
             height,
             "' viewBox='0 0 ",
             width,
             " ",
             height,
             "' font-family='sans-serif' font-size='11' fill='#1f2937' role='img'>\n<title>",
             picture.title,
             "</title>\n<rect width='",
             width,
             "' height='",
             height,
             "' fill='#fff'/>\n<text x='",
             margin,
             "' y='",
             margin + 4,
             "' font-size='13' font-weight='bold'>",
             picture.title,
             "</text>\n"});
  for (int i = 0; i < count; ++i) {
    const int z = picture.layers[static_cast<std::size_t>(i)];
    out.write({"<g transform='translate(", margin + i % abreast * pitch.x, " ",
               top + label + i / abreast * pitch.y, ")'>\n"});
    if (layered) out.write({"<text y='", -wrap_stub - 4, "' font-weight='bold'>z=", z, "</text>\n"});
    layer.draw(z, out);
    out.append("</g>\n");
  }
  int y = legend_top;
  for (const std::string& line : legend) {
    out.write({"<text x='", margin, "' y='", y, "' font-size='12'>", line, "</text>\n"});
    y += line_height;
  }
  out.append("</svg>\n");
}

}  // namespace tputopo::cli
