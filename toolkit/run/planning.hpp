// Planning edits, with every use of a literal that the files of a run and those beside them have.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "edit/edits.hpp"
#include "run/inputs.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

using InputFiles = std::vector<InputFile*>;

/// A folder in which a run has read something.
struct Root {
  References references;
  bool is_walked = false;  ///< As opposed to one in which only some files were named.
};
using Roots = std::map<std::string, Root>;

/// As edits_for(). It first reads the other files that name one whose variables are to change.
void plan_edits(std::vector<Proposals>& groups, const InputFiles& files, Roots& roots);

[[nodiscard]] bool expects_edits(const InputFile& file);

/// Gives the diagnostics of these files their edits.
void offer_edits(const InputFiles& files, Roots& roots);

}  // namespace detail
TPUTOPO_END_NAMESPACE
