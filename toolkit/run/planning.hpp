// Planning edits, with every use of a literal that the files of a run and those beside them have.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "edit/edits.hpp"
#include "run/inputs.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// As edits_for(), but only in files that may be written, and with regard to those that the run has not read.
void plan_edits(std::vector<Proposals>& groups, const InputFiles& files, Roots& roots);

}  // namespace detail
TPUTOPO_END_NAMESPACE
