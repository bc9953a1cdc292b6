// A value as a config states it. Readers make these; rules know nothing of where they came from.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "tputopo/check/report.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// How far a reader can vouch for a value, from the most to the least.
enum class Certainty : unsigned char {
  certain,
  overridable,  ///< It is a default: the caller of a script or a module may give another value.
  inferred,     ///< Only a name suggests what it is for.
};

constexpr Certainty overridable_if(bool is_default) {
  return is_default ? Certainty::overridable : Certainty::certain;
}

/// Absent, or present with a value, or present but unknown: a placeholder, or already reported as
/// malformed.
template <class T>
struct Stated {
  std::optional<T> value = {};
  std::string_view name = {};  ///< What the user calls it.
  Position where = {};
  bool is_unknown = false;
  Certainty certainty = Certainty::certain;
  std::uint32_t use = 0;    ///< Which use of its literal this is, if that has others.
  bool is_derived = false;  ///< It is worked out from what is written, or stands for a key that is left out.

  constexpr explicit operator bool() const { return value.has_value(); }
  constexpr const T& operator*() const { return *value; }
  constexpr const T* operator->() const { return &*value; }
  [[nodiscard]] constexpr bool absent() const { return !value && !is_unknown; }

  /// The same statement, read as another type; unknown if that failed.
  template <class Other>
  [[nodiscard]] constexpr Stated<Other> as(std::optional<Other> read) const {
    const bool failed = !read && !absent();
    return {static_cast<std::optional<Other>&&>(read), name, where, failed, certainty, use, is_derived};
  }
  /// The same statement, with only its name to say what it is for.
  [[nodiscard]] constexpr Stated inferred() const {
    Stated copy = *this;
    copy.certainty = Certainty::inferred;
    return copy;
  }

  /// A value that follows from this one, and that no edit of its text can set.
  [[nodiscard]] constexpr Stated derived(T worked_out, std::string_view own_name) const {
    return {worked_out, own_name, where, false, certainty, use, true};
  }

  /// This one if it is present, else `other`.
  [[nodiscard]] constexpr Stated otherwise(const Stated& other) const { return absent() ? other : *this; }
};

using StatedText = Stated<std::string_view>;
using StatedNumber = Stated<int>;

/// "parallelism is 4"
template <class T>
constexpr Text<127> describe(const Stated<T>& stated) {
  if constexpr (std::is_same_v<T, std::string_view>) {
    return {stated.name, " is ", Quoted{*stated}};
  } else {
    return {stated.name, " is ", *stated};
  }
}

/// NUM_HOSTS, TOPOLOGY or YOUR_V5_TYPE, but not TRUE, nor gcloud's own V5LITE_POD.
constexpr bool is_caps_placeholder(std::string_view text) {
  bool has_digit = false;
  for (const char c : text) {
    if (!is_upper(c) && !is_digit(c) && c != '_' && c != '-') return false;
    has_digit = has_digit || is_digit(c);
  }
  if (text.size() < 4 || text == "TRUE" || text == "FALSE") return false;
  return !has_digit || (contains(text, '_') && is_upper(text[0]) && !is_digit(text[1]));
}

/// A value that a template engine or a person has yet to fill in: ${X}, $(X), {{ x }}, <X>, %{x}, var.x, @X@,
/// NUM_HOSTS or v4-XX. It is the same in every language.
constexpr bool is_placeholder(std::string_view text) {
  const bool lacks_size = ends_with(text, "-XX") || ends_with(text, "-XXX") || ends_with(text, "-N") ||
                          ends_with(text, "-xx") || ends_with(text, "-xxx");
  if (is_caps_placeholder(text) || (lacks_size && starts_with(text, "v"))) return true;
  for (const char c : text) {
    if (c == '$' || c == '{' || c == '<' || c == '%' || c == '@' || c == '`') return true;
  }
  // People abridge a list or a range when they quote it.
  return starts_with(text, "var.") || contains(text, "...") || starts_with(text, "0..") ||
         contains(text, "\xe2\x80\xa6");
}

/// A whole number, which may be negative. Anything else is reported.
inline StatedNumber read_number(const StatedText& text, Findings& findings) {
  if (!text) return text.as<int>(std::nullopt);
  std::string_view digits = trim(*text);
  const bool negative = strip_prefix(digits, "-");
  const int number = read_natural(digits);
  if (number != not_a_number) return text.as<int>(negative ? -number : number);
  findings.error(Code::invalid_value, text.where, {describe(text)}, {"it must be a whole number"},
                 {"write digits only"});
  return text.as<int>(std::nullopt);
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
