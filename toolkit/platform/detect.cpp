#include "platform/files.hpp"
#include "platform/metadata.hpp"
#include "platform/pci.hpp"
#include "tputopo/toolkit/platform.hpp"

extern char** environ;  // NOLINT(readability-redundant-declaration): only glibc's headers declare it.

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

Detector detector_with(const Metadata& metadata) {
  const std::string path{variable("TPU_PROCESS_ADDRESSES_PATH")};
  // To libtpu "-" is a file's name, not standard input.
  return {environ, metadata,
          guarded([&] { return path.empty() ? path : read_bytes(path == "-" ? "./-" : path); })};
}

/// Why a key that `found` could have used is missing; empty if none is.
std::string_view needed_failure(const MetadataAnswers& answers, const Result<Detection>& found,
                                bool rests_on_plain_name) {
  for (const std::string_view key : metadata_keys) {
    const auto failure = answers.failures.find(key);
    if (failure == answers.failures.end()) continue;
    // Only tpu-env can tell a custom shape, or a place in a multislice job.
    if (key == "tpu-env" || !found || rests_on_plain_name) return failure->second;
    if (found->is_complete()) continue;
    if (key == "worker-network-endpoints" ? found->hosts.empty() : contains(key, "worker") && !found->worker)
      return failure->second;
  }
  return {};
}

Detection ask_server(std::string_view address, const Result<Detection>& local, bool is_doubtful) {
  Result<Detection> found = local;
  std::string failure;
  const Result<MetadataAnswers> answers = guarded([&] {
    const auto is_enough = [&](const MetadataAnswers& so_far) {
      Detector detector = detector_with(so_far.values);
      found = detector.run();
      failure = needed_failure(so_far, found, detector.rests_on_plain_name());
      return failure.empty();
    };
    MetadataAnswers last = fetch_metadata(address, is_enough);
    is_enough(last);
    return last;
  });
  if (!answers) failure = answers.error().message();
  if (!answers || answers->failures.count("tpu-env") != 0) found = local;
  if (failure.empty()) return value_of(std::move(found));
  if (!found) fail(ErrorCode::not_detected, {found.error().message(), "; also, ", failure});
  Detection partial = *found;
  partial.notices.push_back(
      {is_doubtful || !partial.is_complete() ? Severity::warning : Severity::note, failure});
  return partial;
}

}  // namespace
}  // namespace detail
TPUTOPO_END_NAMESPACE

tputopo::Result<tputopo::Detection> tputopo::detect() {
  using namespace detail;
  Detector detector = detector_with({});
  Result<Detection> local = detector.run();
  if (local && detector.is_settled()) return local;
  const std::string_view address =
      metadata_address(variable("GCE_METADATA_HOST"), variable("GCE_METADATA_IP"), !tpu_functions().empty());
  const bool is_doubtful = !local || detector.rests_on_plain_name() || local->slice.hosts() > 1;
  if (!address.empty()) return guarded([&] { return ask_server(address, local, is_doubtful); });
  if (local) return local;
  return Error{ErrorCode::not_detected,
               {local.error().message(),
                "; the server was not asked, as no TPU is on the PCI bus and neither GCE_METADATA_HOST nor "
                "GCE_METADATA_IP is set. Name the slice"}};
}
