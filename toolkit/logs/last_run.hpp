// Leaving out the logs of earlier runs. History does that within one log.
#pragma once

#include <vector>

#include "logs/worker_table.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// Drops each worker's earlier pods, restarts and files, and then the workers whose logs ended before half of
/// the job began its last run.
void keep_last_run(std::vector<LoggedWorker>& workers);

}  // namespace detail
TPUTOPO_END_NAMESPACE
