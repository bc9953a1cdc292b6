// The TPUs on the PCI bus, as sysfs lists them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tputopo/version.hpp"

namespace tputopo::detail {

/// For the contents of sysfs's `vendor` and `device`. Google's network card and disk have the same vendor.
bool is_tpu_function(std::string_view vendor, std::string_view device);

struct PciFunction {
  std::string root;  ///< "pci0000:00"
  int group;         ///< Its vfio group, or -1.
};

std::vector<PciFunction> tpu_functions();

}  // namespace tputopo::detail
