// Standard output.
#pragma once

#include <string>
#include <string_view>

#include "tputopo/core/text.hpp"

namespace tputopo::cli {

/// Writes all of `bytes`, or fails naming `destination`.
void write_fully(int fd, std::string_view bytes, std::string_view destination);

/// Opens /dev/null on each standard stream that is closed, so that no file takes its number. Writing to it
/// then fails as it would have, unless `discard`.
void hold_closed_streams(bool discard);

/// Buffered standard output. What is not flushed is dropped, so a command that fails early prints nothing.
class Output {
 public:
  void append(std::string_view text);
  void write(detail::Pieces pieces);
  void flush();

 private:
  std::string buffer_;
};

}  // namespace tputopo::cli
