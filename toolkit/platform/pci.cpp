#include "platform/pci.hpp"

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <map>

#include "platform/files.hpp"
#include "tputopo/toolkit/platform.hpp"

namespace tputopo::detail {
namespace {

long read_hex(std::string_view text) { return std::strtol(std::string{text}.c_str(), nullptr, 16); }

std::string link_target(const std::string& path) {
  char target[PATH_MAX];
  return {target,
          static_cast<std::size_t>(std::max<ssize_t>(::readlink(path.c_str(), target, sizeof target), 0))};
}

/// A device is a link such as ../../../devices/pci0000:00/0000:00:04.0. Its address starts with its bus
/// otherwise.
std::string root_of(const std::string& path, std::string_view address) {
  const std::string target = link_target(path);
  const std::size_t start = target.rfind("/pci");
  if (start == npos) return std::string{address.substr(0, address.rfind(':'))};
  return target.substr(start + 1, target.find('/', start + 1) - start - 1);
}

}  // namespace

bool is_tpu_function(std::string_view vendor, std::string_view device) {
  constexpr long google = 0x1ae0;
  const long id = read_hex(device);
  const auto has_it = [&](const GenerationRow& row) { return row.pci_device == id; };
  return read_hex(vendor) == google && id != 0 &&
         std::any_of(std::begin(generation_table), std::end(generation_table), has_it);
}

std::vector<PciFunction> tpu_functions() {
  const std::string folder =
      concat({variable("TPUTOPO_SYSFS").empty() ? "/sys" : variable("TPUTOPO_SYSFS"), "/bus/pci/devices/"});
  std::vector<PciFunction> functions;
  const Result<std::vector<FolderEntry>> entries = guarded([&] { return list_folder(folder); });
  if (!entries) return functions;
  for (const FolderEntry& entry : *entries) {
    const std::string path = folder + entry.name;
    if (!is_tpu_function(read_start(path + "/vendor"), read_start(path + "/device"))) continue;
    const std::string group = link_target(path + "/iommu_group");
    functions.push_back(
        {root_of(path, entry.name), read_natural(std::string_view{group}.substr(group.rfind('/') + 1))});
  }
  return functions;
}

}  // namespace tputopo::detail

std::vector<std::vector<int>> tputopo::chips_by_pci_root() {
  // libtpu numbers the chips in the order of their vfio groups.
  std::map<int, std::string> roots;
  for (const detail::PciFunction& function : detail::tpu_functions()) {
    if (function.group < 0 || !roots.emplace(function.group, function.root).second) return {};
  }
  std::map<std::string, std::vector<int>> chips;
  int number = 0;
  for (const auto& group : roots) chips[group.second].push_back(number++);
  std::vector<std::vector<int>> all;
  all.reserve(chips.size());
  for (const auto& root : chips) all.push_back(root.second);
  return all;
}
