// The metadata client: a few small GETs under one deadline.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "tputopo/detect.hpp"

namespace tputopo::detail {

/// Where to ask, as "host" or "host:port"; empty if nothing may be asked. The arguments are
/// GCE_METADATA_HOST, GCE_METADATA_IP and whether a TPU is on the PCI bus.
std::string_view metadata_address(std::string_view host_override, std::string_view ip_override, bool has_tpu);

struct HttpReply {
  int status = 0;
  std::string body;
};

/// None if the reply is malformed or cut off. `closed` says that the server has ended the connection.
std::optional<HttpReply> parse_http_reply(std::string_view bytes, bool closed);

/// The values of metadata_keys. Fails with `not_detected` unless the server gives each one, or says that it
/// has none.
Metadata fetch_metadata(std::string_view address);

}  // namespace tputopo::detail
