#include <algorithm>
#include <random>
#include <set>

#include "support.hpp"

namespace {

constexpr auto fixed_mesh = *make_mesh("v5p-128"_tpu, {{"data", -1}, {"tensor", 4}});
static_assert(fixed_mesh.size("data") == 16 && fixed_mesh.size() == 64 && !fixed_mesh.is_split());
static_assert(make_mesh("v6e-256"_tpu, {64, 4}).error().code() == ErrorCode::needs_split);
static_assert(make_mesh("tpu7x-18432"_tpu, {2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 3, 3, 1, 1, -1},
                        {/*allow_split=*/true}));
// The worked example of JAX's order: 0,4,1,5,2,6,3,7,16.
static_assert(make_mesh("v5p-128"_tpu, {8, 8}, {true})->device_at(8)->id == 16);

AxisSizes random_axes(int product, std::size_t rank, std::mt19937& random) {
  std::vector<int> sizes(rank, 1);
  for (int prime = 2; product > 1; ++prime) {
    for (; product % prime == 0; product /= prime) sizes[random() % rank] *= prime;
  }
  AxisSizes axes;
  for (const int size : sizes) axes.push_back(size);
  return axes;
}

std::set<std::set<int>> groups_of(const MeshLayout& layout, std::size_t axis) {
  std::map<int, std::set<int>> members;
  int id = 0;
  for (const int group : layout.groups(axis)) members[group].insert(id++);
  std::set<std::set<int>> all;
  for (const auto& group : members) all.insert(group.second);
  return all;
}

}  // namespace

TEST_CASE("every mesh is a permutation, its two maps are inverses, and rings are never worse") {
  std::mt19937 random{12};  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same cases on every run.
  for (const Slice slice : every_slice()) {
    for (int round = 0; round < (slice.devices() <= 64 ? 6 : 1) && slice.devices() <= 640; ++round) {
      const std::size_t rank = 1 + random() % 4;
      const MeshOptions options{true, false, random_axes(1 + static_cast<int>(random() % 4), rank, random)};
      const Mesh mesh = *make_mesh(slice, random_axes(slice.devices(), rank, random), options);
      CAPTURE(mesh);
      const MeshLayout jax{mesh};
      int wrong = 0;
      for (int index = 0; index < mesh.size(); ++index)
        wrong +=
            *mesh.index_of(*mesh.device_at(index)) != index || jax[index] != *mesh.device_at(index) ? 1 : 0;
      CHECK(wrong == 0);
      const MeshLayout rings{mesh, MeshOrder::rings};
      for (std::size_t axis = 0; axis < rank; ++axis) {
        CHECK((rings.cost(axis).link_load <= jax.cost(axis).link_load &&
               rings.cost(axis).longest_hop <= jax.cost(axis).longest_hop));
        CHECK(groups_of(rings, axis) == groups_of(jax, axis));
      }
    }
  }
}

TEST_CASE("one axis over a whole slice is a perfect ring") {
  // Every slice of more than one chip is a grid with an even side, and such a grid has a Hamiltonian cycle.
  for (const Slice slice : every_slice()) {
    if (slice.devices() > 1024 && slice != "v3-2048"_tpu && slice != "v5p-3456"_tpu) continue;
    CAPTURE(slice, slice.topology());
    const AxisCost cost = MeshLayout{*make_mesh(slice, {-1}), MeshOrder::rings}.cost(0);
    CHECK((cost.is_closed_ring() && cost.link_load <= 1));
  }
}

TEST_CASE("the public names of meshes") {
  const Mesh mesh =
      *make_mesh("v5e-16"_tpu, *parse_axes("data=4,model=4"), {false, false, {{"data", -1}}, 2});
  const MeshAxis data = mesh.axis(*mesh.find_axis("data"));
  CHECK((data.name == "data" && data.ici == 4 && data.dcn == 2 && data.size() == 8 && data.physical->y == 4));
  CHECK((mesh.rank() == 2 && mesh.num_slices() == 2 && mesh.slice() == "v5e-16"_tpu && most_mesh_axes == 16));
  const MeshLayout layout{mesh, *parse_mesh_order(name_of(all_mesh_orders[0]))};
  CHECK((layout.ids()[17] == 1 && layout.slices()[17] == 1 && layout.order() == MeshOrder::jax &&
         layout.mesh().size() == 32));
  CHECK((layout.shards({"data"})->at(4) == std::vector<int>{4, 5} && layout.cost(1).load_text() == "2"));
  check_refused(mesh.device_at(32), ErrorCode::out_of_range, "0 to 31");
  check_refused(mesh.index_of({0, 2}), ErrorCode::out_of_range, "slice id");
  check_refused(make_mesh("v4-8"_tpu, {4}, {false, false, {}, 2}), ErrorCode::slice_count, "2 slices");
}
