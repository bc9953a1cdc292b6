// The program that prints a line of a worker map.
#pragma once

#include <string_view>

#include "tputopo/version.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// Python that can stand in a shell's double quotes. A TPU VM has no TPU_WORKER_ID of its own, but its name
/// ends in the id.
inline constexpr std::string_view worker_map_program =
    "import jax, os; host = os.uname()[1].split('.')[0]; print('worker=%s process_index=%d host=%s' % "
    "(os.getenv('TPU_WORKER_ID') or host.split('-')[-1], jax.process_index(), host), jax.device_count(), "
    "jax.local_devices())";

}  // namespace detail
TPUTOPO_END_NAMESPACE
