// The edits that findings offer. One is safe if the old value is surely wrong, nothing near it bears that
// value out, and the workload can then run.
#pragma once

#include "run/inputs.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

[[nodiscard]] bool expects_edits(const InputFile& file);

/// Gives each diagnostic of these files its edits, or the reason why it has none.
void offer_edits(const InputFiles& files, Roots& roots);

}  // namespace detail
TPUTOPO_END_NAMESPACE
