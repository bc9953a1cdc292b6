// The line that libtpu prints at start-up, which states that worker's environment as it was read.
#include <set>

#include "check/read/reading.hpp"

namespace tputopo::detail {
namespace {

/// The variable that wins for each key of the line.
constexpr std::pair<std::string_view, std::string_view> summary_keys[] = {
    {" accelerator_type=", "TPU_ACCELERATOR_TYPE"},
    {" worker_id=", "TPU_WORKER_ID"},
    {"_chips_per_host_bounds=", "TPU_CHIPS_PER_PROCESS_BOUNDS"},
    {"deepsea_host_bounds=", "TPU_PROCESS_BOUNDS"},
    {"_hal_included_devicepaths=", "TPU_VISIBLE_DEVICE_PATHS"},
    {"_hal_included_devs=", "TPU_VISIBLE_CHIPS"},
    {"_slice_builder_worker_port=", "TPU_PROCESS_PORT"},
    {"_slice_builder_worker_addresses=", "TPU_PROCESS_ADDRESSES"},
};

void read_summary(std::string_view line, const Passage& passage, bool is_repeat, FileReading& file) {
  Dump dump;
  StatedNumber addresses{std::nullopt, "the number of addresses"};
  for (const auto& [key, name] : summary_keys) {
    const std::size_t at = line.find(key);
    if (at == npos) continue;
    std::string_view value = line.substr(at + key.size());
    // Bounds and lists may have blanks in them, and a failed look-up leaves its whole warning.
    value = value.substr(0, std::min(value.find(" --"), value.find(" worker_id=")));
    if (starts_with(value, "(")) {  // "(16)[a:8476,a:8477,...,d:8479]"
      addresses = {read_natural(value.substr(1, value.find(')') - 1)), addresses.name,
                   passage.locate(value.substr(0, value.find(')') + 1))};
      value = value.substr(value.find('[') + 1);
      value = value.substr(0, value.find(']'));
    }
    if (!starts_with(value, "WARNING")) dump.set(name, trim(value), passage.locate(value));
  }
  const Maybe<Extents> grid =
      read_extents(DumpAccess::find(dump, "TPU_PROCESS_BOUNDS").value.value_or(""), ',');
  const Maybe<Extents> chips =
      read_extents(DumpAccess::find(dump, "TPU_CHIPS_PER_PROCESS_BOUNDS").value.value_or(""), ',');
  // With several processes to a host, the id is that of the host or of the process, and the line does not say
  // which.
  if (chips && chips->product() < fewest_chips_of_a_peer && grid && grid->product() > 1)
    dump.set_unknown("TPU_WORKER_ID");
  add_environment({{std::move(dump)}, ProcessEnvironment::Completeness::partial, addresses, is_repeat}, file);
}

}  // namespace

void read_libtpu_summaries(const Passage& passage, FileReading& file) {
  const std::string_view text = passage.text();
  // A process that also printed its variables, or that was started again, is still one member of its job.
  const bool is_repeat = !file.facts.environments.empty();
  std::set<std::string_view> seen;
  for (std::size_t at = text.find(libtpu_summary_mark); at != npos; at = text.find(libtpu_summary_mark, at)) {
    const std::string_view line = text.substr(at, text.find('\n', at) - at);
    at += line.size();
    if (seen.insert(line).second) read_summary(line, passage, is_repeat, file);
  }
}

}  // namespace tputopo::detail
