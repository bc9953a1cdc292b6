// The metadata client: a few small GETs under one deadline.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <functional>

#include "tputopo/detect.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// Where to ask, as "host" or "host:port"; empty if nothing may be asked. The arguments are
/// GCE_METADATA_HOST, GCE_METADATA_IP and whether a TPU is on the PCI bus.
std::string_view metadata_address(std::string_view host_override, std::string_view ip_override, bool has_tpu);

struct HttpReply {
  int status = 0;
  std::string body;
};

/// None if the reply is malformed or cut off. `closed` says that the server has ended the connection.
std::optional<HttpReply> parse_http_reply(std::string_view bytes, bool closed);

/// What the server has said so far.
struct MetadataAnswers {
  Metadata values;
  /// For each key that it has neither given nor denied, a sentence that says why.
  std::map<std::string_view, std::string> failures;
};

/// Asks for metadata_keys, and asks again after a passing error for as long as `is_enough` says no and the
/// deadline allows.
MetadataAnswers fetch_metadata(std::string_view address,
                               const std::function<bool(const MetadataAnswers&)>& is_enough);

}  // namespace detail
TPUTOPO_END_NAMESPACE
