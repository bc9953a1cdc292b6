// The errors in a log.
#include "check/facts/startup_errors.hpp"
#include "check/read/reading.hpp"

namespace tputopo::detail {
namespace {

/// Other programs say these two as well, so their line must be about a TPU.
std::string_view find_error(std::string_view text, const StartupError& error) {
  const bool general = error.fragment == "Device or resource busy" || error.fragment == "already in use by";
  for (std::size_t at = text.find(error.fragment); at != npos; at = text.find(error.fragment, at + 1)) {
    const std::size_t start = at < 200 ? 0 : at - 200;
    std::string_view line = text.substr(start, at - start);
    line = text.substr(start + line.rfind('\n') + 1, 400);
    line = line.substr(0, line.find('\n'));
    const bool about_tpus = contains(line, "TPU") || contains(line, "tpu.") || contains(line, "vfio") ||
                            contains(line, "/dev/accel") || contains(line, "iommu");
    if (!general || about_tpus) return text.substr(at, error.fragment.size());
  }
  return {};
}

}  // namespace

bool has_startup_error(std::string_view text) {
  if (contains(text, libtpu_summary_mark)) return true;
  for (const StartupError& error : startup_errors) {
    if (!find_error(text, error).empty()) return true;
  }
  return false;
}

void read_log(const Passage& passage, FileReading& file) {
  for (const StartupError& error : startup_errors) {
    const std::string_view found = find_error(passage.text(), error);
    if (!found.empty()) file.facts.add(file.facts.logged_errors, {&error, passage.locate(found)});
  }
}

}  // namespace tputopo::detail
