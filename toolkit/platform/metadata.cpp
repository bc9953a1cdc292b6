#include "platform/metadata.hpp"

#include <fcntl.h>
#include <netdb.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "platform/files.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::seconds whole_deadline{4};
constexpr std::chrono::milliseconds attempt_deadline{1500};
/// A server that is busy gets the whole deadline, as at boot and in migration. One that is not there does
/// not.
constexpr int attempts_with_no_reply = 3;
constexpr std::size_t largest_reply = std::size_t{1} << 20U;

std::string_view header_of(std::string_view head, std::string_view name) {
  for (Fields lines{head, '\n'}; !lines.done();) {
    std::string_view line = lines.next();
    if (strip_prefix(line, name) && strip_prefix(line, ":")) return trim(line);
  }
  return {};
}

std::optional<std::string> join_chunks(std::string_view chunks) {
  std::string body;
  while (true) {
    const std::size_t end = chunks.find("\r\n");
    if (end == npos || !contains("0123456789abcdef", to_lower(chunks[0]))) return std::nullopt;
    const std::size_t size = std::strtoul(std::string{chunks.substr(0, end)}.c_str(), nullptr, 16);
    if (size == 0) return body;
    if (size > chunks.size() || end + size + 4 > chunks.size()) return std::nullopt;
    body += chunks.substr(end + 2, size);
    chunks.remove_prefix(end + size + 4);
  }
}

bool is_ready(int socket, short event, Clock::time_point deadline) {
  pollfd wait{socket, event, 0};
  while (true) {
    const auto left = std::chrono::duration_cast<std::chrono::milliseconds>(deadline - Clock::now()).count();
    const int ready = left <= 0 ? 0 : ::poll(&wait, 1, static_cast<int>(left));
    if (ready >= 0 || errno != EINTR) return ready > 0;
  }
}

/// A reply with status 0 has the reason for its body.
HttpReply get(const addrinfo& server, std::string_view request, Clock::time_point deadline) {
  const Closing socket{::socket(server.ai_family, SOCK_STREAM, 0)};
  ::fcntl(socket.fd, F_SETFD, FD_CLOEXEC);
  ::fcntl(socket.fd, F_SETFL, O_NONBLOCK);
  if (::connect(socket.fd, server.ai_addr, server.ai_addrlen) != 0 && errno != EINPROGRESS)
    return {0, std::strerror(errno)};
  if (!is_ready(socket.fd, POLLOUT, deadline)) return {0, "it did not answer in time"};
  if (::send(socket.fd, request.data(), request.size(), MSG_NOSIGNAL) < 0) return {0, std::strerror(errno)};
  std::string bytes;
  char chunk[16384];
  while (is_ready(socket.fd, POLLIN, deadline)) {
    const ssize_t count = ::recv(socket.fd, chunk, sizeof chunk, 0);
    if (count > 0) bytes.append(chunk, static_cast<std::size_t>(count));
    if (bytes.size() > largest_reply) return {0, "its reply is over the limit of 1 MiB"};
    if (const std::optional<HttpReply> reply = parse_http_reply(bytes, count == 0)) return *reply;
    if (count <= 0) return {0, "its reply was cut off"};
  }
  return {0, "it did not answer in time"};
}

}  // namespace

std::string_view metadata_address(std::string_view host_override, std::string_view ip_override,
                                  bool has_tpu) {
  if (!host_override.empty()) return host_override;
  if (!ip_override.empty()) return ip_override;
  // The number, because a look-up of metadata.google.internal could outlast the deadline.
  return has_tpu ? "169.254.169.254" : "";
}

std::optional<HttpReply> parse_http_reply(std::string_view bytes, bool closed) {
  const std::size_t end = bytes.find("\r\n\r\n");
  if (end == npos || end < 12 || !starts_with(bytes, "HTTP/1.")) return std::nullopt;
  const std::string_view head = bytes.substr(0, end);
  const int status = read_natural(head.substr(9, 3));
  const std::string_view body = bytes.substr(end + 4);
  if (status < 100) return std::nullopt;
  if (equal_ignoring_case(header_of(head, "Transfer-Encoding"), "chunked")) {
    const std::optional<std::string> joined = join_chunks(body);
    return joined ? std::optional{HttpReply{status, *joined}} : std::nullopt;
  }
  const std::string_view length = header_of(head, "Content-Length");
  const std::size_t size = length.empty() ? body.size() : static_cast<std::size_t>(read_natural(length));
  if (body.size() < size || (length.empty() && !closed)) return std::nullopt;
  return HttpReply{status, std::string{body.substr(0, size)}};
}

MetadataAnswers fetch_metadata(std::string_view address,
                               const std::function<bool(const MetadataAnswers&)>& is_enough) {
  const auto about_server = [&](Pieces why) {
    return concat({"the metadata server at ", Quoted{address}, " ", concat(why)});
  };
  const auto refuse = [&](Pieces why) { fail(ErrorCode::not_detected, {about_server(why)}); };
  Fields parts{address, ':'};
  const std::string host{parts.next()};
  const std::string port{parts.done() ? "80" : parts.next()};
  if (!host_fault(host).empty() || !is_port(read_natural(port)) || !parts.done())
    refuse({"is no address; write HOST or HOST:PORT"});
  addrinfo wanted{};
  wanted.ai_family = AF_INET;
  wanted.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  if (::getaddrinfo(host.c_str(), port.c_str(), &wanted, &found) != 0)
    refuse({"has a name that does not resolve"});
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> server{found, ::freeaddrinfo};

  const Clock::time_point deadline = Clock::now() + whole_deadline;
  MetadataAnswers answers;
  Words pending{std::begin(metadata_keys), std::end(metadata_keys)};
  for (int round = 1;; ++round) {
    Words again;
    for (const std::string_view key : pending) {
      // Only a GKE node has it, and that has none of the others.
      if (key == "kube-labels" && !answers.values.empty()) answers.failures.erase(key);
      if ((key == "kube-labels" && !answers.values.empty()) || (round > 1 && Clock::now() >= deadline))
        continue;
      const std::string request =
          concat({"GET /computeMetadata/v1/instance/attributes/", key, " HTTP/1.1\r\nHost: ", address,
                  "\r\nMetadata-Flavor: Google\r\nConnection: close\r\n\r\n"});
      const HttpReply reply = get(*server, request, std::min(deadline, Clock::now() + attempt_deadline));
      answers.failures.erase(key);
      if (reply.status == 0) {
        answers.failures[key] = about_server({"gave no ", key, ": ", reply.body});
      } else if (reply.status == 200 && starts_with(trim(reply.body), "<")) {  // A proxy's error page.
        answers.failures[key] = about_server({"answered with a web page for ", key});
      } else if (reply.status == 200) {
        answers.values[std::string{key}] = reply.body;
      } else if (reply.status != 404) {
        answers.failures[key] = about_server({"answered ", reply.status, " for ", key});
      }
      if (reply.status == 429 || reply.status >= 500 || (reply.status == 0 && round < attempts_with_no_reply))
        again.push_back(key);
    }
    const std::chrono::milliseconds pause{std::min(100 * round, 250)};
    if (again.empty() || is_enough(answers) || Clock::now() + pause >= deadline) return answers;
    ::poll(nullptr, 0, static_cast<int>(pause.count()));
    pending = again;
  }
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
