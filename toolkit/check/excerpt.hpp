// The source line under a finding.
#pragma once

#include "source/passage.hpp"
#include "tputopo/toolkit/checks.hpp"

namespace tputopo::detail {

Excerpt excerpt_at(const Passage& whole, Position where);

}  // namespace tputopo::detail
