// The edits that findings offer.
#pragma once

#include "check/checked_file.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// Fills in the `edits` of files that have been judged, and still have their facts.
void offer_edits(const CheckedFiles& files);

}  // namespace detail
TPUTOPO_END_NAMESPACE
