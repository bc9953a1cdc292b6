// A pasted listing of JAX devices.
#include <algorithm>

#include "logs/logs.hpp"
#include "tputopo/slice/devices.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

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
  if (scan_pattern(text, "TPU_DEVICE,coords=[#,#,#,#],vtask=#,slice=#",
                   {&device.coords.x, &device.coords.y, &device.coords.z, &device.core_on_chip,
                    &device.process_index, &listed.slice})) {
    listed.is_numbered = false;
    return true;
  }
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

/// Every TpuDevice(id=0, ...), TPU_0(process=0,(0,0,0,0)) and Pathways' device(0,TPU_DEVICE,...) in the text,
/// whatever stands around them.
Listing scan_listing(const SourceText& input) {
  const std::string_view text = input.text();
  Listing listing;
  for (std::size_t at = text.find('T'); at != npos; at = text.find('T', at + 1)) {
    std::string_view rest = text.substr(at);
    // An error about a mesh lists only the devices that were chosen for it.
    if (ends_with(text.substr(0, at), "jax_devices=[")) {
      at += std::min(rest.find_first_of("]\n"), rest.size());
      continue;
    }
    ListedDevice listed;
    if (!scan_device(rest, listed)) continue;
    listed.where = input.locate(at, text.size() - rest.size() - at + 1);
    listing.devices.push_back(listed);
    // "..." right after a device stands for those left out.
    if (!listed.is_numbered) rest.remove_prefix(std::min(rest.substr(0, 256).find(')'), rest.size()));
    const std::size_t next = rest.substr(0, 256).find_first_not_of("), \t\n");
    const std::string_view after = next == npos ? "" : rest.substr(next);
    listing.elided = listing.elided || starts_with(after, "...") || starts_with(after, "\xe2\x80\xa6");
  }
  if (const std::size_t cpu = text.find("CpuDevice(id="); cpu != npos) listing.cpu = input.locate(cpu, 9);
  std::stable_sort(listing.devices.begin(), listing.devices.end(),
                   [](const ListedDevice& a, const ListedDevice& b) { return a.slice < b.slice; });
  return listing;
}

}  // namespace

void read_listing(const SourceText& input, StatementId first_beside, FileReading& file, LogFacts& logs) {
  Listing listing = scan_listing(input);
  if (listing.devices.empty() && !listing.cpu) return;
  listing.first_beside = first_beside;
  listing.id = file.facts.new_statement(false);
  file.facts.count_fact();
  logs.listings.push_back(std::move(listing));
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
