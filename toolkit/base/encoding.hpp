// Text, however it was saved.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "tputopo/version.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

inline constexpr std::size_t largest_file = std::size_t{64} << 20U;

/// Fails if `size` is past the limit on a file.
void require_readable_size(std::size_t size, std::string_view name);

/// An encoding, and the byte-order mark by which a file declares it.
struct Encoding {
  std::string_view mark = {};
  const char* name = nullptr;  ///< iconv's; null for UTF-8.
};

/// UTF-8, unless the bytes start with the mark of another.
Encoding encoding_of(std::string_view bytes);

/// What decoding took away from a file, so that an edit of its text can be made in its bytes.
struct SavedForm {
  Encoding encoding = {};
  std::vector<std::size_t> after_returns = {};  ///< Each "\n" of the text that was saved as "\r\n".
};

/// UTF-8 with no mark, and with "\n" line ends.
std::string decode_text(std::string bytes, std::string_view name, SavedForm* form = nullptr);

std::string encode_text(std::string_view text, Encoding encoding);

/// Fails for a file that has NULs where none belong.
[[noreturn]] void refuse_binary(std::string_view name);

}  // namespace detail
TPUTOPO_END_NAMESPACE
