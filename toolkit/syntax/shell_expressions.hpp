// The variables that a shell's tests and arithmetic compare or change.
#pragma once

#include <set>
#include <string>
#include <string_view>

#include "syntax/shell_state.hpp"

namespace tputopo::detail {

using VariableNames = std::set<std::string>;

/// Whether a test holds a value against another, and not only against being empty or a file.
bool compares_values(std::string_view test);

/// Adds the known variables that stand in `source`, up to a few dozen.
void add_variables_of(std::string_view source, const ShellState& state, VariableNames& names);

/// Forgets the variables that arithmetic such as `N *= 4` or `++N` changes.
void apply_arithmetic(std::string_view source, ShellState& state);

}  // namespace tputopo::detail
