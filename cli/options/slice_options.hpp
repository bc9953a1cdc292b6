// SLICE, and the options that go with it.
#pragma once

#include <optional>
#include <string>

#include "options/command.hpp"
#include "tputopo/toolkit.hpp"

namespace tputopo::cli {

Options slice_options();

/// What those options say.
SliceOptions slice_options_from(const Arguments& arguments);

/// The slice that `name` and those options give.
ChosenSlice slice_named(std::string_view name, const Arguments& arguments);

/// The first operand. Fails if there is none, or if there are more than `operands`.
std::string_view slice_name_from(const Arguments& arguments, std::size_t operands = 1);

/// The slice of a command whose one operand is SLICE.
Slice slice_from(const Arguments& arguments);

/// Prints a note unless `caveat` is empty.
void tell_caveat(std::string_view caveat);
void tell_notices(const Notices& notices);

}  // namespace tputopo::cli
