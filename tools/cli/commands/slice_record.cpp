#include "commands/slice_record.hpp"

#include <vector>

#include "io/output.hpp"
#include "io/words.hpp"

namespace tputopo::cli {
namespace {

struct SliceField {
  enum class Type { string, literal, array };

  std::string_view key;
  Type type;
  std::string value;  ///< An array's items with commas; empty for null.
};

std::vector<SliceField> fields_of(const Slice& slice) {
  using Type = SliceField::Type;
  const auto field = [](std::string_view key, Type type, detail::Piece value) {
    return SliceField{key, type, concat({value})};
  };
  return {
      field("name", Type::string, slice.name()),
      field("generation", Type::string, name_of(slice.generation())),
      field("topology", Type::string, slice.topology()),
      field("chips", Type::literal, slice.chips()),
      field("cores", Type::literal, slice.cores()),
      field("devices", Type::literal, slice.devices()),
      field("hosts", Type::literal, slice.hosts()),
      field("chips_per_host", Type::literal, slice.chips_per_host()),
      field("cores_per_chip", Type::literal, slice.cores_per_chip()),
      field("devices_per_chip", Type::literal, slice.devices_per_chip()),
      field("devices_per_host", Type::literal, slice.devices_per_host()),
      field("chip_bounds", Type::array, slice.chip_bounds().text()),
      field("host_bounds", Type::array, slice.host_bounds().text()),
      field("chips_per_host_bounds", Type::array, slice.chips_per_host_bounds().text()),
      field("wrap", Type::array, slice.wrap().text()),
      field("twisted", Type::literal, slice.twisted() ? "true" : "false"),
      field("hbm_gib_per_chip", Type::literal, slice.hbm_gib_per_chip()),
      field("gke_accelerator", Type::string, slice.gke_accelerator()),
      field("machine_type", Type::string, slice.machine_type()),
  };
}

}  // namespace

std::string slice_json(const Slice& slice) {
  JsonObject object;
  for (const SliceField& field : fields_of(slice)) {
    if (field.type == SliceField::Type::literal) object.raw(field.key, field.value);
    if (field.type == SliceField::Type::array) object.raw(field.key, '[' + field.value + ']');
    if (field.type == SliceField::Type::string) {
      object.raw(field.key, field.value.empty() ? "null" : json_string(field.value));
    }
  }
  return object.str() + '\n';
}

std::string slice_csv(const Slice& slice) {
  std::string line;
  for (const SliceField& field : fields_of(slice)) {
    line += (field.type == SliceField::Type::array ? '"' + field.value + '"' : field.value) + ',';
  }
  line.back() = '\n';
  return line;
}

std::string slice_csv_header(const Slice& any) {
  Words keys;
  for (const SliceField& field : fields_of(any)) keys.push_back(field.key);
  return listed(keys, ",") + '\n';
}

}  // namespace tputopo::cli
