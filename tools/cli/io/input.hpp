// Reading a user's file, however it was saved.
#pragma once

#include <string>
#include <string_view>

namespace tputopo::cli {

/// What to call `path` in messages.
std::string_view display_name(std::string_view path);

/// The file's text, as decode_text() gives it; "-" is standard input. Fails past 64 MiB.
std::string read_text(std::string_view path);

/// UTF-8 with no byte-order mark and "\n" line ends, from UTF-8, UTF-16 or UTF-32 with any line ends.
std::string decode_text(std::string bytes, std::string_view name);

}  // namespace tputopo::cli
