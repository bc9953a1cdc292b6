// A pasted listing of JAX devices: did the whole slice come up?
#include <algorithm>

#include "check/read/reading.hpp"
#include "tputopo/slice/devices.hpp"

namespace tputopo::detail {
namespace {

struct ListedDevice {
  Device device;
  int slice = 0;
  Position where;
};

struct Listing {
  std::vector<ListedDevice>
      devices;                  ///< In order of slice. One may stand many times: every worker prints it.
  bool elided = false;          ///< It has a "..." in it.
  std::optional<Position> cpu;  ///< Where a CPU device stands.
};

void check_listed_slice(const ListedDevice* first, const ListedDevice* last, const Slice& slice, bool elided,
                        Findings& findings) {
  std::vector<bool> seen(static_cast<std::size_t>(slice.devices()));
  int count = 0;
  const ListedDevice* misplaced = nullptr;
  for (const ListedDevice* listed = first; listed != last; ++listed) {
    const Result<Device> expected = device_by_id(slice, listed->device.id);
    if (!expected) {
      findings.error(Code::device_count, listed->where, {"the listing has device ", listed->device.id},
                     {slice.name(), " has ", Counted{slice.devices(), "device"}, ", numbered from 0"},
                     {"this is a larger slice; check the accelerator's name"});
      return;
    }
    const auto index = static_cast<std::size_t>(expected->id);
    count += seen[index] ? 0 : 1;
    seen[index] = true;
    const bool in_place =
        expected->coords == listed->device.coords && expected->core_on_chip == listed->device.core_on_chip;
    if (!in_place && misplaced == nullptr) misplaced = listed;
  }
  if (count < slice.devices() && elided && !seen.back()) {
    findings.incomplete(first->where, {"the listing is cut short"}, {"its last device is needed"},
                        {"paste all of it"});
    return;
  }
  findings.judged();
  if (count < slice.devices() && !elided) {
    const bool only_local = count == slice.devices_per_host();
    findings.error(
        Code::device_count, first->where,
        {"the listing has ", Counted{count, "device"}, only_local ? ", those of one host" : ""},
        {slice.name(), " has ", slice.devices(), " on ", Counted{slice.hosts(), "host"}},
        {only_local
             ? "start the program on every worker, and check each environment for one-host bounds; "
               "list jax.devices(), not jax.local_devices()"
             : "check the accelerator's name, and each environment for narrowed bounds or visible chips"});
  } else if (misplaced != nullptr) {
    const Coords at = misplaced->device.coords;
    const Coords expected = device_by_id(slice, misplaced->device.id)->coords;
    findings.add(device_order_caveat(slice).empty() ? Severity::warning : Severity::note, Code::device_order,
                 misplaced->where,
                 {"device ", misplaced->device.id, " is at (", at.x, ",", at.y, ",", at.z, ")"},
                 {"on ", slice.name(), " (", slice.topology(), ") it would be at (", expected.x, ",",
                  expected.y, ",", expected.z, ")"},
                 {"check the generation and the topology; the number of devices is right"});
  }
}

void check_listed_devices(const Listing& listing, const std::optional<Slice>& slice, Findings& findings) {
  if (listing.devices.empty()) {
    if (!listing.cpu || !slice) return;
    findings.error(
        Code::device_count, *listing.cpu, {"the listing has only CPUs"},
        {slice->name(), " has ", Counted{slice->devices(), "TPU device"}},
        {"install jax[tpu], unset JAX_PLATFORMS, and stop any other process that holds the chips"});
    return;
  }
  const ListedDevice* first = listing.devices.data();
  if (!slice) {
    findings.incomplete(first->where, {"this is a listing of devices"},
                        {"it does not say how many there should be"}, {findings.how_to_supply()});
    return;
  }
  const ListedDevice* const end = first + listing.devices.size();
  for (const ListedDevice* last = first; first != end; first = last) {
    while (last != end && last->slice == first->slice) ++last;
    check_listed_slice(first, last, *slice, listing.elided, findings);
  }
}

/// Reads `pattern` from the start of `text`, each '#' into the next of `numbers`. White space may stand
/// anywhere, since terminals wrap lines.
bool scan_pattern(std::string_view& text, std::string_view pattern, std::initializer_list<int*> numbers) {
  std::string_view rest = text;
  const auto* number = numbers.begin();
  for (const char expected : pattern) {
    rest.remove_prefix(std::min(rest.substr(0, 256).find_first_not_of(" \t\n"), rest.size()));
    if (expected == '#') {
      const std::string_view digits =
          rest.substr(0, rest.substr(0, 16).find_first_not_of("0123456789")).substr(0, 16);
      if (digits.empty()) return false;
      **number++ = read_natural(digits);
      rest.remove_prefix(digits.size());
    } else if (!strip_prefix(rest, {&expected, 1})) {
      return false;
    }
  }
  text = rest;
  return true;
}

bool scan_device(std::string_view& text, ListedDevice& listed) {
  Device& device = listed.device;
  const std::initializer_list<int*> fields = {&device.id,       &device.process_index, &device.coords.x,
                                              &device.coords.y, &device.coords.z,      &device.core_on_chip};
  // JAX once called the process index host_id.
  if (!scan_pattern(text, "TpuDevice(id=#,process_index=#,coords=(#,#,#),core_on_chip=#", fields) &&
      !scan_pattern(text, "TpuDevice(id=#,host_id=#,coords=(#,#,#),core_on_chip=#", fields) &&
      !scan_pattern(text, "TPU_#(process=#,(#,#,#,#)", fields)) {
    return false;
  }
  // Multislice adds the slice in one of two ways, and may count ids from 100000 times its number.
  constexpr int ids_per_slice = 100'000;
  if (!scan_pattern(text, ",slice_index=#", {&listed.slice}) &&
      !scan_pattern(text, "),slice_id=#", {&listed.slice})) {
    listed.slice = device.id / ids_per_slice;
  }
  device.id %= ids_per_slice;
  return true;
}

/// Every TpuDevice(id=0, ...) and TPU_0(process=0,(0,0,0,0)) in the text, whatever stands around them.
Listing read_listing(const Passage& passage) {
  const std::string_view text = passage.text();
  Listing listing;
  for (std::size_t at = text.find('T'); at != npos; at = text.find('T', at + 1)) {
    std::string_view rest = text.substr(at);
    ListedDevice listed;
    if (!scan_device(rest, listed)) continue;
    listed.where = passage.locate(at, text.size() - rest.size() - at + 1);
    listing.devices.push_back(listed);
    // "..." right after a device stands for those left out.
    const std::size_t next = rest.substr(0, 256).find_first_not_of("), \t\n");
    const std::string_view after = next == npos ? "" : rest.substr(next);
    listing.elided = listing.elided || starts_with(after, "...") || starts_with(after, "\xe2\x80\xa6");
  }
  if (const std::size_t cpu = text.find("CpuDevice(id="); cpu != npos) listing.cpu = passage.locate(cpu, 9);
  std::stable_sort(listing.devices.begin(), listing.devices.end(),
                   [](const ListedDevice& a, const ListedDevice& b) { return a.slice < b.slice; });
  return listing;
}

}  // namespace

void check_listing(const Passage& passage, FileCheck& file) {
  const Listing listing = read_listing(passage);
  std::optional<Slice> slice = file.supplied;
  if (!slice && !listing.devices.empty()) slice = file.environment_slice;
  check_listed_devices(listing, slice, file.findings);
}

}  // namespace tputopo::detail
