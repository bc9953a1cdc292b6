#include "io/output.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>

#include "io/failure.hpp"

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

void hold_closed_streams(bool discard) {
  for (const int fd : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(fd, F_GETFD) < 0) ::open("/dev/null", discard ? O_RDWR : O_RDONLY);
  }
}

}  // namespace tputopo::cli
