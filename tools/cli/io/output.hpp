// Standard output, and the small pieces of syntax that commands write to it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tputopo/core/text.hpp"

namespace tputopo::cli {

/// Writes all of `bytes`, or fails naming `destination`.
void write_fully(int fd, std::string_view bytes, std::string_view destination);

/// Buffered standard output. What is not flushed is dropped, so a command that fails early prints nothing.
class Output {
 public:
  void append(std::string_view text);
  void write(detail::Pieces pieces);
  void flush();

 private:
  std::string buffer_;
};

/// A string for JSON or YAML, in double quotes.
std::string json_string(std::string_view text);

/// One word for a POSIX shell, quoted only if it needs to be.
std::string shell_word(std::string_view text);

/// A command line for a POSIX shell.
std::string shell_words(const std::vector<std::string_view>& words);

/// One JSON object on one line.
class JsonObject {
 public:
  /// `json` is already valid JSON.
  JsonObject& raw(std::string_view key, std::string_view json);
  JsonObject& text(std::string_view key, std::string_view value) { return raw(key, json_string(value)); }
  JsonObject& number(std::string_view key, long long value) { return raw(key, std::to_string(value)); }

  [[nodiscard]] std::string str() const { return '{' + members_ + '}'; }

 private:
  std::string members_;
};

}  // namespace tputopo::cli
