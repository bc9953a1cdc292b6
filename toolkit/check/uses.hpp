// Where values that were written in one place are used, and how far each command reaches.
#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <vector>

#include "source/mapped_text.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

struct Uses {
  /// By the offset at which the value was written.
  std::map<std::size_t, std::vector<Span>> of_value;

  /// The command that first sources a file, by that file's base.
  std::map<std::size_t, Span> sourced_at;
  /// The end of each command, by its start.
  std::map<std::size_t, std::size_t> commands;

  void add(Span written, Span used) {
    constexpr std::size_t most_uses = 8;
    std::vector<Span>& uses = of_value[written.begin];
    const bool is_new =
        std::none_of(uses.begin(), uses.end(), [&](Span use) { return use.begin == used.begin; });
    if (is_new && uses.size() < most_uses) uses.push_back(used);
  }
};

}  // namespace detail
TPUTOPO_END_NAMESPACE
