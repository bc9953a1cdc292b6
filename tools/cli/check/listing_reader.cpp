#include "check/listing_reader.hpp"

#include <algorithm>

namespace tputopo::cli {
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
      **number++ = detail::read_natural(digits);
      rest.remove_prefix(digits.size());
    } else if (!detail::strip_prefix(rest, {&expected, 1})) {
      return false;
    }
  }
  text = rest;
  return true;
}

bool scan_device(std::string_view& text, detail::ListedDevice& listed) {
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

}  // namespace

detail::Listing read_listing(std::string_view text) {
  detail::Listing listing;
  Position where{1, 1, 0};
  while (!text.empty()) {
    std::string_view rest = text;
    detail::ListedDevice listed;
    if (text.front() == 'T' && scan_device(rest, listed)) {
      listed.where = {where.line, where.column, static_cast<int>(text.size() - rest.size()) + 1};
      listing.devices.push_back(listed);
      // "..." right after a device stands for those left out.
      const std::size_t next = rest.substr(0, 256).find_first_not_of("), \t\n");
      const std::string_view after = next == std::string_view::npos ? "" : rest.substr(next);
      listing.elided =
          listing.elided || detail::starts_with(after, "...") || detail::starts_with(after, "\xe2\x80\xa6");
    }
    if (!listing.cpu && detail::starts_with(text, "CpuDevice(id="))
      listing.cpu = {where.line, where.column, 9};
    if (!detail::is_utf8_continuation(text.front())) ++where.column;
    if (text.front() == '\n') where = {where.line + 1, 1, 0};
    text.remove_prefix(1);
  }
  std::stable_sort(
      listing.devices.begin(), listing.devices.end(),
      [](const detail::ListedDevice& a, const detail::ListedDevice& b) { return a.slice < b.slice; });
  return listing;
}

}  // namespace tputopo::cli
