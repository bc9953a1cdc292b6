// Meshes. python_bench.py times JAX beside mesh_ids.
#include "support.hpp"
#include "tputopo/mesh.hpp"

namespace {

using tputopo::MeshLayout;

void mesh_ids(benchmark::State& state) {
  tputopo::Slice slice = *tputopo::parse("v5p-12288");
  measure(state, [&] {
    benchmark::DoNotOptimize(slice);
    benchmark::DoNotOptimize(MeshLayout{*make_mesh(slice, {4, 192, 8}, {/*allow_split=*/true})}.ids());
  });
}

void rings(benchmark::State& state, const char* name, const char* axes) {
  const tputopo::Mesh mesh =
      *make_mesh(*tputopo::parse(name), *tputopo::parse_axes(axes), {/*allow_split=*/true});
  measure(state, [&] { benchmark::DoNotOptimize(MeshLayout{mesh, tputopo::MeshOrder::rings}.ids()); });
}

BENCHMARK(mesh_ids);

#define RINGS_EIGHTFOLD(label, eighth, largest, axes)                              \
  BENCHMARK_CAPTURE(rings, small, eighth, axes)->Name("rings_" label "/baseline"); \
  BENCHMARK_CAPTURE(rings, large, largest, axes)->Name("rings_" label "/tputopo")

RINGS_EIGHTFOLD("tpu7x_n", "tpu7x-2304", "tpu7x-18432", "-1");
RINGS_EIGHTFOLD("tpu7x_n_4_4", "tpu7x-2304", "tpu7x-18432", "-1,4,4");
RINGS_EIGHTFOLD("tpu7x_n_12_4", "tpu7x-2304", "tpu7x-18432", "-1,12,4");
// The hard ones: the axis of 8 fills a physical axis of the small slice, and splits one of the large slice.
RINGS_EIGHTFOLD("tpu7x_n_8", "tpu7x-2304", "tpu7x-18432", "-1,8");
RINGS_EIGHTFOLD("v5p_n_8", "v5p-1536", "v5p-12288", "-1,8");
RINGS_EIGHTFOLD("v4_n_8", "v4-1024", "v4-8192", "-1,8");
RINGS_EIGHTFOLD("v4_8_n", "v4-1024", "v4-8192", "8,-1");

}  // namespace
