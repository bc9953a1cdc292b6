// The places that a report shows beside a finding: where a reader took a value, and how far each command
// reaches.
#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <vector>

#include "source/mapped_text.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

struct Places {
  /// By the place at which the value was written.
  std::map<PlaceKey, std::vector<Span>> of_value;

  /// The command that first sources each file.
  std::map<FileId, Span> sourced_at;
  /// The end of each command, by its start.
  std::map<std::size_t, std::size_t> commands;

  void add(Position written, Span used) {
    constexpr std::size_t most_uses = 8;
    std::vector<Span>& uses = of_value[key_of(written)];
    const bool is_new = std::none_of(
        uses.begin(), uses.end(), [&](Span use) { return use.begin == used.begin && use.file == used.file; });
    if (is_new && uses.size() < most_uses) uses.push_back(used);
  }
};

}  // namespace detail
TPUTOPO_END_NAMESPACE
