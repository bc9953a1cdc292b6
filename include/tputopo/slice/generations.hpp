// The generations, a row each. A new one is an enumerator, a function and its place in the table.
// The tags in the comments are the sources that docs/slices.md lists.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "tputopo/core/fixed_list.hpp"
#include "tputopo/slice/generation_row.hpp"

TPUTOPO_BEGIN_NAMESPACE

/// A TPU generation.
enum class Generation : unsigned char { v2, v3, v4, v5e, v5p, v6e, tpu7x, tpu7 };

namespace detail {

inline constexpr std::string_view generic_runtime_version = "tpu-ubuntu2204-base";

// Shapes: xla_dist. Speeds: JAX.
constexpr GenerationRow v2_row() {
  GenerationRow row;
  row.id = Generation::v2;
  row.name = row.prefix = row.compiler_prefix = row.api_type = "v2";
  row.device_kinds = "TPU v2";
  row.cores_per_chip = row.devices_per_chip = 2;
  row.hbm_gib = 16;
  row.hbm_gb_per_s = 716;
  row.bf16_tflops = 46;
  row.pci_device = 0x27;
  row.pci_subsystem = 0x4e;
  row.axes = 2;
  row.offer({{2, 2}, {4, 4}, {8, 8}, {8, 16}, {16, 16}});
  row.host.chips = {2, 2, 1};
  row.runtime_version = generic_runtime_version;
  row.fixed_orders = FixedOrders::trays;
  row.add({Feature::xrt_on_vm, Feature::xrt_on_node, Feature::known_pair, Feature::known_order,
           Feature::accel_nodes});
  return row;
}

// Shapes: xla_dist, GKE. Speeds: Docs. Hosts: the autoscaler.
constexpr GenerationRow v3_row() {
  GenerationRow row;
  row.id = Generation::v3;
  row.name = row.prefix = row.compiler_prefix = row.api_type = "v3";
  row.device_kinds = "TPU v3";
  row.cores_per_chip = row.devices_per_chip = 2;
  row.hbm_gib = 32;
  row.hbm_gb_per_s = 900;
  row.bf16_tflops = 123;
  row.pci_device = 0x27;
  row.pci_subsystem = 0x4f;
  row.axes = 2;
  row.offer({{2, 2}, {4, 4}, {4, 8}, {8, 8}, {8, 16}, {16, 16}, {16, 32}, {32, 32}});
  row.host = {{2, 2, 1}, /*vcpus=*/48, /*memory_gb=*/340};
  row.lone_hosts[0] = {{2, 2, 1}, /*vcpus=*/96, /*memory_gb=*/340};
  row.gke = {"tpu-v3-slice", "ct3p-hightpu"};
  row.gke_one_host = {"tpu-v3-device", "ct3-hightpu"};
  row.needs_one_host_names = true;
  row.runtime_version = generic_runtime_version;
  row.fixed_orders = FixedOrders::trays;
  row.add({Feature::xrt_on_vm, Feature::xrt_on_node, Feature::known_pair, Feature::known_order,
           Feature::accel_nodes});
  return row;
}

// Shapes and speeds: Docs. Hosts: the autoscaler.
constexpr GenerationRow v4_row() {
  GenerationRow row;
  row.id = Generation::v4;
  row.name = row.prefix = row.compiler_prefix = row.api_type = "v4";
  row.device_kinds = "TPU v4";
  row.pathways_prefix = "tpuv4";
  row.cores_per_chip = 2;
  row.devices_per_chip = 1;
  row.hbm_gib = 32;
  row.hbm_gb_per_s = 1200;
  row.bf16_tflops = 275;
  row.pci_device = 0x5e;
  row.axes = 3;
  row.offer({{2, 2, 1}, {2, 2, 2}, {2, 2, 4}, {2, 4, 4}});
  row.most_cubes = 64;
  row.host = {{2, 2, 1}, /*vcpus=*/240, /*memory_gb=*/407};
  row.gke = {"tpu-v4-podslice", "ct4p-hightpu"};
  row.runtime_version = generic_runtime_version;
  row.add({Feature::twist, Feature::xrt_on_vm, Feature::multislice, Feature::known_pair, Feature::known_order,
           Feature::accel_nodes});
  return row;
}

// Shapes and speeds: Docs. Hosts: the autoscaler.
constexpr GenerationRow v5e_row() {
  GenerationRow row;
  row.id = Generation::v5e;
  row.name = row.compiler_prefix = "v5e";
  row.prefix = row.api_type = "v5litepod";
  row.aliases = "v5lite,v5lite_pod";
  row.device_kinds = "TPU v5 lite,TPU v5e";
  row.pathways_prefix = "tpuv5e";
  row.cores_per_chip = row.devices_per_chip = 1;
  row.hbm_gib = 16;
  row.hbm_gb_per_s = 819;
  row.bf16_tflops = 197;
  row.pci_device = 0x63;
  row.axes = 2;
  row.offer({{1, 1}, {2, 2}, {2, 4}, {4, 4}, {4, 8}, {8, 8}, {8, 16}, {16, 16}});
  row.ring_length = 16;
  row.host = {{2, 2, 1}, /*vcpus=*/112, /*memory_gb=*/192};
  row.lone_hosts[0] = {{1, 1, 1}, /*vcpus=*/24, /*memory_gb=*/48};
  row.lone_hosts[1] = {{2, 4, 1}, /*vcpus=*/224, /*memory_gb=*/384, "tpuv5e1t"};
  row.gke = {"tpu-v5-lite-podslice", "ct5lp-hightpu"};
  row.gke_one_host = {"tpu-v5-lite-device", "ct5l-hightpu"};
  row.api_type_is_alpha = true;
  row.runtime_version = "v2-alpha-tpuv5-lite";
  row.fixed_orders = FixedOrders::small_planes;
  row.add({Feature::torch_tpu, Feature::multislice, Feature::pair_along_x, Feature::known_order,
           Feature::may_transpose, Feature::runtime_aliases, Feature::needs_own_runtime});
  return row;
}

// Shapes, speeds and hosts: Docs. Sizes past those on sale: MaxText, xpk.
constexpr GenerationRow v5p_row() {
  GenerationRow row;
  row.id = Generation::v5p;
  row.name = row.prefix = row.api_type = "v5p";
  row.device_kinds = "TPU v5,TPU v5p";
  row.pathways_prefix = "tpuv5";
  row.compiler_prefix = "v5";
  row.cores_per_chip = 2;
  row.devices_per_chip = 1;
  row.hbm_gib = 95;
  row.hbm_gb_per_s = 2765;
  row.bf16_tflops = 459;
  row.pci_device = 0x62;
  row.axes = 3;
  row.offer({{2, 2, 1}, {2, 2, 2}, {2, 2, 4}, {2, 4, 4}});
  row.most_cubes = 140;
  row.cubes_on_sale = 96;
  row.host = {{2, 2, 1}, /*vcpus=*/208, /*memory_gb=*/448};
  row.gke = {"tpu-v5p-slice", "ct5p-hightpu"};
  row.api_type_is_alpha = true;
  row.runtime_version = "v2-alpha-tpuv5";
  row.fixed_orders = FixedOrders::small_cube;
  row.add({Feature::twist, Feature::torch_tpu, Feature::needs_own_runtime, Feature::multislice,
           Feature::known_pair, Feature::known_order});
  return row;
}

// Shapes, speeds and hosts: Docs.
constexpr GenerationRow v6e_row() {
  GenerationRow row;
  row.id = Generation::v6e;
  row.name = row.prefix = row.compiler_prefix = row.api_type = "v6e";
  row.product_name = "Trillium";
  row.device_kinds = "TPU v6 lite,TPU v6e";
  row.pathways_prefix = "tpuv6e";
  row.cores_per_chip = row.devices_per_chip = 1;
  row.hbm_gib = 32;
  row.hbm_gb_per_s = 1638;
  row.bf16_tflops = 918;
  row.pci_device = 0x6f;
  row.axes = 2;
  row.offer({{1, 1}, {2, 2}, {2, 4}, {4, 4}, {4, 8}, {8, 8}, {8, 16}, {16, 16}});
  row.ring_length = 16;
  row.host = {{2, 2, 1}, /*vcpus=*/180, /*memory_gb=*/720};
  row.lone_hosts[0] = {{1, 1, 1}, /*vcpus=*/44, /*memory_gb=*/176};
  row.lone_hosts[1] = {{2, 4, 1}, /*vcpus=*/360, /*memory_gb=*/1440, "tpuv6e1t"};
  row.gke = {"tpu-v6e-slice", "ct6e-standard"};
  row.api_type_is_alpha = true;
  row.runtime_version = "v2-alpha-tpuv6e";
  row.fixed_orders = FixedOrders::small_planes;
  row.add({Feature::torch_tpu, Feature::multislice, Feature::pairs_fail, Feature::needs_own_runtime,
           Feature::needs_agent, Feature::known_order});
  return row;
}

// Shapes, speeds and the 4-chip host: Docs. The 1-chip host: xpk, the autoscaler.
constexpr GenerationRow tpu7x_row() {
  GenerationRow row;
  row.id = Generation::tpu7x;
  row.name = row.prefix = row.pathways_prefix = row.compiler_prefix = "tpu7x";
  row.aliases = "v7x,7x";
  row.product_name = "Ironwood";
  row.device_kinds = "TPU7x";
  row.cores_per_chip = row.devices_per_chip = 2;
  row.hbm_gib = 192;
  row.hbm_gb_per_s = 7380;
  row.bf16_tflops = 2307;
  row.pci_device = 0x76;
  row.oldest_kernel = "6.8";
  row.axes = 3;
  row.offer({{1, 1, 1}, {2, 2, 1}, {2, 2, 2}, {2, 2, 4}, {2, 4, 4}});
  row.most_cubes = 144;
  row.host = {{2, 2, 1}, /*vcpus=*/224, /*memory_gb=*/960};
  row.lone_hosts[0] = {{1, 1, 1}, /*vcpus=*/56, /*memory_gb=*/248};
  row.gke = {"tpu7x", "tpu7x-standard"};
  row.other_machine_type = "tpu7x-ultranet-4t";
  row.runtime_version = "v2-alpha-tpu7-ubuntu2404";
  row.fixed_orders = FixedOrders::small_trays;
  row.add({Feature::chiplets, Feature::torch_tpu, Feature::multislice, Feature::known_pair,
           Feature::workload_policy, Feature::joins_cubes, Feature::known_order, Feature::needs_agent});
  return row;
}

// Shapes, hosts and names: xpk. Cores, memory and speeds: JAX.
constexpr GenerationRow tpu7_row() {
  GenerationRow row;
  row.id = Generation::tpu7;
  row.name = row.prefix = row.pathways_prefix = "tpu7";
  row.aliases = "v7";
  row.device_kinds = "TPU7";
  row.caveat = "tpu7 is known only from the tables of xpk and JAX; Google's documentation has no page for it";
  row.cores_per_chip = row.devices_per_chip = 2;
  row.hbm_gib = 192;
  row.hbm_gb_per_s = 7400;
  row.bf16_tflops = 2310;
  row.axes = 3;
  row.offer({{1, 1, 1}, {2, 2, 1}, {2, 2, 2}, {2, 2, 4}, {2, 4, 4}});
  row.most_cubes = 4;
  row.host.chips = {2, 2, 1};
  row.lone_hosts[0].chips = {1, 1, 1};
  row.gke = {"tpu7", "tpu7-standard"};
  row.fixed_orders = FixedOrders::small_trays;
  row.add({Feature::chiplets, Feature::torch_tpu, Feature::multislice, Feature::workload_policy,
           Feature::undocumented});
  return row;
}

inline constexpr GenerationRow generation_table[] = {
    v2_row(), v3_row(), v4_row(), v5e_row(), v5p_row(), v6e_row(), tpu7x_row(), tpu7_row(),
};

inline constexpr std::size_t generation_count = std::size(generation_table);

constexpr const GenerationRow& row_of(Generation generation) {
  return generation_table[static_cast<std::size_t>(generation)];
}

constexpr bool in_every_row(bool (*holds)(const GenerationRow&)) {
  for (const GenerationRow& row : generation_table) {
    if (!holds(row)) return false;
  }
  return true;
}

constexpr bool stands_at_its_id(const GenerationRow& row) { return &row == &row_of(row.id); }

static_assert(in_every_row(stands_at_its_id), "the table must be in the order of Generation");
static_assert(in_every_row(has_names_and_counts),
              "a row needs a name, a prefix, its memory and 1 or 2 cores");
static_assert(in_every_row(has_sound_sizes), "a row has 2 axes, or 3 with fixed shapes under a cube");
static_assert(in_every_row(hosts_are_slices), "each host must have the shape of one of the row's slices");
static_assert(in_every_row(hosts_fill_every_shape), "whole hosts must fill every shape of the row");

/// "v2, v3, v4": the generations that have `feature`, or all, for messages.
constexpr Text<80> generations_with(std::optional<Feature> feature = std::nullopt) {
  Text<80> names;
  for (const GenerationRow& row : generation_table) {
    if (!feature || row.has(*feature)) names.write({names.empty() ? "" : ", ", row.name});
  }
  return names;
}

}  // namespace detail

/// Every Generation.
inline constexpr auto all_generations = detail::enumerators<Generation, detail::generation_count>();

/// The generation's short name: "v5e", "tpu7x".
constexpr std::string_view name_of(Generation generation) { return detail::row_of(generation).name; }

TPUTOPO_END_NAMESPACE
