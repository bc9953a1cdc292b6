// Reading UTF-8, and the characters that must not reach a reader raw.
#pragma once

#include <cstddef>
#include <string_view>

#include "tputopo/core/ascii.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

struct CodePoint {
  unsigned value = 0;
  std::size_t size = 0;  ///< In bytes; 0 if the text does not begin with valid UTF-8.
};

constexpr CodePoint first_code_point(std::string_view text) {
  const unsigned lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return {lead, 1};
  if (lead < 0xc2 || lead > 0xf4) return {};
  const std::size_t size =
      2 + static_cast<std::size_t>(lead >= 0xe0) + static_cast<std::size_t>(lead >= 0xf0);
  if (text.size() < size) return {};
  unsigned value = lead & (0x7fU >> size);
  for (std::size_t i = 1; i < size; ++i) {
    if (!is_utf8_continuation(text[i])) return {};
    value = value << 6U | (static_cast<unsigned char>(text[i]) & 0x3fU);
  }
  const bool overlong = (size == 3 && value < 0x800) || (size == 4 && value < 0x10000);
  const bool surrogate = value >= 0xd800 && value <= 0xdfff;
  return overlong || surrogate || value > 0x10ffff ? CodePoint{} : CodePoint{value, size};
}

constexpr bool is_utf8(std::string_view text) {
  while (!text.empty()) {
    const std::size_t size = first_code_point(text).size;
    if (size == 0) return false;
    text.remove_prefix(size);
  }
  return true;
}

/// Control characters, and those that break a line or change the direction of what follows them.
constexpr bool drives_display(unsigned c) {
  return c < 0x20 || (c >= 0x7f && c <= 0x9f) || c == 0x61c || c == 0x200e || c == 0x200f ||
         (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
}

/// The 66 code points that Unicode keeps out of interchange.
constexpr bool is_noncharacter(unsigned c) { return (c >= 0xfdd0 && c <= 0xfdef) || (c & 0xfffeU) == 0xfffe; }

}  // namespace detail
TPUTOPO_END_NAMESPACE
