// The shell's arithmetic, as far as scripts use it to count.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "syntax/shell/state.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail::shell {

/// Works out an expression and makes its assignments, which are written at `source`. Where it has an operator
/// that is not modelled, its value and every variable that it may assign are unknown.
MappedText calculate(const MappedText& expression, Span source, State& state);

/// The names and numbers in an expression.
std::vector<std::string_view> words_of_expression(std::string_view expression);

}  // namespace detail::shell
TPUTOPO_END_NAMESPACE
