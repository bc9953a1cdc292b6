#include <algorithm>

#include "support.hpp"

static_assert(make_tiling("v5e-64"_tpu, "4x4")->process_index(1, 2) == 6);  // Ray's tile {2, 3, 6, 7}.
static_assert(make_tiling("v5p-128"_tpu, "2x2x2")->process_index(0, 1) == 4);

namespace {

/// Checks every shape that divides a slice of up to `most_hosts` hosts, and gives the number of tilings.
int check_tilings(int most_hosts) {
  std::map<Generation, std::vector<Slice>> shapes;
  for (const Slice slice : every_slice()) {
    if (!slice.twisted() && slice.chips_per_host() == 4 && slice.hosts() <= most_hosts)
      shapes[slice.generation()].push_back(slice);
  }
  int tilings = 0;
  for (const auto& [generation, slices] : shapes) {
    for (const Slice parent : slices) {
      const Bounds whole = parent.host_bounds();
      int wrong = 0;
      for (const Slice part : slices) {
        const Bounds box = part.host_bounds();
        if (whole.x % box.x != 0 || whole.y % box.y != 0 || whole.z % box.z != 0) continue;
        const Tiling tiling = *make_tiling(parent, part.topology());
        wrong += tiling.tile() == part && tiling.size() * part.hosts() == parent.hosts() ? 0 : 1;
        ++tilings;
        for (int host = 0; host < parent.hosts(); ++host) {
          const int tile = tiling.tile_of(host);
          const int corner = tiling.process_index(tile, 0);
          const Coords at{host % whole.x - corner % whole.x,
                          host / whole.x % whole.y - corner / whole.x % whole.y,
                          host / (whole.x * whole.y) - corner / (whole.x * whole.y)};
          const bool in_box =
              std::min({at.x, at.y, at.z}) >= 0 && at.x < box.x && at.y < box.y && at.z < box.z;
          wrong +=
              in_box && tile < tiling.size() && tiling.process_index(tile, tiling.index_in_tile(host)) == host
                  ? 0
                  : 1;
        }
      }
      CAPTURE(parent, parent.topology());
      CHECK(wrong == 0);
    }
  }
  return tilings;
}

}  // namespace

TEST_CASE("tiles are boxes and cover each host once") { CHECK(check_tilings(64) > 100); }

TEST_CASE("the same holds over every slice", "[exhaustive]") { CHECK(check_tilings(100'000) > 5000); }

TEST_CASE("a sub-slice wraps only where it spans a wrapped axis") {
  CHECK(make_tiling("v5e-256"_tpu, "8x16")->wrap() == Wrap{false, true, false});
  CHECK(make_tiling("v5p-256"_tpu, "4x4x4")->wrap() == Wrap{true, true, false});
  std::vector<int> in_order(32);
  for (int i = 0; i < 32; ++i) in_order[static_cast<std::size_t>(i)] = i;
  const std::vector<std::string> hosts = addresses(32);
  const Plan plan = *make_plan(Job{"v5p-256"_tpu}.hosts(hosts).subslice("4x4x4").worker_map(in_order));
  CHECK((plan.block(17)["TPU_TOPOLOGY_WRAP"] == "true,true,false" && plan.block(17).subslice() == 1));
  CHECK(has_note(plan, "weak-evidence"));
}
