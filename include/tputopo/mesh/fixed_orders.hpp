// The meshes for which JAX has a fixed order of devices, as of jax-ml/jax@cec06d116c.
#pragma once

#include <optional>
#include <string_view>

#include "tputopo/mesh/axes.hpp"
#include "tputopo/slice/devices.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

class FixedOrder {
 public:
  /// None if JAX assigns this shape to physical axes.
  static constexpr std::optional<FixedOrder> find(const Slice& slice, const Shape& shape) {
    const int devices = slice.devices();
    const FixedOrders orders = row_of(slice).fixed_orders;
    if (orders == FixedOrders::trays)
      return FixedOrder{devices == 8 || shape.sizes[shape.rank - 1] == 8 ? tray : "0", true};
    if (orders == FixedOrders::small_trays && devices >= 8 && devices <= 32) return FixedOrder{tray, true};
    if (orders == FixedOrders::small_cube && devices == 8) return FixedOrder{"01326754", false};
    if (orders != FixedOrders::small_planes) return std::nullopt;
    if (devices == 4) return FixedOrder{"0132", false};
    if (devices == 8) return FixedOrder{"01237654", false};
    if (devices == 16 && shape.has(16)) return FixedOrder{"01237659abfedc84", false};
    return std::nullopt;
  }

  [[nodiscard]] constexpr int id_at(const Slice& slice, int index) const {
    const char digit = run_[static_cast<std::size_t>(index % length())];
    const int place = index - index % length() + (is_digit(digit) ? digit - '0' : digit - 'a' + 10);
    if (!of_listing_) return place;
    return local_device(slice, place / slice.devices_per_host(), place % slice.devices_per_host())->id;
  }

  [[nodiscard]] constexpr int index_of(const Slice& slice, int id) const {
    const int place = of_listing_ ? place_in_listing(slice, id) : id;
    return place - place % length() + static_cast<int>(find_char(run_, "0123456789abcdef"[place % length()]));
  }

 private:
  static constexpr std::string_view tray = "01236745";

  constexpr FixedOrder(std::string_view run, bool of_listing) : run_(run), of_listing_(of_listing) {}

  [[nodiscard]] constexpr int length() const { return static_cast<int>(run_.size()); }

  static constexpr int place_in_listing(const Slice& slice, int id) {
    const Device device = *device_by_id(slice, id);
    const Bounds host = slice.chips_per_host_bounds();
    const int chip =
        index_in(host, {device.coords.x % host.x, device.coords.y % host.y, device.coords.z % host.z});
    return device.process_index * slice.devices_per_host() + chip * slice.devices_per_chip() +
           device.core_on_chip;
  }

  std::string_view run_;  ///< How each run of devices is reordered, a hexadecimal digit for each.
  bool of_listing_;       ///< The runs are of `jax.devices()`, host by host, and not of the ids.
};

}  // namespace detail
TPUTOPO_END_NAMESPACE
