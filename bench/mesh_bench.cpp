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

void rings(benchmark::State& state, const char* name) {
  const tputopo::Mesh mesh = *make_mesh(*tputopo::parse(name), {-1, 12, 4}, {/*allow_split=*/true});
  measure(state, [&] { benchmark::DoNotOptimize(MeshLayout{mesh, tputopo::MeshOrder::rings}.ids()); });
}

BENCHMARK(mesh_ids);
BENCHMARK_CAPTURE(rings, eighth, "tpu7x-2304")->Name("rings_eightfold/baseline");
BENCHMARK_CAPTURE(rings, largest, "tpu7x-18432")->Name("rings_eightfold/tputopo");

}  // namespace
