#include "syntax/shell_expressions.hpp"

#include <algorithm>
#include <initializer_list>
#include <vector>

namespace tputopo::detail {
namespace {

std::vector<std::string_view> names_in(std::string_view source) {
  constexpr std::size_t longest_expression = 1024;
  source = source.substr(0, longest_expression);
  std::vector<std::string_view> names;
  for (std::size_t start = 0, end = 0; start < source.size(); start = end + 1) {
    for (end = start; end < source.size() && is_word_char(source[end]);) ++end;
    if (end > start) names.push_back(source.substr(start, end - start));
  }
  return names;
}

}  // namespace

bool compares_values(std::string_view test) {
  const std::initializer_list<std::string_view> signs{"=", "<", ">", " -eq ", " -ne ", " -g", " -l"};
  return std::any_of(signs.begin(), signs.end(), [&](std::string_view sign) { return contains(test, sign); });
}

void add_variables_of(std::string_view source, const ShellState& state, VariableNames& names) {
  constexpr std::size_t most_names = 32;
  for (const std::string_view name : names_in(source)) {
    if (names.size() < most_names && state.was_assigned(name)) names.emplace(name);
  }
}

void apply_arithmetic(std::string_view source, ShellState& state) {
  for (const std::string_view name : names_in(source)) {
    const auto start = static_cast<std::size_t>(name.data() - source.data());
    const std::string_view before = source.substr(0, start);
    std::string_view after = trim(source.substr(start + name.size(), 16));
    const bool steps = starts_with(after, "++") || starts_with(after, "--") || ends_with(before, "++") ||
                       ends_with(before, "--");
    if (starts_with(after, "<<") || starts_with(after, ">>")) after.remove_prefix(2);
    if (!after.empty() && contains("+-*/%&|^", after.front())) after.remove_prefix(1);
    if (steps || (starts_with(after, "=") && !starts_with(after, "=="))) state.assign(std::string{name}, {});
  }
}

}  // namespace tputopo::detail
