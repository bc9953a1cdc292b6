// Text, however it was saved.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "tputopo/version.hpp"

namespace tputopo::detail {

inline constexpr std::size_t largest_file = std::size_t{64} << 20U;

/// Fails if `size` is past the limit on a file.
void require_readable_size(std::size_t size, std::string_view name);

/// UTF-8 with no byte-order mark and "\n" line ends, from UTF-8, UTF-16 or UTF-32 with any line ends.
std::string decode_text(std::string bytes, std::string_view name);

void append_utf8(std::string& text, unsigned code_point);

}  // namespace tputopo::detail
