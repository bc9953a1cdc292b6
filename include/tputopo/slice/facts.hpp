// Slice: a valid slice, and everything that follows from it.
#pragma once

#include <string_view>

#include "tputopo/slice/bounds.hpp"
#include "tputopo/slice/generations.hpp"
#include "tputopo/slice/shapes.hpp"

namespace tputopo {

class Slice;

namespace detail {
constexpr Slice trusted_slice(const GenerationRow& row, Bounds shape, int chips_per_host, bool twisted);
}  // namespace detail

/// A set of chips wired as one mesh. Every Slice is valid: get one from parse(), from_gke() or `"v4-32"_tpu`.
/// A host is a VM, never a physical machine.
class Slice {
 public:
  [[nodiscard]] constexpr Generation generation() const { return generation_; }
  /// The platform's name, whose number counts TensorCores: "v5litepod-16". Shapes of one size share it.
  [[nodiscard]] constexpr ShortText name() const { return detail::size_name(row(), chips()); }
  /// The mesh of chips: "4x4" on a 2D generation, "2x2x4" on a 3D one.
  [[nodiscard]] constexpr ShortText topology() const { return detail::topology_text(shape_, row().axes); }

  [[nodiscard]] constexpr int hosts() const { return chips() / chips_per_host_; }
  [[nodiscard]] constexpr int chips() const { return shape_.product(); }
  /// TensorCores.
  [[nodiscard]] constexpr int cores() const { return chips() * cores_per_chip(); }
  /// What a framework counts: `jax.device_count()`, or the world size under torch_xla.
  [[nodiscard]] constexpr int devices() const { return chips() * devices_per_chip(); }

  [[nodiscard]] constexpr int chips_per_host() const { return chips_per_host_; }
  [[nodiscard]] constexpr int cores_per_host() const { return chips_per_host_ * cores_per_chip(); }
  [[nodiscard]] constexpr int devices_per_host() const { return chips_per_host_ * devices_per_chip(); }
  [[nodiscard]] constexpr int cores_per_chip() const { return row().cores_per_chip; }
  [[nodiscard]] constexpr int devices_per_chip() const { return row().devices_per_chip; }
  /// The nominal memory of one chip.
  [[nodiscard]] constexpr int hbm_gib_per_chip() const { return row().hbm_gib; }

  /// Equal to `host_bounds() * chips_per_host_bounds()`.
  [[nodiscard]] constexpr Bounds chip_bounds() const { return shape_; }
  [[nodiscard]] constexpr Bounds host_bounds() const { return shape_ / chips_per_host_bounds(); }
  [[nodiscard]] constexpr Bounds chips_per_host_bounds() const {
    return detail::bounds_of_chips(chips_per_host_);
  }

  /// The axes that close into rings. v2 and v3 report none, as GKE does; their true wiring is not
  /// established.
  [[nodiscard]] constexpr Wrap wrap() const {
    if (row().has(detail::full_axis_wraps)) return {shape_.x == 16, shape_.y == 16, false};
    const bool torus = detail::is_whole_cubes(shape_);
    return {torus, torus, torus};
  }
  [[nodiscard]] constexpr bool twisted() const { return twisted_; }
  /// Whether the name alone gives this topology.
  [[nodiscard]] constexpr bool has_default_topology() const {
    return shape_ == detail::default_shape(row(), chips());
  }

  /// The value of the node label cloud.google.com/gke-tpu-accelerator; empty where GKE has none.
  [[nodiscard]] constexpr std::string_view gke_accelerator() const { return gke().label; }
  /// The machine type of each host: "ct4p-hightpu-4t"; empty where there is none.
  [[nodiscard]] constexpr ShortText machine_type() const {
    if (gke().machine_family.empty()) return {};
    return {gke().machine_family, "-", chips_per_host(), "t"};
  }

  /// Where this slice rests on weak evidence, a sentence that says so; otherwise empty.
  [[nodiscard]] constexpr std::string_view caveat() const {
    if (twisted_) {
      return "no capture of a twisted slice is public; its variables follow GKE's DRA driver alone";
    }
    if (row().axes == 3 && chips() == 1) {
      return "xpk, MaxText and GKE's autoscaler know this one-chip slice, but Google's documentation does "
             "not";
    }
    const int cubes = chips() / detail::cube_chips;
    const bool documented = (cubes <= 64 && (cubes & (cubes - 1)) == 0) || cubes == 12 || cubes == 96;
    if (row().axes == 3 && !documented && has_default_topology()) {
      return "Google documents no default shape for this size, so this is the shape nearest a cube; give the "
             "topology if the platform reports another";
    }
    return {};
  }

  friend constexpr bool operator==(const Slice& a, const Slice& b) {
    return a.generation_ == b.generation_ && a.shape_ == b.shape_ && a.chips_per_host_ == b.chips_per_host_ &&
           a.twisted_ == b.twisted_;
  }
  friend constexpr bool operator!=(const Slice& a, const Slice& b) { return !(a == b); }

  template <class Traits>
  friend std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out,
                                                      const Slice& slice) {
    return out << slice.name();
  }

 private:
  friend constexpr Slice detail::trusted_slice(const detail::GenerationRow& row, Bounds shape,
                                               int chips_per_host, bool twisted);

  constexpr Slice(Generation generation, Bounds shape, int chips_per_host, bool twisted)
      : shape_(shape),
        generation_(generation),
        chips_per_host_(static_cast<unsigned char>(chips_per_host)),
        twisted_(twisted) {}

  [[nodiscard]] constexpr const detail::GenerationRow& row() const { return detail::row_of(generation_); }

  // v3 has only its one-host names for a single host. v5e has both, and Google's documents use the general
  // ones.
  [[nodiscard]] constexpr const detail::GkeNames& gke() const {
    const bool own_names = hosts() == 1 && !row().has(detail::eight_chip_host);
    return own_names && !row().gke_one_host.label.empty() ? row().gke_one_host : row().gke;
  }

  Bounds shape_;
  Generation generation_;
  unsigned char chips_per_host_;
  bool twisted_;
};

namespace detail {

/// The caller has checked every argument against shapes.hpp.
constexpr Slice trusted_slice(const GenerationRow& row, Bounds shape, int chips_per_host, bool twisted) {
  return {row.id, shape, chips_per_host, twisted};
}

/// The slice that a name stands for. `chips` must be a size of the generation.
constexpr Slice named_slice(const GenerationRow& row, int chips) {
  return trusted_slice(row, default_shape(row, chips), default_chips_per_host(row, chips), false);
}

constexpr const GenerationRow& row_of(const Slice& slice) { return row_of(slice.generation()); }

/// How many processes can each own a part of one host.
constexpr int most_processes_per_host(const Slice& slice) {
  return row_of(slice).has(chiplets) ? slice.devices_per_host() : slice.chips_per_host();
}

/// One host of `slice`, as a slice of its own.
constexpr Slice one_host_of(const Slice& slice) { return named_slice(row_of(slice), slice.chips_per_host()); }

}  // namespace detail
}  // namespace tputopo
