// Error: why a request was refused.
#pragma once

#include <cstddef>
#include <string_view>

#include "tputopo/core/fixed_list.hpp"
#include "tputopo/core/text.hpp"

TPUTOPO_BEGIN_NAMESPACE

/// Why a request was refused.
enum class ErrorCode {
  malformed_name,          ///< The text is not an accelerator name.
  unknown_generation,      ///< It is well formed, but this release does not know the generation.
  ambiguous_generation,    ///< `v5` could be v5e or v5p.
  missing_size,            ///< A generation, with neither a size nor a shape.
  no_such_size,            ///< The generation has no slice of that size.
  invalid_topology,        ///< The generation has no slice of that shape.
  topology_mismatch,       ///< The name and the shape disagree.
  invalid_chips_per_host,  ///< No host of the slice has that many chips.
  invalid_twist,           ///< The slice cannot be a twisted torus.
  unknown_gke_name,        ///< Neither a GKE accelerator label nor a TPU machine type.
  out_of_range,            ///< A slice, worker, rank or device that the job does not have.
  host_count,              ///< Too few or too many hosts.
  invalid_host,            ///< A host that is no name or IPv4 address.
  duplicate_host,          ///< A host listed twice.
  invalid_port,            ///< A port outside 1 to 65535.
  port_collision,          ///< Two listeners of one host on one port.
  unsupported,             ///< The profile cannot do that, or not on this generation.
  invalid_variable,        ///< An extra variable with a bad or reserved name, or a NUL in its value.
  unrepresentable,         ///< A value that the format cannot carry.
  capacity,                ///< A fixed buffer is too small, or the plan is too large to build.
  unreadable,              ///< A file or a text that cannot be read, or is past a limit.
  invalid_option,          ///< Settings that exclude each other, or one that lacks another.
  invalid_subslice,        ///< A shape that does not tile the slice.
  invalid_worker_map,      ///< A worker map that is missing, or is no permutation.
  not_detected,            ///< Nothing says which slice this machine belongs to, or the sources disagree.
  invalid_axes,            ///< Mesh axes that are malformed, repeated or too many.
  device_count,            ///< Mesh axes whose product is not the number of devices.
  slice_count,             ///< DCN axes whose product is not the number of slices.
  needs_split,             ///< A mesh that whole physical axes cannot hold.
  contiguous_topology,     ///< JAX has no contiguous submeshes on this topology.
  contiguous_shape,        ///< JAX has no contiguous submeshes of this shape.
};

namespace detail {

// In the order of ErrorCode.
inline constexpr const char* error_code_names[] = {
    "malformed_name", "unknown_generation",  "ambiguous_generation", "missing_size",
    "no_such_size",   "invalid_topology",    "topology_mismatch",    "invalid_chips_per_host",
    "invalid_twist",  "unknown_gke_name",    "out_of_range",         "host_count",
    "invalid_host",   "duplicate_host",      "invalid_port",         "port_collision",
    "unsupported",    "invalid_variable",    "unrepresentable",      "capacity",
    "unreadable",     "invalid_option",      "invalid_subslice",     "invalid_worker_map",
    "not_detected",   "invalid_axes",        "device_count",         "slice_count",
    "needs_split",    "contiguous_topology", "contiguous_shape"};

static_assert(std::size(error_code_names) == static_cast<std::size_t>(ErrorCode::contiguous_shape) + 1);

}  // namespace detail

/// Every ErrorCode.
inline constexpr auto all_error_codes = detail::enumerators<ErrorCode, std::size(detail::error_code_names)>();

/// The enumerator's own name: "no_such_size".
constexpr std::string_view name_of(ErrorCode code) {
  return detail::error_code_names[static_cast<std::size_t>(code)];
}

/// A refusal. It owns its text, so it outlives the input.
class Error {
 public:
  constexpr Error(ErrorCode code, detail::Pieces message) : message_(message), code_(code) {}

  [[nodiscard]] constexpr ErrorCode code() const { return code_; }
  /// A sentence that names the cause and the remedy.
  [[nodiscard]] constexpr const Text<799>& message() const& TPUTOPO_LIFETIMEBOUND { return message_; }
  [[nodiscard]] constexpr Text<799> message() const&& { return message_; }
  /// The nearest valid names, if the error is about a name.
  [[nodiscard]] constexpr const detail::FixedList<ShortText, 3>& nearest() const& TPUTOPO_LIFETIMEBOUND {
    return nearest_;
  }
  [[nodiscard]] constexpr detail::FixedList<ShortText, 3> nearest() const&& { return nearest_; }

  template <class Out>
  friend detail::Printed<Out> operator<<(Out& out, const Error& error) {
    return out << error.message();
  }

  constexpr Error(ErrorCode code, detail::Pieces message, const detail::FixedList<ShortText, 3>& nearest)
      : message_(message), nearest_(nearest), code_(code) {}

 private:
  Text<799> message_;
  detail::FixedList<ShortText, 3> nearest_;
  ErrorCode code_;
};

TPUTOPO_END_NAMESPACE
