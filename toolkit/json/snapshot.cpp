// A host's snapshot as JSON. doctor/read_snapshots.cpp reads it back.
#include "json/object.hpp"
#include "tputopo/toolkit/json.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

std::string holders_json(const Holders& holders) {
  const auto holder_json = [](const HostProcess& holder) {
    return JsonObject{}
        .number("pid", holder.pid)
        .text_or_null("program", holder.program)
        .text_or_null("script", holder.script)
        .number_or_null("age_seconds", holder.age_seconds)
        .text_or_null("state", holder.state)
        .number_or_null("parent", holder.parent)
        .str();
  };
  return holders ? json_array(*holders, holder_json) : "null";
}

std::string function_json(const ChipFunction& function) {
  JsonObject object;
  object.text("address", function.address);
  object.raw("driver", function.driver ? json_string(*function.driver) : "null");
  object.text_or_null("node", function.node).text("access", name_of(function.access));
  return object.raw("holders", holders_json(function.holders)).str();
}

std::string chip_json(const HostChip& chip) {
  JsonObject object;
  object.text("address", chip.address).number_or_null("numa_node", chip.numa_node);
  return object.raw("functions", json_array(chip.functions, function_json)).str();
}

std::string port_json(const OpenPort& open) {
  return JsonObject{}.number("port", open.port).raw("holders", holders_json(open.holders)).str();
}

std::string variables_json(const std::map<std::string, std::string>& variables) {
  JsonObject object;
  for (const auto& [name, value] : variables) object.text(name, value);
  return object.str();
}

std::string slice_reference_json(const std::optional<Slice>& slice) {
  if (!slice) return "null";
  JsonObject object;
  object.text("name", slice->name()).text("topology", slice->suffixed_topology());
  return object.number("chips_per_host", slice->chips_per_host()).str();
}

}  // namespace
}  // namespace detail

std::string_view name_of(Access access) {
  constexpr std::string_view names[] = {"unknown", "usable", "denied", "missing"};
  return names[static_cast<int>(access)];
}

std::string to_json(const HostSnapshot& host) {
  using namespace detail;
  return JsonObject{}
      .number("snapshot_version", snapshot_version)
      .text_or_null("name", host.name)
      .text_or_null("kernel", host.kernel)
      .text_or_null("generation", host.generation)
      .raw("chips", json_array(host.chips, chip_json))
      .raw("tpu_like", json_array(host.tpu_like, json_string))
      .text("lock_file", name_of(host.lock_file))
      .raw("lock_holders", holders_json(host.lock_holders))
      .text("log_folder", name_of(host.log_folder))
      .raw("ports", host.ports ? json_array(*host.ports, port_json) : "null")
      .number_or_null("locked_memory_kib", host.locked_memory_kib)
      .text_or_null("huge_pages", host.huge_pages)
      .raw("given_slice", slice_reference_json(host.given_slice))
      .raw("detected_slice", slice_reference_json(host.detected_slice))
      .text_or_null("detection_error", host.detection_error)
      .number_or_null("worker", host.worker)
      .number_or_null("slice_id", host.slice_id)
      .number_or_null("num_slices", host.num_slices)
      .text_or_null("hosts", host.hosts)
      .raw("variables", variables_json(host.variables))
      .text("vfio_container", name_of(host.vfio_container))
      .raw("coordinator_clients", holders_json(host.coordinator_clients))
      .raw("job_variables", host.job_variables ? variables_json(*host.job_variables) : "null")
      .line();
}

TPUTOPO_END_NAMESPACE
