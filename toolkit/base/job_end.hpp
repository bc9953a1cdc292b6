// The words of the lines that `tputopo exec` logs and that the check reads back.
#pragma once

#include <string_view>

#include "tputopo/version.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// "this was worker 2 of slice 1 (10.0.0.3), in 2 x v4-32 with the host list #1a2b3c4d"
inline constexpr std::string_view job_end_start = "this was worker ";
inline constexpr std::string_view job_end_mark = " with the host list #";

}  // namespace detail
TPUTOPO_END_NAMESPACE
