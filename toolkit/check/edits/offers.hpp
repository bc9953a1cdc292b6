// The edits that findings offer.
#pragma once

#include "check/checked_file.hpp"

namespace tputopo::detail {

/// Fills in the `edits` of files that have been judged, and still have their facts.
void offer_edits(const CheckedFiles& files);

}  // namespace tputopo::detail
