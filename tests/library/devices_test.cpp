#include <set>

#include "support.hpp"

TEST_CASE("every complete public listing") {
  for (const std::string name : {"v2-8", "v4-32", "v5litepod-16", "v6e-8"}) {
    const Slice slice = *parse(name);
    std::ostringstream listing;
    for (int i = 0; i < slice.devices(); ++i) {
      const Device device = *local_device(slice, i / slice.devices_per_host(), i % slice.devices_per_host());
      listing << "TpuDevice(id=" << device.id << ", process_index=" << device.process_index << ", coords=("
              << device.coords.x << ',' << device.coords.y << ',' << device.coords.z
              << "), core_on_chip=" << device.core_on_chip << ")\n";
    }
    CHECK(listing.str() == data_file("captures/" + name + ".devices.txt"));
    CHECK(device_order_caveat(slice).empty());
  }
}

TEST_CASE("the three maps are inverses") {
  for (const Slice slice : {"v6e-1"_tpu, "v3-64"_tpu, "v5p-4x4x16"_tpu, "tpu7x-64"_tpu}) {
    std::set<int> ids;
    for (int i = 0; i < slice.devices(); ++i) {
      const Device device = *local_device(slice, i / slice.devices_per_host(), i % slice.devices_per_host());
      CHECK(device.process_index == i / slice.devices_per_host());
      CHECK(device_by_id(slice, device.id)->coords == device.coords);
      CHECK(device_at(slice, device.coords, device.core_on_chip)->id == device.id);
      ids.insert(device.id);
    }
    CHECK(static_cast<int>(ids.size()) == slice.devices());
  }
}

TEST_CASE("devices out of range, and orders that nobody has shown") {
  STATIC_REQUIRE(device_by_id("v5e-16"_tpu, 6)->process_index == 1);
  check_refused(device_by_id("v4-8"_tpu, 4), ErrorCode::out_of_range, "0 to 3");
  check_refused(device_at("v4-8"_tpu, {0, 0, 0}, 1), ErrorCode::out_of_range, "only 0");
  check_refused(device_at("v4-8"_tpu, {-1, 0, 0}), ErrorCode::out_of_range, "x -1");
  check_refused(local_device("v4-8"_tpu, 1, 0), ErrorCode::out_of_range, "process index");
  for (const Slice slice : {"v5e-8"_tpu, "tpu7-8"_tpu})
    CHECK(mentions(device_order_caveat(slice), "not established"));
}
