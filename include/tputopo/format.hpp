// std::format for every public value that prints with `<<`. It needs C++20, and no other header includes it,
// because <format> costs several times what the whole of slice.hpp does.
#pragma once

#include <string>
#include <string_view>

#include "tputopo/core/text.hpp"

#if __cplusplus >= 202002L && __has_include(<format>)
#include <format>

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

template <class Value>
concept Formattable = requires(const Value& value) {
  tputopo::format_as(value);
};

}  // namespace detail
TPUTOPO_END_NAMESPACE

/// It takes the options of a string, such as a width.
template <tputopo::detail::Formattable Value>
struct std::formatter<Value, char> : std::formatter<std::string_view, char> {
  template <class Context>
  auto format(const Value& value, Context& context) const {
    return std::formatter<std::string_view, char>::format(tputopo::format_as(value), context);
  }
};

#ifdef __cpp_lib_format_ranges
// A Block is a range too, and would otherwise have two formatters.
template <class Value>
requires std::ranges::input_range<Value> && std::same_as<Value, std::remove_cvref_t<Value>> &&
    tputopo::detail::Formattable<Value>
inline constexpr std::range_format std::format_kind<Value> = std::range_format::disabled;
#endif

#else
#error "<tputopo/format.hpp> needs C++20 and a standard library with <format>; fmt and << need no include"
#endif
