// A static_assert that shows why it failed.
#pragma once

#include <cstddef>
#include <utility>

#include "tputopo/core/result.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// What holds() shows of a failure. check/report.hpp has that of a report.
template <class T>
constexpr Text<799> reason_of(const Result<T>& result) {
  return result.error().message();
}

template <const auto& Checked>
inline constexpr auto reason_for = reason_of(Checked);

// Before C++26 a static_assert cannot compute its message, but a compiler does show a template's arguments.
#if __cplusplus > 202302L && __cpp_static_assert >= 202306L
template <const auto& Reason>
constexpr void show_reason(...) {  // NOLINT(cert-dcl50-cpp): it needs no indexes.
  static_assert(Reason.empty(), Reason);
}
#elif __cpp_nontype_template_args >= 201911L && !defined(__clang__)
template <std::size_t Size>
struct Sentence {
  char letters[Size + 1];
};
template <Sentence Words>
constexpr void because() {
  static_assert(sizeof Words == 0, "tputopo: this does not hold; the reason stands in the lines above");
}
template <const auto& Reason, std::size_t... Indexes>
constexpr void show_reason(std::index_sequence<Indexes...> /*all*/) {
  because<Sentence<sizeof...(Indexes)>{{Reason.data()[Indexes]...}}>();
}
#else
template <char... Letters>
constexpr void because() {
  static_assert(sizeof...(Letters) == 0,
                "tputopo: this does not hold; the letters of `because<...>` spell the reason");
}
template <const auto& Reason, std::size_t... Indexes>
constexpr void show_reason(std::index_sequence<Indexes...> /*all*/) {
  because<Reason.data()[Indexes]...>();
}
#endif

}  // namespace detail

/// True if a Result has a value, or a ClusterReport is ok(). Otherwise the build stops, and the compiler
/// shows the reason. `Checked` is a constexpr variable that is static: `static_assert(holds<plan>())`.
template <const auto& Checked>
constexpr bool holds() {
  if constexpr (!static_cast<bool>(Checked)) {
    detail::show_reason<detail::reason_for<Checked>>(
        std::make_index_sequence<detail::reason_for<Checked>.size()>{});
  }
  return true;
}

TPUTOPO_END_NAMESPACE
