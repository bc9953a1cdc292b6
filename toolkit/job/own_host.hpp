// Which host of a job this machine is.
#pragma once

#include "tputopo/toolkit/jobs.hpp"
#include "tputopo/toolkit/platform.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// As find_own_host(), but it throws a Failure.
OwnHost own_host_in(const Plan& plan, std::optional<int> slice_id, Wording wording);

}  // namespace detail
TPUTOPO_END_NAMESPACE
