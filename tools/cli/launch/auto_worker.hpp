// --worker auto: which host of the job this machine is.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tputopo/env.hpp"

namespace tputopo::cli {

/// This machine's slice and worker. It says on standard error what it went by, and asks no name server.
Process find_own_host(const Plan& plan, const std::vector<std::string>& hosts, std::optional<int> slice_id);

}  // namespace tputopo::cli
