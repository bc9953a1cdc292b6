#include "launch/relay.hpp"

#include <poll.h>

#include <algorithm>
#include <cerrno>

#include "io/failure.hpp"
#include "io/output.hpp"

namespace tputopo::cli {
namespace {

constexpr std::size_t longest_relayed_line = 65536;

void relay_chunk(RelayedStream& stream) {
  char chunk[longest_relayed_line];
  const ssize_t size = ::read(stream.source.get(), chunk, sizeof chunk);
  if (size < 0 && errno == EINTR) return;
  if (size <= 0) stream.source.close();

  std::string& pending = stream.unfinished_line;
  if (size > 0) pending.append(chunk, static_cast<std::size_t>(size));
  std::string lines;
  std::size_t start = 0;
  const auto take = [&](std::size_t end) {
    const std::string_view piece = std::string_view{pending}.substr(start, end - start);
    const bool only_ends_line = stream.state == LineState::returned && piece.size() == 1 &&
                                !detail::contains(piece, ' ') && detail::is_space(piece[0]);
    if (stream.state != LineState::begun && !only_ends_line && piece != "\r") lines += stream.prefix;
    lines += piece;
    stream.state = piece.back() == '\n' ? LineState::fresh
                                        : (piece.back() == '\r' ? LineState::returned : LineState::begun);
    start = end;
  };
  for (std::size_t end = 0; (end = pending.find_first_of("\r\n", start)) != std::string::npos;)
    take(end + (pending.compare(end, 2, "\r\n") == 0 ? 2 : 1));
  // A progress bar follows its carriage return and has no end, so it goes out at once.
  if (start < pending.size() && stream.state != LineState::fresh) take(pending.size());
  if (pending.size() - start > longest_relayed_line ||
      (size <= 0 && (start < pending.size() || stream.state == LineState::begun))) {
    pending += '\n';
    take(pending.size());
  }
  pending.erase(0, start);
  write_fully(stream.destination, lines,
              stream.destination == STDOUT_FILENO ? "standard output" : "standard error");
}

}  // namespace

void relay_lines(std::vector<RelayedStream>& streams) {
  const auto is_open = [](const RelayedStream& stream) { return static_cast<bool>(stream.source); };
  std::vector<pollfd> waits(streams.size());
  while (std::any_of(streams.begin(), streams.end(), is_open)) {
    for (std::size_t i = 0; i < streams.size(); ++i) waits[i] = {streams[i].source.get(), POLLIN, 0};
    if (::poll(waits.data(), waits.size(), -1) < 0 && errno != EINTR)
      fail_with_errno({"cannot wait for output"});
    for (std::size_t i = 0; i < streams.size(); ++i) {
      if (waits[i].revents != 0) relay_chunk(streams[i]);
    }
  }
}

}  // namespace tputopo::cli
