// MeshLayout: a mesh written out, with what follows from the whole list.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "tputopo/core/owning_result.hpp"
#include "tputopo/mesh/mesh.hpp"
#include "tputopo/mesh/rings.hpp"

TPUTOPO_BEGIN_NAMESPACE

/// The order of devices along each axis.
enum class MeshOrder {
  jax,       ///< JAX's own.
  rings,     ///< JAX's groups, each reordered to lower first the link load and then the longest hop.
  jax_0_10,  ///< That of JAX before 0.11.1, which differs for some meshes on tpu7x.
};

/// Every MeshOrder.
inline constexpr auto all_mesh_orders = detail::enumerators<MeshOrder, 3>();

/// "jax", "rings" or "jax-0.10".
constexpr std::string_view name_of(MeshOrder order) {
  if (order == MeshOrder::jax_0_10) return "jax-0.10";
  return order == MeshOrder::jax ? "jax" : "rings";
}

/// The order of that name.
constexpr Result<MeshOrder> parse_mesh_order(std::string_view name) {
  for (const MeshOrder order : all_mesh_orders) {
    if (name_of(order) == name) return order;
  }
  return Error{ErrorCode::unsupported,
               {"there is no order ", detail::Quoted{name}, "; choose from jax, rings, jax-0.10"}};
}

/// A Mesh in one of the orders. It holds a list for one slice, on the heap.
class MeshLayout {
 public:
  explicit MeshLayout(const Mesh& mesh, MeshOrder order = MeshOrder::jax)
      : mesh_(mesh), order_(order), ids_(static_cast<std::size_t>(mesh.slice().devices())) {
    if (order == MeshOrder::jax_0_10) mesh_.placement_.assign(/*as_jax_0_10=*/true);
    // Each digit of an index adds its own amount to the id, so a later run repeats the first, shifted.
    const detail::MeshPlacement& placement = mesh_.placement_;
    const std::size_t run = placement.fixed ? ids_.size() : span_of(0).stride;
    for (std::size_t i = 0; i < run; ++i) ids_[i] = placement.id_at(static_cast<int>(i));
    for (std::size_t start = run; start < ids_.size(); start += run) {
      const int shift = placement.id_at(static_cast<int>(start));
      for (std::size_t i = 0; i < run; ++i) ids_[start + i] = shift + ids_[i];
    }
    for (std::size_t axis = 0; axis < mesh.rank() && order == MeshOrder::rings; ++axis)
      reorder(span_of(axis));
  }

  [[nodiscard]] const Mesh& mesh() const& TPUTOPO_LIFETIMEBOUND { return mesh_; }
  [[nodiscard]] Mesh mesh() const&& { return mesh_; }
  [[nodiscard]] MeshOrder order() const { return order_; }

  /// The device at a row-major index, which must be less than `mesh().size()`.
  MeshDevice operator[](int index) const {
    detail::require_index(index, mesh_.size());
    const MeshDevice place = mesh_.placement_.split_index(index);
    return {ids_[static_cast<std::size_t>(place.id)], place.slice};
  }

  /// The id of every device, in row-major order over all slices.
  [[nodiscard]] std::vector<int> ids() const {
    return mesh_.num_slices() == 1 ? ids_ : column(&MeshDevice::id);
  }
  /// The slice of every device, in the same order.
  [[nodiscard]] std::vector<int> slices() const { return column(&MeshDevice::slice); }

  /// What an axis costs within one slice. `axis` must be less than `mesh().rank()`.
  [[nodiscard]] AxisCost cost(std::size_t axis) const {
    return detail::Traffic{mesh_.slice()}.measure(places(), span_of(axis));
  }

  /// For each device id of a slice, the number of its group on an axis. A group is the devices that differ
  /// only there.
  [[nodiscard]] std::vector<int> groups(std::size_t axis) const {
    const detail::AxisSpan span = span_of(axis);
    std::vector<int> of_device(ids_.size());
    for (std::size_t i = 0; i < ids_.size(); ++i)
      of_device[static_cast<std::size_t>(ids_[i])] =
          static_cast<int>(i / (span.size * span.stride) * span.stride + i % span.stride);
    return of_device;
  }

  /// The shards of the batch that each process must load, in rising order, by slice and then process index. A
  /// device's shard is its row-major index over `batch_axes`, in the order given.
  [[nodiscard]] Result<std::vector<std::vector<int>>> shards(
      const std::vector<std::string_view>& batch_axes) const {
    std::vector<detail::AxisSpan> spans;
    unsigned seen = 0;
    for (const std::string_view name : batch_axes) {
      const Result<std::size_t> axis = mesh_.find_axis(name);
      if (!axis) return axis.error();
      if ((seen >> *axis & 1U) != 0)
        return Error{ErrorCode::invalid_axes,
                     {"the batch axis ", detail::Quoted{name}, " stands twice; give it once"}};
      seen |= 1U << *axis;
      spans.push_back({static_cast<std::size_t>(mesh_.axis(*axis).size()), 1});
      for (std::size_t later = *axis + 1; later < mesh_.rank(); ++later)
        spans.back().stride *= static_cast<std::size_t>(mesh_.axis(later).size());
    }
    const Slice slice = mesh_.slice();
    std::vector<std::vector<int>> of_process(static_cast<std::size_t>(mesh_.num_slices() * slice.hosts()));
    for (int index = 0; index < mesh_.size(); ++index) {
      std::size_t shard = 0;
      for (const detail::AxisSpan span : spans)
        shard = shard * span.size + static_cast<std::size_t>(index) / span.stride % span.size;
      const MeshDevice device = (*this)[index];
      const int process = device.slice * slice.hosts() + device_by_id(slice, device.id)->process_index;
      insert_once(of_process[static_cast<std::size_t>(process)], static_cast<int>(shard));
    }
    return of_process;
  }

  template <class Out>
  friend detail::Printed<Out> operator<<(Out& out, const MeshLayout& layout) {
    return out << layout.mesh_ << " in the order " << layout.order_;
  }

 private:
  static void insert_once(std::vector<int>& sorted, int number) {
    auto at = sorted.begin();
    while (at != sorted.end() && *at < number) ++at;
    if (at == sorted.end() || *at != number) sorted.insert(at, number);
  }

  [[nodiscard]] std::vector<int> column(int MeshDevice::*member) const {
    std::vector<int> all(static_cast<std::size_t>(mesh_.size()));
    for (std::size_t i = 0; i < all.size(); ++i) all[i] = (*this)[static_cast<int>(i)].*member;
    return all;
  }

  [[nodiscard]] detail::AxisSpan span_of(std::size_t axis) const {
    detail::require_index(axis, mesh_.rank());
    const detail::Shape& shape = mesh_.placement_.ici;
    detail::AxisSpan span{static_cast<std::size_t>(shape.sizes[axis]), 1};
    while (++axis < shape.rank) span.stride *= static_cast<std::size_t>(shape.sizes[axis]);
    return span;
  }

  [[nodiscard]] std::vector<detail::Place> places() const {
    std::vector<detail::Place> all(ids_.size());
    for (std::size_t i = 0; i < all.size(); ++i) all[i] = detail::Place::of(mesh_.slice(), ids_[i]);
    return all;
  }

  void reorder(detail::AxisSpan span) {
    const std::vector<int> order =
        detail::RingSearch{mesh_.slice(), ids_, span, !mesh_.placement_.fixed}.run();
    const std::vector<int> before = ids_;
    for (std::size_t i = 0; i < ids_.size(); ++i) {
      const std::size_t place = i / span.stride % span.size;
      ids_[i] = before[i - place * span.stride + static_cast<std::size_t>(order[place]) * span.stride];
    }
  }

  Mesh mesh_;
  MeshOrder order_;
  std::vector<int> ids_;  ///< Of one slice.
};

TPUTOPO_END_NAMESPACE
