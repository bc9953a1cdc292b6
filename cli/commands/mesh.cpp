#include "commands/commands.hpp"
#include "draw/picture.hpp"
#include "io/failure.hpp"
#include "io/table.hpp"
#include "options/mesh_options.hpp"
#include "options/slice_options.hpp"

namespace tputopo::cli {
namespace {

/// "x, 2 of y": what an axis takes of each physical one.
std::string physical_text(const MeshAxis& axis, const Slice& slice) {
  if (axis.ici == 1) return "-";
  if (!axis.physical) return "JAX's fixed order";
  std::vector<std::string> parts;
  const auto add = [&](const char* name, int factor, int whole) {
    if (factor > 1) parts.push_back(factor == whole ? name : concat({factor, " of ", name}));
  };
  add("x", axis.physical->x, slice.chip_bounds().x);
  add("y", axis.physical->y, slice.chip_bounds().y);
  add("z", axis.physical->z, slice.chip_bounds().z);
  add("core", axis.physical->core, slice.devices_per_chip());
  return listed(parts);
}

void write_axes(const MeshLayout& layout, Output& out) {
  const Mesh& mesh = layout.mesh();
  const MeshLayout rings = layout.order() == MeshOrder::rings ? layout : MeshLayout{mesh, MeshOrder::rings};
  Table table{{"AXIS", "SIZE", "PHYSICAL AXES", "RING", "LONGEST HOP", "LINK LOAD"}};
  std::string notes;
  for (std::size_t i = 0; i < mesh.rank(); ++i) {
    const MeshAxis axis = mesh.axis(i);
    const AxisCost cost = layout.cost(i);
    const std::string size = axis.dcn == 1
                                 ? std::to_string(axis.ici)
                                 : concat({axis.size(), " (", axis.ici, " x ", axis.dcn, " slices)"});
    const char* ring = cost.is_closed_ring() ? "closed" : "open";
    table.push_back({label_of_axis(mesh, i), size, physical_text(axis, mesh.slice()),
                     axis.ici == 1 ? "-" : ring, std::to_string(cost.longest_hop), cost.load_text()});
    const AxisCost best = rings.cost(i);
    if (best.link_load < cost.link_load || best.longest_hop < cost.longest_hop)
      notes += concat({"A better order exists: --order rings gives axis ", label_of_axis(mesh, i), " hop ",
                       best.longest_hop, " and load ", best.load_text(), ".\n"});
  }
  write_table(table, out);
  out.write({"\n", notes});
}

void write_shards(const std::vector<std::vector<int>>& shards, const Slice& slice, Output& out) {
  const auto hosts = static_cast<std::size_t>(slice.hosts());
  Table table{{"PROCESS", "SHARDS TO LOAD"}};
  for (std::size_t process = 0; process < shards.size(); ++process) {
    std::vector<std::string> numbers;
    for (const int shard : shards[process]) numbers.push_back(std::to_string(shard));
    table.push_back({shards.size() == hosts ? std::to_string(process)
                                            : concat({process % hosts, " of slice ", process / hosts}),
                     listed(numbers)});
  }
  out.append("\n");
  write_table(table, out);
  out.append(
      "\nProcesses that share a shard must feed it the same rows. These are process indexes, not worker "
      "ids.\n");
}

int run_mesh(const Arguments& arguments, Output& out) {
  const Slice slice = slice_named(slice_name_from(arguments, 2), arguments).slice;
  if (arguments.operands().size() < 2)
    fail({"mesh needs axes after the slice, as in `tputopo mesh v5p-128 data=-1,tensor=4`"});
  const MeshLayout layout = layout_from(arguments, slice, arguments.operands()[1]);
  std::vector<std::vector<int>> shards;
  if (const auto batch = arguments.text("batch")) {
    Words names;
    for (detail::Fields fields{*batch, ','}; !fields.done();) names.push_back(fields.next());
    shards = value_or_fail(layout.shards(names));
  }
  const Mesh& mesh = layout.mesh();
  tell_caveat(slice.caveat());
  tell_caveat(device_order_caveat(slice));
  tell_caveat(multislice_fault(slice, mesh.num_slices()));
  if (arguments.choice("format") == "json") {
    out.append(to_json(layout, shards));
    return 0;
  }
  out.write({mesh.num_slices() > 1 ? concat({mesh.num_slices(), " slices of "}) : "", slice.name(), ": ",
             slice.topology(), ", ", detail::Counted{slice.devices(), "device"},
             "; wraparound: ", wrapped_axes(slice), "\n\n"});
  write_axes(layout, out);
  if (mesh.is_split()) out.append("JAX and MaxText need allow_split_physical_axes for this mesh.\n");
  out.append("Hops and loads are a model of one slice, not a measurement, and a twist is not modelled.\n");
  if (!shards.empty()) write_shards(shards, slice, out);
  return 0;
}

}  // namespace

Command mesh_command() {
  return {
      "mesh",
      "SLICE AXES",
      "Lay a logical mesh on a slice, as JAX would",
      join({mesh_options(),
            {
                {"dcn", "AXES", "The sizes across slices: some of the axes by name, or a bare size for each"},
                {"num-slices", "N", "The slices, by default the product of --dcn"},
                {"batch", "A,B,...", "The batch axes: also say which shards each process must load"},
                {"format", "NAME", "How to write it", {"text", "json"}},
            },
            slice_options()}),
      "tputopo mesh v5p-128 data=-1,tensor=4\n"
      "tputopo mesh v6e-256 fsdp=64,tensor=4 --allow-split --order rings\n"
      "tputopo mesh v5e-16 data=1,fsdp=16 --dcn data=2 --batch data,fsdp --format json",
      run_mesh};
}

}  // namespace tputopo::cli
