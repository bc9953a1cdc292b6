#include "platform/files.hpp"
#include "platform/metadata.hpp"
#include "platform/pci.hpp"
#include "tputopo/toolkit/platform.hpp"

extern char** environ;  // NOLINT(readability-redundant-declaration): only glibc's headers declare it.

tputopo::Result<tputopo::Detection> tputopo::detect() {
  using namespace detail;
  Result<Detection> local = detect_from(environ);
  // A name alone leaves the shape open, and the larger sizes have several.
  const bool has_shape = !variable("TPU_TOPOLOGY").empty() || !variable("TPU_HOST_BOUNDS").empty();
  if (local && local->is_complete() &&
      (has_shape || local->slice.chips() <= cube_chips || row_of(local->slice).axes == 2))
    return local;
  const std::string_view address =
      metadata_address(variable("GCE_METADATA_HOST"), variable("GCE_METADATA_IP"), !tpu_functions().empty());
  if (address.empty()) {
    if (local) return local;
    return Error{ErrorCode::not_detected,
                 {local.error().message(),
                  "; the server was not asked, as no TPU is on the PCI bus and neither GCE_METADATA_HOST nor "
                  "GCE_METADATA_IP is set. Name the slice"}};
  }
  const Result<Metadata> metadata = guarded([&] { return fetch_metadata(address); });
  if (metadata) return detect_from(environ, *metadata);
  if (!local)
    return Error{ErrorCode::not_detected,
                 {metadata.error().message(), ", and the environment is not enough; name the slice"}};
  Detection partial = *local;
  partial.notices.push_back({Severity::warning, metadata.error().message()});
  return partial;
}
