#include "platform/pci.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>

#include <set>
#include "platform/files.hpp"
#include "tputopo/toolkit/platform.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

int read_hex(std::string_view text) {
  return static_cast<int>(std::strtol(std::string{text}.c_str(), nullptr, 16));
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

int PciFunction::group() const {
  const std::string link = link_target(folder + "/iommu_group");
  return read_natural(std::string_view{link}.substr(link.rfind('/') + 1));
}

std::vector<PciFunction> tpu_like_functions(const std::string& sysfs) {
  const std::string bus = sysfs + "/bus/pci/devices/";
  std::vector<std::string> addresses = names_in(bus).value_or(std::vector<std::string>{});
  std::sort(addresses.begin(), addresses.end());
  std::vector<PciFunction> functions;
  for (const std::string& address : addresses) {
    const std::string folder = bus + address;
    if (read_hex(read_start(folder + "/vendor")) != google_pci_vendor) continue;
    const int device = read_hex(read_start(folder + "/device"));
    PciTpu tpu = tpu_with_ids(device, read_hex(read_start(folder + "/subsystem_device")));
    if (!tpu.generation.empty() || is_tpu_like(device))
      functions.push_back({address, folder, std::move(tpu)});
  }
  return functions;
}

std::vector<PciFunction> tpu_functions() {
  const std::string_view other = variable("TPUTOPO_SYSFS");
  std::vector<PciFunction> functions = tpu_like_functions(other.empty() ? "/sys" : std::string{other});
  functions.erase(std::remove_if(functions.begin(), functions.end(),
                                 [](const PciFunction& one) { return one.tpu.generation.empty(); }),
                  functions.end());
  return functions;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE

std::vector<std::vector<int>> tputopo::chips_by_pci_root() {
  const std::vector<detail::PciFunction> functions = detail::tpu_functions();
  // libtpu numbers the chips in the order of their vfio groups.
  std::set<int> groups;
  for (const detail::PciFunction& function : functions) {
    if (function.group() < 0 || !groups.insert(function.group()).second) return {};
  }
  std::map<std::string, std::vector<int>> chips;
  for (const detail::PciFunction& function : functions) {
    chips[detail::root_of(function.folder, function.address)].push_back(
        static_cast<int>(std::distance(groups.begin(), groups.find(function.group()))));
  }
  std::vector<std::vector<int>> all;
  all.reserve(chips.size());
  for (const auto& root : chips) all.push_back(root.second);
  return all;
}
