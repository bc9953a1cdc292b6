#include "commands/commands.hpp"
#include "draw/picture.hpp"
#include "io/failure.hpp"
#include "options/job_options.hpp"
#include "options/mesh_options.hpp"
#include "options/placement.hpp"
#include "options/slice_options.hpp"

namespace tputopo::cli {
namespace {

void show_mesh(Picture& picture, const Arguments& arguments) {
  const MeshLayout layout = layout_from(arguments, picture.slice, *arguments.text("mesh"));
  const Mesh& mesh = layout.mesh();
  std::size_t axis = mesh.rank() - 1;
  while (axis > 0 && mesh.axis(axis).ici == 1) --axis;
  if (const auto name = arguments.text("axis")) axis = value_or_fail(mesh.find_axis(*name));
  picture.show_groups(layout.groups(axis),
                      concat({"axis ", label_of_axis(mesh, axis), " (", mesh.axis(axis).ici, ")"}));
}

void show_subslices(Picture& picture, const Arguments& arguments) {
  const Tiling tiling = value_or_fail(make_tiling(picture.slice, *arguments.text("subslice")));
  if (!arguments.has("worker-map")) return picture.show_tiles(tiling, {});
  // A plan is the one judge of a map.
  JobSpec job{picture.slice};
  job.hosts = value_or_fail(expand_host_pattern("host-{worker}", picture.slice));
  job.subslice = *arguments.text("subslice");
  job.worker_map = value_or_fail(read_worker_map_file(*arguments.text("worker-map")));
  value_or_fail(job.plan());
  picture.show_tiles(tiling, *job.worker_map);
}

int run_draw(const Arguments& arguments, Output& out) {
  arguments.allow_one_of({"mesh", "subslice"});
  for (const std::string_view option : {"axis", "allow-split", "contiguous", "order", "worker-map"}) {
    const char* needed = option == "worker-map" ? "subslice" : "mesh";
    if (arguments.has(option) && !arguments.has(needed)) fail({"--", option, " needs --", needed});
  }
  Picture picture{slice_from(arguments)};
  if (arguments.has("mesh")) show_mesh(picture, arguments);
  if (arguments.has("subslice")) show_subslices(picture, arguments);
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
          "The grid of chips, grouped by host",
          join({slice_options(),
                {{"format", "NAME", "How to draw it", {"text", "svg"}}},
                {job_option("subslice"), worker_map_option()},
                {{"mesh", "AXES", "Mark the groups of one axis of this mesh"},
                 {"axis", "NAME", "Which axis, the last by default"}},
                mesh_options()}),
          "tputopo draw v4-32\n"
          "tputopo draw v5e-64 --subslice 4x4\n"
          "tputopo draw v5p-128 --mesh data=-1,tensor=4 --axis tensor --format svg",
          run_draw};
}

}  // namespace tputopo::cli
