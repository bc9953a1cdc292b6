// What a TPU is on the PCI bus. The ids are those of JAX, tpu-info, gVisor and tpu-sync.
#pragma once

#include <string>
#include <string_view>

#include "tputopo/slice/generations.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// Google's network card and disk have this vendor too.
inline constexpr int google_pci_vendor = 0x1ae0;

/// The agent's port, unless VBAR_CONTROL_SERVICE_URL names another place.
inline constexpr int agent_port = 8353;

/// A TPU that has no row in the table of generations, because nothing else about it is known.
struct UnlistedTpu {
  int pci_device;
  std::string_view name;
  bool has_accel_nodes;
};

inline constexpr UnlistedTpu unlisted_tpus[] = {
    {0x56, "v4 lite", true}, {0x7c, "tpu8t", false}, {0x83, "tpu8i", false}};

/// Functions of hosts that show physical and virtual ones. No framework counts them as chips.
constexpr bool is_tpu_like(int device) {
  return device == 0x6e || device == 0x70 || device == 0x71 || device == 0x75 || device == 0x77 ||
         device == 0x78;
}

/// What a function's ids say.
struct PciTpu {
  std::string generation;  ///< Empty if it is no TPU; "v2 or v3" if the subsystem does not tell them apart.
  bool has_accel_nodes = false;
};

inline PciTpu tpu_with_ids(int device, int subsystem) {
  PciTpu found;
  for (const GenerationRow& row : generation_table) {
    if (device <= 0 || row.pci_device != device) continue;
    found.has_accel_nodes = row.has(Feature::accel_nodes);
    if (row.pci_subsystem == subsystem) return {std::string{row.name}, found.has_accel_nodes};
    found.generation.append(found.generation.empty() ? "" : " or ").append(row.name);
  }
  for (const UnlistedTpu& tpu : unlisted_tpus) {
    if (tpu.pci_device == device) return {std::string{tpu.name}, tpu.has_accel_nodes};
  }
  return found;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
