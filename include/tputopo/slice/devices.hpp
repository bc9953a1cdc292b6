// The runtime's numbering of devices. Worker ids play no part: they say nothing of where a host is.
#pragma once

#include <string_view>

#include "tputopo/core/result.hpp"
#include "tputopo/slice/slice.hpp"

TPUTOPO_BEGIN_NAMESPACE

/// The position of a chip in its slice, from 0 on each axis.
struct Coords {
  int x = 0;
  int y = 0;
  int z = 0;

  friend constexpr bool operator==(Coords a, Coords b) { return a.x == b.x && a.y == b.y && a.z == b.z; }
  friend constexpr bool operator!=(Coords a, Coords b) { return !(a == b); }

  template <class Out>
  friend detail::Printed<Out> operator<<(Out& out, Coords at) {
    return out << '(' << at.x << ',' << at.y << ',' << at.z << ')';
  }
};

/// One entry of `jax.devices()`, with one process per host.
struct Device {
  int id = 0;
  /// The runtime's index of the device's host. It is not the worker id.
  int process_index = 0;
  Coords coords;
  int core_on_chip = 0;

  /// As JAX prints it.
  [[nodiscard]] constexpr Text<127> text() const {
    return {"TpuDevice(id=", id,  ", process_index=", process_index,      ", coords=(", coords.x, ",",
            coords.y,        ",", coords.z,           "), core_on_chip=", core_on_chip, ")"};
  }

  friend constexpr bool operator==(const Device& a, const Device& b) {
    return a.id == b.id && a.process_index == b.process_index && a.coords == b.coords &&
           a.core_on_chip == b.core_on_chip;
  }
  friend constexpr bool operator!=(const Device& a, const Device& b) { return !(a == b); }

  template <class Out>
  friend detail::Printed<Out> operator<<(Out& out, const Device& device) {
    return out << device.text();
  }
};

namespace detail {

// Chips in a slice, hosts in a slice and chips in a host are all numbered with x fastest.
constexpr int index_in(Bounds bounds, Coords at) { return at.x + bounds.x * (at.y + bounds.y * at.z); }

constexpr Coords coords_in(Bounds bounds, int index) {
  return {index % bounds.x, index / bounds.x % bounds.y, index / (bounds.x * bounds.y)};
}

constexpr bool in_range(int index, int count) { return index >= 0 && index < count; }

constexpr Error out_of_range(std::string_view what, int index, int count) {
  if (count == 1) return {ErrorCode::out_of_range, {what, " ", index, " is out of range; only 0 exists"}};
  return {ErrorCode::out_of_range, {what, " ", index, " is out of range; it must be 0 to ", count - 1}};
}

}  // namespace detail

/// The device of a chip; `core_on_chip` picks one where a chip has two.
constexpr Result<Device> device_at(const Slice& slice, Coords chip, int core_on_chip = 0) {
  const Bounds bounds = slice.chip_bounds();
  if (!detail::in_range(chip.x, bounds.x)) return detail::out_of_range("x", chip.x, bounds.x);
  if (!detail::in_range(chip.y, bounds.y)) return detail::out_of_range("y", chip.y, bounds.y);
  if (!detail::in_range(chip.z, bounds.z)) return detail::out_of_range("z", chip.z, bounds.z);
  if (!detail::in_range(core_on_chip, slice.devices_per_chip())) {
    return detail::out_of_range("core on chip", core_on_chip, slice.devices_per_chip());
  }
  const Bounds host = slice.chips_per_host_bounds();
  return Device{core_on_chip + slice.devices_per_chip() * detail::index_in(bounds, chip),
                detail::index_in(slice.host_bounds(), {chip.x / host.x, chip.y / host.y, chip.z / host.z}),
                chip, core_on_chip};
}

/// The device with that id.
constexpr Result<Device> device_by_id(const Slice& slice, int id) {
  if (!detail::in_range(id, slice.devices())) return detail::out_of_range("device id", id, slice.devices());
  const int per_chip = slice.devices_per_chip();
  return device_at(slice, detail::coords_in(slice.chip_bounds(), id / per_chip), id % per_chip);
}

/// `jax.local_devices()[local_index]` in the process with that index. A host's ids need not be contiguous.
constexpr Result<Device> local_device(const Slice& slice, int process_index, int local_index) {
  if (!detail::in_range(process_index, slice.hosts())) {
    return detail::out_of_range("process index", process_index, slice.hosts());
  }
  if (!detail::in_range(local_index, slice.devices_per_host())) {
    return detail::out_of_range("local device", local_index, slice.devices_per_host());
  }
  const int per_chip = slice.devices_per_chip();
  const Bounds size = slice.chips_per_host_bounds();
  const Coords host = detail::coords_in(slice.host_bounds(), process_index);
  const Coords chip = detail::coords_in(size, local_index / per_chip);
  return device_at(slice, {host.x * size.x + chip.x, host.y * size.y + chip.y, host.z * size.z + chip.z},
                   local_index % per_chip);
}

/// Where the runtime's own listing does not settle the order for a slice like this, a sentence that says so;
/// else empty.
constexpr std::string_view device_order_caveat(const Slice& slice) {
  if (!detail::row_of(slice).has(detail::Feature::known_order)) {
    return "the device order is not established for this generation: libtpu does not list it, and no listing "
           "is public";
  }
  if (detail::row_of(slice).has(detail::Feature::may_transpose) && detail::has_two_layouts(slice)) {
    return "the device order is not established for an 8-chip v5e: libtpu and one real TPU's listing give "
           "2x4, as here, but one partial listing shows 4x2";
  }

  return {};
}

TPUTOPO_END_NAMESPACE
