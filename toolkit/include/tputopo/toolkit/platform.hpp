// What this machine says of itself.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tputopo/detect.hpp"

TPUTOPO_BEGIN_NAMESPACE

/// The slice that this machine belongs to. It reads the environment first. If that is not enough it asks the
/// metadata server, but only if GCE_METADATA_HOST or GCE_METADATA_IP names one, or a TPU is on the PCI bus.
Result<Detection> detect();

/// Which host of a job this machine is.
struct OwnHost {
  Process process;  ///< Its local rank is 0.
  Notices notices;  ///< What it went by, and what disagrees.
};

/// Finds this machine in a plan by its name or address, or else by a launcher's rank variable. It asks no
/// name server. `slice_id` is the slice, if that is known.
Result<OwnHost> find_own_host(const Plan& plan, std::optional<int> slice_id = {});

/// The chips under each PCI root of this machine in the order of their addresses, numbered as
/// TPU_VISIBLE_CHIPS numbers them; empty if sysfs does not say. It opens no device node. TPUTOPO_SYSFS names
/// another folder than /sys.
std::vector<std::vector<int>> chips_by_pci_root();

TPUTOPO_END_NAMESPACE
