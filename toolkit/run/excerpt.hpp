// The source line under a finding.
#pragma once

#include "source/source_text.hpp"
#include "tputopo/toolkit/checks.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

Excerpt excerpt_at(const SourceText& whole, Position where);

}  // namespace detail
TPUTOPO_END_NAMESPACE
