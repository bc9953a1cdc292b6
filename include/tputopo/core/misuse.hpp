// What happens to a call that breaks its contract: the program aborts, or the build stops.
#pragma once

#include <cstddef>
#include <cstdio>
#include <cstdlib>

#include "tputopo/version.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// Not constexpr on purpose: reaching it at compile time stops the build.
[[noreturn]] inline void abort_with(const char* message) {
  static_cast<void>(std::fprintf(stderr, "tputopo: %s\n", message));
  std::abort();
}

/// A function of its own, because a compiler shows its name and not the message.
[[noreturn]] inline void index_is_out_of_range(std::size_t index, std::size_t size) {
  static_cast<void>(std::fprintf(stderr,
                                 "tputopo: index %td is out of range; it must be 0 or more, and below %zu\n",
                                 static_cast<std::ptrdiff_t>(index), size));
  std::abort();
}

constexpr void require_index(std::size_t index, std::size_t size) {
  if (index >= size) index_is_out_of_range(index, size);
}
constexpr void require_index(int index, int size) {
  require_index(static_cast<std::size_t>(index), static_cast<std::size_t>(size));
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
