// Slice: a valid slice, and everything that follows from it.
#pragma once

#include <cstddef>
#include <string_view>

#include "tputopo/slice/bounds.hpp"
#include "tputopo/slice/generations.hpp"
#include "tputopo/slice/shapes.hpp"

TPUTOPO_BEGIN_NAMESPACE

class Slice;

namespace detail {
/// `ruled_out` is a slice that could be twisted, and whose user wrote `_untwisted`.
enum class Twist : unsigned char { no, yes, ruled_out };

constexpr std::string_view suffix_of(Twist twist) {
  return twist == Twist::no ? "" : (twist == Twist::yes ? "_twisted" : "_untwisted");
}
constexpr Slice trusted_slice(const GenerationRow& row, Bounds shape, int chips_per_host, Twist twist);
}  // namespace detail

/// A set of chips wired as one mesh. Every Slice is valid: get one from parse(), from_gke() or `"v4-32"_tpu`.
/// A host is a VM, never a physical machine.
class Slice {
 public:
  [[nodiscard]] constexpr Generation generation() const { return generation_; }
  /// The platform's name, whose number counts TensorCores: "v5litepod-16". Shapes of one size share it.
  [[nodiscard]] constexpr ShortText name() const { return detail::size_name(row(), chips()); }
  /// Text that parse() turns back into this very slice: its name, or "v4-4x4x16", or "ct6e-standard-4t:2x4".
  [[nodiscard]] constexpr ShortText spelling() const {
    if (chips_per_host_ != detail::default_chips_per_host(row(), chips()))
      return {machine_type(), ":", topology()};
    return has_default_topology() && twist_ == detail::Twist::no
               ? name()
               : ShortText{row().prefix, "-", suffixed_topology()};
  }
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
  /// Peak figures of one chip; 0 where there is no source.
  [[nodiscard]] constexpr int hbm_gb_per_s_per_chip() const { return row().hbm_gb_per_s; }
  [[nodiscard]] constexpr int bf16_tflops_per_chip() const { return row().bf16_tflops; }
  /// What each host has beside its chips; 0 where there is no source.
  [[nodiscard]] constexpr int host_vcpus() const { return host().vcpus; }
  [[nodiscard]] constexpr int host_memory_gb() const { return host().memory_gb; }

  /// Equal to `host_bounds() * chips_per_host_bounds()`.
  [[nodiscard]] constexpr Bounds chip_bounds() const { return shape_; }
  [[nodiscard]] constexpr Bounds host_bounds() const { return shape_ / chips_per_host_bounds(); }
  [[nodiscard]] constexpr Bounds chips_per_host_bounds() const { return host().chips; }

  /// The axes that close into rings. v2 and v3 report none, as GKE does; their true wiring is not
  /// established.
  [[nodiscard]] constexpr Wrap wrap() const {
    if (row().axes == 2) return {shape_.x == row().ring_length, shape_.y == row().ring_length, false};
    const bool torus = detail::is_whole_cubes(shape_);
    return {torus, torus, torus};
  }
  [[nodiscard]] constexpr bool twisted() const { return twist_ == detail::Twist::yes; }
  /// Whether its user ruled a twist out with `_untwisted`, which the platform must then be told, because it
  /// may twist that shape by default. It takes no part in equality.
  [[nodiscard]] constexpr bool untwisted() const { return twist_ == detail::Twist::ruled_out; }
  /// The topology with its `_twisted` or `_untwisted`, as gcloud and Pathways take it.
  [[nodiscard]] constexpr ShortText suffixed_topology() const {
    return {topology(), detail::suffix_of(twist_)};
  }
  /// Whether its shape can be ordered as a twisted torus.
  [[nodiscard]] constexpr bool can_twist() const { return detail::can_twist(row(), shape_); }
  /// False for a size that launchers list, but that is past the largest that Google offers.
  [[nodiscard]] constexpr bool on_sale() const { return detail::is_on_sale(row(), chips()); }
  /// Whether its node pool needs a workload policy, and not a placement policy.
  [[nodiscard]] constexpr bool needs_workload_policy() const {
    return hosts() > 1 && row().has(detail::Feature::workload_policy);
  }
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

  /// The usual TPU software version, for gcloud's --version; empty where there is no source.
  [[nodiscard]] constexpr std::string_view runtime_version() const { return row().runtime_version; }
  /// Pathways' instance type: "tpuv5:4x4x4", "tpuv5:4x4x8_untwisted"; empty where there is none.
  [[nodiscard]] constexpr ShortText pathways_name() const {
    const std::string_view prefix =
        host().pathways_prefix.empty() ? row().pathways_prefix : host().pathways_prefix;
    return prefix.empty() ? ShortText{} : ShortText{prefix, ":", suffixed_topology()};
  }
  /// The topology name that libtpu compiles for: "v5:4x4x4", "v4:4x4x8_twisted"; empty where it has none.
  [[nodiscard]] constexpr ShortText compiler_name() const {
    if (row().compiler_prefix.empty()) return {};
    return {row().compiler_prefix, ":", twisted() ? suffixed_topology() : topology()};
  }
  /// What the compiler needs beside that name, the chips of a host and the wraparound: "megacore" where a
  /// chip's two cores are one device, else "default".
  [[nodiscard]] constexpr std::string_view chip_config_name() const {
    return devices_per_chip() < cores_per_chip() ? "megacore" : "default";
  }
  /// JAX's `device_kind`: "TPU v5 lite".
  [[nodiscard]] constexpr std::string_view device_kind() const {
    return detail::Fields{row().device_kinds, ','}.next();
  }

  /// Where this slice is based on weak evidence, a sentence that says so; otherwise empty.
  [[nodiscard]] constexpr std::string_view caveat() const {
    if (!row().caveat.empty()) return row().caveat;
    if (!on_sale()) {
      return "MaxText, AXLearn and xpk list this size, but Google offers no slice this large";
    }
    if (twisted())
      return "no output from a real twisted slice is public; only libtpu's reading of its variables is known";
    if (row().axes == 3 && chips() == 1) {
      return "xpk, MaxText and GKE's autoscaler know this one-chip slice, but Google's documentation does "
             "not";
    }
    if (has_default_topology() && !detail::has_documented_shape(row(), chips())) {
      return "Google documents no default shape for this size, so this is the shape nearest a cube; give the "
             "topology if your TPU has another";
    }
    return {};
  }

  friend constexpr bool operator==(const Slice& a, const Slice& b) { return a.key() == b.key(); }
  friend constexpr bool operator!=(const Slice& a, const Slice& b) { return a.key() != b.key(); }
  /// By generation, then by size; slices of one name by their shape, hosts and twist.
  friend constexpr bool operator<(const Slice& a, const Slice& b) { return a.key() < b.key(); }
  friend constexpr bool operator>(const Slice& a, const Slice& b) { return a.key() > b.key(); }
  friend constexpr bool operator<=(const Slice& a, const Slice& b) { return a.key() <= b.key(); }
  friend constexpr bool operator>=(const Slice& a, const Slice& b) { return a.key() >= b.key(); }

  template <class Out>
  friend detail::Printed<Out> operator<<(Out& out, const Slice& slice) {
    return out << slice.spelling();
  }

 private:
  friend constexpr Slice detail::trusted_slice(const detail::GenerationRow& row, Bounds shape,
                                               int chips_per_host, detail::Twist twist);
  friend struct std::hash<Slice>;

  constexpr Slice(Generation generation, Bounds shape, int chips_per_host, bool twisted,
                  bool untwisted = false)
      : shape_(shape),
        generation_(generation),
        chips_per_host_(static_cast<unsigned char>(chips_per_host)),
        twist_(twisted ? detail::Twist::yes : (untwisted ? detail::Twist::ruled_out : detail::Twist::no)) {}

  [[nodiscard]] constexpr const detail::GenerationRow& row() const { return detail::row_of(generation_); }

  [[nodiscard]] constexpr const detail::HostType& host() const {
    const detail::HostType& by_default = row().default_host(shape_);
    return by_default.chips.product() == chips_per_host_ ? by_default : row().host;
  }

  [[nodiscard]] constexpr const detail::GkeNames& gke() const {
    return hosts() == 1 && row().needs_one_host_names ? row().gke_one_host : row().gke;
  }

  /// All that tells slices apart, as one number.
  [[nodiscard]] constexpr long long key() const {
    const long long size = static_cast<long long>(generation_) * 65536 + chips();
    return (((size * 512 + shape_.x) * 512 + shape_.y) * 256 + chips_per_host_) * 2 + (twisted() ? 1 : 0);
  }

  Bounds shape_;
  Generation generation_;
  unsigned char chips_per_host_;
  detail::Twist twist_;
};

namespace detail {

/// The caller has checked every argument against shapes.hpp.
constexpr Slice trusted_slice(const GenerationRow& row, Bounds shape, int chips_per_host, Twist twist) {
  return {row.id, shape, chips_per_host, twist == Twist::yes, twist == Twist::ruled_out};
}

/// The slice that a name stands for. `chips` must be a size of the generation.
constexpr Slice named_slice(const GenerationRow& row, int chips) {
  const Bounds shape = default_shape(row, chips);
  return trusted_slice(row, shape, row.default_host(shape).chips.product(), Twist::no);
}

constexpr const GenerationRow& row_of(const Slice& slice) { return row_of(slice.generation()); }

constexpr Twist twist_of(const Slice& slice) {
  return slice.twisted() ? Twist::yes : (slice.untwisted() ? Twist::ruled_out : Twist::no);
}

/// How many processes can each own a part of one host.
constexpr int most_processes_per_host(const Slice& slice) {
  return row_of(slice).has(Feature::chiplets) ? slice.devices_per_host() : slice.chips_per_host();
}

constexpr bool has_two_layouts(const Slice& slice) { return has_two_layouts(row_of(slice), slice.chips()); }

/// One host of `slice`, as a slice of its own.
constexpr Slice one_host_of(const Slice& slice) { return named_slice(row_of(slice), slice.chips_per_host()); }

}  // namespace detail

/// Why `slices` of these cannot be ordered as one job, or empty if they can. This is the one rule on
/// multislice.
constexpr std::string_view multislice_fault(const Slice& slice, int slices) {
  return slices > 1 && !detail::row_of(slice).has(detail::Feature::multislice)
             ? "Google offers multislice only on v4 and later"
             : "";
}

TPUTOPO_END_NAMESPACE

template <>
struct std::hash<tputopo::Slice> {
  std::size_t operator()(const tputopo::Slice& slice) const noexcept {
    return static_cast<std::size_t>(slice.key() ^ slice.key() >> 27);
  }
};
