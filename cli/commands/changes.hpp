// What `check --fix` and `retarget` do with the changes that the toolkit plans.
#pragma once

#include "options/command.hpp"
#include "tputopo/toolkit.hpp"

namespace tputopo::cli {

Option exclude_option();

/// Changes all the files, or fails and changes none.
void write_changes(const Changes& changes);

void tell_chores(const Changes& changes);

}  // namespace tputopo::cli
