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
  for (std::size_t end = 0; (end = pending.find('\n', start)) != std::string::npos; start = end + 1) {
    lines.append(stream.prefix).append(pending, start, end + 1 - start);
  }
  pending.erase(0, start);
  if (pending.size() > longest_relayed_line || (size <= 0 && !pending.empty())) {
    lines.append(stream.prefix).append(pending).append("\n");
    pending.clear();
  }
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
