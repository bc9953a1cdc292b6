// What the table of generations says of each, and what every row must satisfy.
#pragma once

#include <initializer_list>
#include <string_view>

#include "tputopo/slice/bounds.hpp"

TPUTOPO_BEGIN_NAMESPACE

enum class Generation : unsigned char;

namespace detail {

inline constexpr int cube_edge = 4;
inline constexpr int cube_chips = cube_edge * cube_edge * cube_edge;

enum class Feature : unsigned char {
  twist,              ///< Twisted tori can be ordered.
  chiplets,           ///< Each core is a PCI function that a process can own.
  xrt_on_vm,          ///< xla_dist ran it as a TPU VM.
  xrt_on_node,        ///< xla_dist ran it as a TPU Node.
  torch_tpu,          ///< torch_tpu supports it.
  multislice,         ///< Several slices can work as one job.
  known_pair,         ///< Several launchers agree on the bounds of two neighbouring chips.
  pair_along_x,       ///< On a 4-chip host, chips 0 and 1 are neighbours along x, not y.
  pairs_fail,         ///< Jobs on two chips of a 4-chip host are reported not to start.
  known_order,        ///< libtpu lists the devices of its slices, in the order that we do.
  may_transpose,      ///< One live listing has the largest host with x and y swapped.
  workload_policy,    ///< A multi-host node pool needs a workload policy, which its pods select.
  needs_own_runtime,  ///< The generic TPU software version is reported to fail on some slices.
  runtime_aliases,    ///< libtpu knows it by its aliases too.
  joins_cubes,        ///< GKE can join node pools of one cube each into a larger slice.
  accel_nodes,        ///< Its chips are /dev/accelN, not vfio groups.
  undocumented,       ///< Launchers list it, but no page of Google's offers it.
  needs_agent,        ///< libtpu reaches the chips' registers through an agent on the host.
};

/// The meshes for which JAX has a fixed order of devices. mesh/fixed_orders.hpp has the orders.
enum class FixedOrders : unsigned char { never, trays, small_trays, small_planes, small_cube };

/// A GKE accelerator label with its family of machine types, which end in -1t, -4t or -8t.
struct GkeNames {
  std::string_view label = {};
  std::string_view machine_family = {};
};

/// A kind of VM. A figure of 0 has no source.
struct HostType {
  Bounds chips = {0, 0, 0};
  int vcpus = 0;
  int memory_gb = 0;
  std::string_view pathways_prefix = {};  ///< If Pathways names this host apart from the others.
};

constexpr bool is_power_of_two(int number) { return number > 0 && (number & (number - 1)) == 0; }

/// Not constexpr, so that a row which reaches it stops the build with this name.
inline void a_fixed_shape_needs_a_power_of_two_and_the_axes_of_its_row() {}

struct GenerationRow {
  static constexpr int size_classes = 12;

  Generation id = {};
  std::string_view name = {};
  std::string_view prefix = {};        ///< What the platform writes before the size.
  std::string_view aliases = {};       ///< Other spellings, comma separated, without a leading "tpu".
  std::string_view product_name = {};  ///< What Google's announcements call it.
  std::string_view device_kinds = {};  ///< JAX's, comma separated; the runtime reports the first.
  std::string_view pathways_prefix = {};
  std::string_view compiler_prefix = {};  ///< In libtpu's compile targets.
  std::string_view caveat = {};           ///< Set if the whole row rests on weak evidence.

  int cores_per_chip = 0;
  int devices_per_chip = 0;
  int hbm_gib = 0;
  int hbm_gb_per_s = 0;
  int bf16_tflops = 0;
  int pci_device = 0;
  int pci_subsystem = 0;                ///< Only where generations share a device id.
  std::string_view oldest_kernel = {};  ///< If Google's images state one.

  int axes = 0;
  /// The sizes that have one fixed shape, each at the logarithm of its chips; offer() fills it.
  Bounds fixed_shapes[size_classes] = {};
  unsigned fixed_sizes = 0;  ///< Their chip counts, a bit each.
  int most_cubes = 0;        ///< The largest slice in 4x4x4 cubes; 0 for a 2D generation.
  int cubes_on_sale = 0;     ///< The largest that Google offers, if that is less.
  int ring_length = 0;       ///< In 2D, an axis of this many chips wraps.

  HostType host = {};  ///< The host of every multi-host slice.
  /// Hosts that are a slice of their own, and the default for its shape.
  HostType lone_hosts[2] = {HostType{},
                            HostType{}};  // Spelt out, or g++ 12 cannot read them at compile time.

  GkeNames gke = {};
  GkeNames gke_one_host = {};                ///< Names that exist for one-host slices only.
  bool needs_one_host_names = false;         ///< The general names are not for a single host.
  std::string_view other_machine_type = {};  ///< It differs from the usual host only in its network.
  std::string_view api_type = {};            ///< gcloud's --type; empty if no release track has one.
  bool api_type_is_alpha = false;
  std::string_view runtime_version = {};  ///< gcloud's --version.
  FixedOrders fixed_orders = FixedOrders::never;

  unsigned features = 0;

  [[nodiscard]] constexpr bool has(Feature feature) const {
    return (features >> static_cast<unsigned>(feature) & 1U) != 0;
  }

  constexpr void add(std::initializer_list<Feature> added) {
    for (const Feature feature : added) features |= 1U << static_cast<unsigned>(feature);
  }

  static constexpr int size_class(int chips) {
    int power = 0;
    while (chips >> (power + 1) != 0) ++power;
    return power;
  }

  constexpr void offer(std::initializer_list<Bounds> shapes) {
    for (const Bounds shape : shapes) {
      const int chips = shape.product();
      if (!is_power_of_two(chips) || (axes == 2 && shape.z != 1))
        a_fixed_shape_needs_a_power_of_two_and_the_axes_of_its_row();
      fixed_shapes[size_class(chips)] = shape;
      fixed_sizes |= static_cast<unsigned>(chips);
    }
  }

  /// The host of a slice of that shape, unless another is asked for.
  [[nodiscard]] constexpr const HostType& default_host(Bounds shape) const {
    for (const HostType& lone : lone_hosts) {
      if (lone.chips == shape) return lone;
    }
    return host;
  }

  [[nodiscard]] constexpr int most_chips_per_host() const {
    int most = host.chips.product();
    for (const HostType& lone : lone_hosts) most = lone.chips.product() > most ? lone.chips.product() : most;
    return most;
  }
};

constexpr bool has_names_and_counts(const GenerationRow& row) {
  return !row.name.empty() && !row.prefix.empty() && row.hbm_gib > 0 && row.devices_per_chip >= 1 &&
         row.devices_per_chip <= row.cores_per_chip && row.cores_per_chip <= 2;
}

constexpr bool has_sound_sizes(const GenerationRow& row) {
  return row.fixed_sizes != 0 &&
         (row.axes == 3 ? row.fixed_sizes < cube_chips : row.axes == 2 && row.most_cubes == 0);
}

constexpr bool is_fixed_shape(const GenerationRow& row, Bounds shape) {
  return is_power_of_two(shape.product()) &&
         (row.fixed_sizes & static_cast<unsigned>(shape.product())) != 0 &&
         row.fixed_shapes[GenerationRow::size_class(shape.product())] == shape;
}

constexpr bool hosts_are_slices(const GenerationRow& row) {
  bool are = is_fixed_shape(row, row.host.chips);
  for (const HostType& lone : row.lone_hosts)
    are = are && (lone.chips.x == 0 || is_fixed_shape(row, lone.chips));
  return are;
}

constexpr bool hosts_fill_every_shape(const GenerationRow& row) {
  bool fill = row.most_cubes == 0 || divides(row.host.chips, {cube_edge, cube_edge, cube_edge});
  for (unsigned power = 0; row.fixed_sizes >> power != 0; ++power) {
    const Bounds& shape = row.fixed_shapes[power];
    fill = fill && ((row.fixed_sizes >> power & 1U) == 0 || divides(row.host.chips, shape) ||
                    row.default_host(shape).chips == shape);
  }
  return fill;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
