// The TPUs on the PCI bus, as sysfs lists them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tputopo/detect/pci_ids.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

struct PciFunction {
  std::string address;  ///< "0000:00:04.0"
  std::string folder;   ///< In sysfs.
  PciTpu tpu;           ///< It has no generation if it is only like a TPU.

  /// Its vfio group, or -1.
  [[nodiscard]] int group() const;
};

/// The TPUs and what is like them, in the order of their addresses.
std::vector<PciFunction> tpu_like_functions(const std::string& sysfs);

/// The TPUs of /sys, or of TPUTOPO_SYSFS.
std::vector<PciFunction> tpu_functions();

}  // namespace detail
TPUTOPO_END_NAMESPACE
