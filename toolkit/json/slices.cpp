// Slices and devices as JSON and CSV.
#include <algorithm>

#include "json/object.hpp"
#include "tputopo/toolkit/json.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

struct SliceField {
  enum class Type { string, literal, array };

  std::string_view key;
  Type type;
  std::string value;  ///< An array's items with commas; empty for null.
};

/// A new field goes last, because readers of the CSV may count columns.
std::vector<SliceField> fields_of(const Slice& slice) {
  using Type = SliceField::Type;
  const auto field = [](std::string_view key, Type type, Piece value) {
    return SliceField{key, type, concat({value})};
  };
  const auto figure = [](std::string_view key, int value) {
    return SliceField{key, Type::literal, value == 0 ? "" : std::to_string(value)};
  };
  const auto truth = [](std::string_view key, bool value) {
    return SliceField{key, Type::literal, value ? "true" : "false"};
  };
  return {
      field("name", Type::string, slice.name()),
      field("generation", Type::string, name_of(slice.generation())),
      field("topology", Type::string, slice.topology()),
      figure("chips", slice.chips()),
      figure("cores", slice.cores()),
      figure("devices", slice.devices()),
      figure("hosts", slice.hosts()),
      figure("chips_per_host", slice.chips_per_host()),
      figure("cores_per_chip", slice.cores_per_chip()),
      figure("devices_per_chip", slice.devices_per_chip()),
      figure("devices_per_host", slice.devices_per_host()),
      field("chip_bounds", Type::array, slice.chip_bounds().text()),
      field("host_bounds", Type::array, slice.host_bounds().text()),
      field("chips_per_host_bounds", Type::array, slice.chips_per_host_bounds().text()),
      field("wrap", Type::array, slice.wrap().text()),
      truth("twisted", slice.twisted()),
      figure("hbm_gib_per_chip", slice.hbm_gib_per_chip()),
      field("gke_accelerator", Type::string, slice.gke_accelerator()),
      field("machine_type", Type::string, slice.machine_type()),
      field("runtime_version", Type::string, slice.runtime_version()),
      field("pathways_name", Type::string, slice.pathways_name()),
      field("compiler_name", Type::string, slice.compiler_name()),
      field("device_kind", Type::string, slice.device_kind()),
      figure("bf16_tflops_per_chip", slice.bf16_tflops_per_chip()),
      figure("hbm_gb_per_s_per_chip", slice.hbm_gb_per_s_per_chip()),
      figure("host_vcpus", slice.host_vcpus()),
      figure("host_memory_gb", slice.host_memory_gb()),
      field("caveat", Type::string, slice.caveat()),
      field("spelling", Type::string, slice.spelling()),
      truth("on_sale", slice.on_sale()),
      truth("can_twist", slice.can_twist()),
      truth("needs_workload_policy", slice.needs_workload_policy()),
      field("chip_config_name", Type::string, slice.chip_config_name()),
  };
}

}  // namespace
}  // namespace detail

std::string to_json(const Slice& slice) {
  using Type = detail::SliceField::Type;
  detail::JsonObject object;
  for (const detail::SliceField& field : detail::fields_of(slice)) {
    if (field.value.empty()) {
      object.raw(field.key, "null");
    } else if (field.type == Type::string) {
      object.text(field.key, field.value);
    } else {
      object.raw(field.key, field.type == Type::array ? '[' + field.value + ']' : field.value);
    }
  }
  return object.line();
}

std::string to_json(const Device& device) {
  const std::vector<int> coords{device.coords.x, device.coords.y, device.coords.z};
  return detail::JsonObject{}
      .number("id", device.id)
      .number("process_index", device.process_index)
      .raw("coords", detail::json_array(coords))
      .number("core_on_chip", device.core_on_chip)
      .line();
}

std::string to_csv(const Slice& slice) {
  std::string line;
  // No value has a double quote of its own.
  for (const detail::SliceField& field : detail::fields_of(slice))
    line += (detail::contains(field.value, ',') ? '"' + field.value + '"' : field.value) + ',';
  line.back() = '\n';
  return line;
}

std::string csv_header() {
  detail::Words keys;
  for (const detail::SliceField& field : detail::fields_of(*named_slices().begin()))
    keys.push_back(field.key);
  return detail::listed(keys, ",") + '\n';
}

TPUTOPO_END_NAMESPACE
