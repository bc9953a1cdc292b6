// Mesh: which device stands at which index.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "tputopo/mesh/assignment.hpp"
#include "tputopo/mesh/fixed_orders.hpp"

TPUTOPO_BEGIN_NAMESPACE

/// The factor that a logical axis takes from each physical one.
struct PhysicalFactors {
  int x = 1;
  int y = 1;
  int z = 1;
  int core = 1;
};

/// One axis of a Mesh.
struct MeshAxis {
  Text<64> name;  ///< Empty if the sizes were bare.
  int ici = 1;    ///< Its size within a slice.
  int dcn = 1;    ///< Its size across slices.
  /// None where JAX has a fixed order for the mesh.
  std::optional<PhysicalFactors> physical;

  [[nodiscard]] constexpr int size() const { return ici * dcn; }

  template <class Out>
  friend detail::Printed<Out> operator<<(Out& out, const MeshAxis& axis) {
    return out << axis.name << (axis.name.empty() ? "" : "=") << axis.size();
  }
};

/// A device of a job. Ids start from 0 in each slice.
struct MeshDevice {
  int id = 0;
  int slice = 0;

  friend constexpr bool operator==(MeshDevice a, MeshDevice b) { return a.id == b.id && a.slice == b.slice; }
  friend constexpr bool operator!=(MeshDevice a, MeshDevice b) { return !(a == b); }

  template <class Out>
  friend detail::Printed<Out> operator<<(Out& out, MeshDevice device) {
    return out << "device " << device.id << " of slice " << device.slice;
  }
};

namespace detail {

/// What make_mesh() decides.
struct MeshPlacement {
  Slice slice;
  AxisSizes named = {};
  Shape ici = {};
  Shape dcn = {};
  std::optional<FixedOrder> fixed = {};
  Assignment assignment = {};
  bool swaps_y_and_z = false;  ///< In the assignment, as for contiguous submeshes.
  bool split = false;
  bool prefers_core = false;

  /// Gives each logical axis its physical ones, by splitting them if it must.
  constexpr void assign(bool as_jax_0_10) {
    prefers_core = !as_jax_0_10 && row_of(slice).has(Feature::chiplets);
    if (fixed) return;
    const Factors own = physical_shape(slice);
    const Factors whole{{own.of[0], own.of[physical(1)], own.of[physical(2)], own.of[3]}};
    const std::optional<Assignment> unsplit = assign_whole_axes(whole, ici, prefers_core);
    split = !unsplit;
    assignment = unsplit ? *unsplit : assign_by_splitting(whole, ici);
  }

  /// The physical axis that the assignment has in place `p`.
  [[nodiscard]] constexpr std::size_t physical(std::size_t p) const {
    return swaps_y_and_z && (p == 1 || p == 2) ? 3 - p : p;
  }

  /// An index has a digit for each logical and physical axis, the last being the fastest.
  [[nodiscard]] constexpr int id_at(int index) const {
    if (fixed) return fixed->id_at(slice, index);
    int at[physical_axes] = {};
    Factors stride;
    for (std::size_t axis = ici.rank; axis-- > 0;) {
      for (std::size_t p = physical_axes; p-- > 0;) {
        const int radix = assignment.taken[axis].of[p];
        if (radix == 1) continue;
        at[physical(p)] += index % radix * stride.of[p];
        stride.of[p] *= radix;
        index /= radix;
      }
    }
    return at[3] + slice.devices_per_chip() * index_in(slice.chip_bounds(), {at[0], at[1], at[2]});
  }

  [[nodiscard]] constexpr int index_of(int id) const {
    if (fixed) return fixed->index_of(slice, id);
    const Coords chip = coords_in(slice.chip_bounds(), id / slice.devices_per_chip());
    int at[physical_axes] = {chip.x, chip.y, chip.z, id % slice.devices_per_chip()};
    int index = 0;
    int stride = 1;
    for (std::size_t axis = ici.rank; axis-- > 0;) {
      for (std::size_t p = physical_axes; p-- > 0;) {
        const int radix = assignment.taken[axis].of[p];
        index += at[physical(p)] % radix * stride;
        at[physical(p)] /= radix;
        stride *= radix;
      }
    }
    return index;
  }

  /// An index of the whole mesh, as the index within a slice (in `id`) and the slice.
  [[nodiscard]] constexpr MeshDevice split_index(int index) const {
    if (dcn.product() == 1) return {index, 0};
    MeshDevice place;
    MeshDevice stride{1, 1};
    for (std::size_t axis = ici.rank; axis-- > 0;) {
      place.id += index % ici.sizes[axis] * stride.id;
      index /= ici.sizes[axis];
      place.slice += index % dcn.sizes[axis] * stride.slice;
      index /= dcn.sizes[axis];
      stride = {stride.id * ici.sizes[axis], stride.slice * dcn.sizes[axis]};
    }
    return place;
  }

  [[nodiscard]] constexpr int join_index(MeshDevice place) const {
    int index = 0;
    int stride = 1;
    for (std::size_t axis = ici.rank; axis-- > 0;) {
      index += (place.id % ici.sizes[axis] + place.slice % dcn.sizes[axis] * ici.sizes[axis]) * stride;
      place = {place.id / ici.sizes[axis], place.slice / dcn.sizes[axis]};
      stride *= ici.sizes[axis] * dcn.sizes[axis];
    }
    return index;
  }
};

}  // namespace detail

/// The devices of one or more slices on named axes, in JAX's order. Indexes are row-major. It holds no list,
/// and computes each answer.
class Mesh {
 public:
  constexpr explicit Mesh(const detail::MeshPlacement& placement) : placement_(placement) {}

  [[nodiscard]] constexpr Slice slice() const { return placement_.slice; }
  [[nodiscard]] constexpr int num_slices() const { return placement_.dcn.product(); }
  /// Whether a physical axis had to be split, which JAX does only if it is allowed to.
  [[nodiscard]] constexpr bool is_split() const { return placement_.split; }

  /// Where JAX 0.10 and the newest give different meshes, a sentence that says so; else empty.
  [[nodiscard]] constexpr std::string_view version_caveat() const {
    detail::MeshPlacement other = placement_;
    other.assign(/*as_jax_0_10=*/placement_.prefers_core);
    bool same = other.split == placement_.split;
    for (std::size_t i = 0; i < rank() * detail::physical_axes; ++i) {
      const std::size_t axis = i / detail::physical_axes;
      same = same && other.assignment.taken[axis].of[i % detail::physical_axes] ==
                         placement_.assignment.taken[axis].of[i % detail::physical_axes];
    }
    if (same) return {};
    return "JAX 0.11.1 and later prefer this generation's core axis, and build another mesh here than "
           "earlier releases do; the "
           "order jax is the newer, and jax-0.10 the earlier";
  }
  /// How many axes it has.
  [[nodiscard]] constexpr std::size_t rank() const { return placement_.ici.rank; }
  /// `index` must be less than rank().
  [[nodiscard]] constexpr MeshAxis axis(std::size_t index) const {
    detail::require_index(index, rank());
    const detail::MeshPlacement& own = placement_;
    const int* taken = own.assignment.taken[index].of;
    const PhysicalFactors factors{taken[0], taken[own.physical(1)], taken[own.physical(2)], taken[3]};
    return {own.named[index].name, own.ici.sizes[index], own.dcn.sizes[index],
            own.fixed ? std::nullopt : std::optional{factors}};
  }
  /// The index of the axis with that name, or with that number in decimal.
  [[nodiscard]] constexpr Result<std::size_t> find_axis(std::string_view name) const {
    Text<599> names;
    for (std::size_t i = 0; i < rank(); ++i) {
      const Text<64>& own = placement_.named[i].name;
      if (!name.empty() && own == name) return i;
      names.write({i == 0 ? "" : ", ", own.empty() ? detail::Piece{i} : detail::Piece{own}});
    }
    const auto number = static_cast<std::size_t>(detail::read_natural(name));
    if (number < rank()) return number;
    return Error{ErrorCode::invalid_axes,
                 {"the mesh has no axis ", detail::Quoted{name}, "; choose from ", names}};
  }

  /// How many devices it has, over all slices.
  [[nodiscard]] constexpr int size() const { return slice().devices() * num_slices(); }
  /// The size of an axis, over all slices; 0 if there is no such axis.
  [[nodiscard]] constexpr int size(std::string_view name) const {
    const Result<std::size_t> index = find_axis(name);
    return index ? axis(*index).size() : 0;
  }

  /// The device at an index.
  [[nodiscard]] constexpr Result<MeshDevice> device_at(int index) const {
    if (!detail::in_range(index, size())) return detail::out_of_range("mesh index", index, size());
    const MeshDevice place = placement_.split_index(index);
    return MeshDevice{placement_.id_at(place.id), place.slice};
  }

  /// The index of a device.
  [[nodiscard]] constexpr Result<int> index_of(MeshDevice device) const {
    if (!detail::in_range(device.id, slice().devices()))
      return detail::out_of_range("device id", device.id, slice().devices());
    if (!detail::in_range(device.slice, num_slices()))
      return detail::out_of_range("slice id", device.slice, num_slices());
    return placement_.join_index({placement_.index_of(device.id), device.slice});
  }

  /// "v5p-128: data=16,tensor=4"
  template <class Out>
  friend detail::Printed<Out> operator<<(Out& out, const Mesh& mesh) {
    out << mesh.slice() << ": ";
    for (std::size_t i = 0; i < mesh.rank(); ++i) out << (i == 0 ? "" : ",") << mesh.axis(i);
    return out;
  }

 private:
  friend class MeshLayout;

  detail::MeshPlacement placement_;
};

TPUTOPO_END_NAMESPACE
