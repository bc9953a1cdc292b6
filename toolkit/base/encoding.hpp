// Text, however it was saved.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "base/saved_form.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

inline constexpr std::size_t largest_file = std::size_t{64} << 20U;

/// Fails if `size` is past the limit on a file.
void require_readable_size(std::size_t size, std::string_view name);

/// UTF-8 with no byte-order mark and "\n" line ends, from UTF-8, UTF-16 or UTF-32 with any line ends.
std::string decode_text(std::string bytes, std::string_view name, SavedForm* form = nullptr);

/// Turns offsets of a decoded text, which must come in rising order, into those of the saved bytes.
class SavedOffsets {
 public:
  SavedOffsets(std::string_view text, const SavedForm& form) : text_(text), form_(form) {}
  std::size_t operator()(std::size_t offset);

 private:
  std::string_view text_;
  const SavedForm& form_;
  std::size_t reached_ = 0;
  std::size_t units_ = 0;
};

/// ASCII text in the encoding of the file that `bytes` are.
std::string encoded_like(std::string_view bytes, std::string_view ascii);

void append_utf8(std::string& text, unsigned code_point);

}  // namespace detail
TPUTOPO_END_NAMESPACE
