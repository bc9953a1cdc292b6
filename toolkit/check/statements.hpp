// What a file's verdict rests on: each statement of a slice, and what was held to it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <string_view>
#include <vector>

#include "tputopo/check/claims.hpp"
#include "tputopo/toolkit/checks.hpp"

namespace tputopo::detail {

/// In the order of `slice_aspects`.
enum class Aspect {
  name,
  topology,
  machine_type,
  hosts,
  chips,
  slices,
  parallelism,
  runtime_version,
  environment
};
static_assert(std::size(slice_aspects) == static_cast<std::size_t>(Aspect::environment) + 1);

class Statements {
 public:
  /// `value` is what states the slice. It gives the index of the statement, or npos past the limit.
  std::size_t add(const MaybeSlice& known, const StatedText& value) {
    constexpr std::size_t most_statements = 100'000;
    if (all.size() >= most_statements) return npos;
    const bool has_name = known && known->generation_known;
    all.push_back({has_name ? known->slice.name() : ShortText{},
                   known ? known->slice.topology() : ShortText{}, value.where.line});
    return all.size() - 1;
  }

  /// Records something that is stated. It counts as compared only where there is a slice to hold it to.
  void note(std::size_t index, Aspect aspect, bool is_known) {
    const bool is_of_catalogue =
        aspect == Aspect::name || aspect == Aspect::topology || aspect == Aspect::machine_type;
    if (index == npos || (is_known && all[index].topology.empty() && !is_of_catalogue)) return;
    std::vector<std::string_view>& list = is_known ? all[index].compared : all[index].unknown;
    const std::string_view name = slice_aspects[static_cast<std::size_t>(aspect)];
    if (std::find(list.begin(), list.end(), name) == list.end()) list.push_back(name);
  }
  template <class T>
  void note(std::size_t index, Aspect aspect, const Stated<T>& value) {
    if (!value.absent()) note(index, aspect, static_cast<bool>(value));
  }

  std::vector<SliceStatement> all;
};

}  // namespace tputopo::detail
