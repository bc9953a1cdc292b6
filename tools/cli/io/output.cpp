#include "io/output.hpp"

#include <poll.h>
#include <unistd.h>

#include <cerrno>

#include "io/failure.hpp"
#include "tputopo/env/quoting.hpp"

namespace tputopo::cli {

void write_fully(int fd, std::string_view bytes, std::string_view destination) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(fd, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno == EAGAIN) {  // Whoever shares the descriptor may have made it non-blocking.
      pollfd writable{fd, POLLOUT, 0};
      ::poll(&writable, 1, -1);
    } else if (errno != EINTR) {
      fail_with_errno({"cannot write to ", destination});
    }
  }
}

void Output::append(std::string_view text) {
  constexpr std::size_t flush_at = std::size_t{128} * 1024;
  buffer_.append(text);
  if (buffer_.size() >= flush_at) flush();
}

void Output::write(detail::Pieces pieces) { append(concat(pieces)); }

void Output::flush() {
  write_fully(STDOUT_FILENO, buffer_, "standard output");
  buffer_.clear();
}

std::string json_string(std::string_view text) {
  std::string quoted;
  detail::write_json_quoted(quoted, text);
  return quoted;
}

std::string shell_word(std::string_view text) {
  if (!text.empty() && detail::is_plain(text)) return std::string{text};
  std::string quoted;
  detail::write_sh_quoted(quoted, text);
  return quoted;
}

std::string shell_words(const std::vector<std::string_view>& words) {
  std::string line;
  for (const std::string_view word : words) line += (line.empty() ? "" : " ") + shell_word(word);
  return line;
}

JsonObject& JsonObject::raw(std::string_view key, std::string_view json) {
  members_.append(members_.empty() ? "\"" : ",\"").append(key).append("\":").append(json);
  return *this;
}

}  // namespace tputopo::cli
