// Each public value has one text, written by its operator<<. That serves streams, fmt and std::format alike,
// and needs the header of none of them.
#pragma once

#include <iosfwd>  // Also declares std::basic_string, which the templates here only name.
#include <string_view>
#include <type_traits>

#include "tputopo/version.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// Takes what the library's operator<< would write to a stream.
template <class String>
struct StringPrinter {
  String text;

  StringPrinter& operator<<(std::string_view part) {
    text.append(part);
    return *this;
  }
  StringPrinter& operator<<(char letter) { return *this << std::string_view{&letter, 1}; }

  template <class Number, class = std::enable_if_t<std::is_integral_v<Number>>>
  StringPrinter& operator<<(Number number) {
    const int last = static_cast<int>(number % 10);
    if (number / 10 != 0) *this << number / 10;
    if (number / 10 == 0 && last < 0) *this << '-';
    return *this << static_cast<char>('0' + (last < 0 ? -last : last));
  }
};

template <class Traits>
std::basic_ostream<char, Traits>& as_output(std::basic_ostream<char, Traits>& stream);
template <class String>
StringPrinter<String>& as_output(StringPrinter<String>& printer);

/// What operator<< returns. `Out` is a stream or a StringPrinter.
template <class Out>
using Printed = decltype(detail::as_output(std::declval<Out&>()));

}  // namespace detail

/// Every enum of the library prints as its name_of().
template <class Out, class Enum, class = std::enable_if_t<std::is_enum_v<Enum>>,
          class = decltype(name_of(Enum{}))>
detail::Printed<Out> operator<<(Out& out, Enum value) {
  return out << name_of(value);
}

/// The text that `<<` gives of a value of the library. fmt finds this by itself, from its release 10 on.
template <class Value, class String = std::basic_string<char>,
          class = decltype(operator<<(std::declval<detail::StringPrinter<String>&>(),
                                      std::declval<const Value&>()))>
String format_as(const Value& value) {
  detail::StringPrinter<String> printer;
  operator<<(printer, value);
  return printer.text;
}

namespace detail {
// For the public types that are declared here, such as Plan and Report.
using tputopo::format_as;
}  // namespace detail

TPUTOPO_END_NAMESPACE

#if defined(FMT_RANGES_H_) && FMT_VERSION >= 100000
// A Block is a range too, for which <fmt/ranges.h> has a second formatter.
template <class Value>
struct fmt::range_format_kind<Value, char, std::void_t<decltype(tputopo::format_as(std::declval<Value>()))>>
    : std::integral_constant<fmt::range_format, fmt::range_format::disabled> {};
#endif
