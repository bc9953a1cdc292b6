// The source line under a finding.
#pragma once

#include "source/passage.hpp"
#include "tputopo/toolkit/checks.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

Excerpt excerpt_at(const Passage& whole, Position where);

}  // namespace detail
TPUTOPO_END_NAMESPACE
