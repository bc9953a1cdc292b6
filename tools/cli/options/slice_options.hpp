// SLICE, and the options that go with it.
#pragma once

#include <string>

#include "options/command.hpp"
#include "tputopo/slice.hpp"

namespace tputopo::cli {

Options slice_options();

/// The slice that `name` and those options give.
Slice slice_named(std::string_view name, const Arguments& arguments);

/// The slice of a command whose one operand is SLICE.
Slice slice_from(const Arguments& arguments);

/// Prints a note unless `caveat` is empty.
void tell_caveat(std::string_view caveat);

}  // namespace tputopo::cli
