#include "commands/commands.hpp"
#include "draw/picture.hpp"
#include "options/slice_options.hpp"

namespace tputopo::cli {
namespace {

int run_draw(const Arguments& arguments, Output& out) {
  const Picture picture{slice_from(arguments)};
  tell_caveat(picture.slice.caveat());
  tell_caveat(device_order_caveat(picture.slice));
  if (arguments.choice("format") == "svg") {
    draw_svg(picture, out);
  } else {
    draw_text(picture, out);
  }
  return 0;
}

}  // namespace

Command draw_command() {
  return {"draw",
          "SLICE",
          "The mesh, with chips grouped by host",
          join({slice_options(), {{"format", "NAME", "How to draw it", {"text", "svg"}}}}),
          "tputopo draw v4-32\n"
          "tputopo draw v5p-128 --format svg",
          run_draw};
}

}  // namespace tputopo::cli
