// Whether a text is about TPUs at all.
#pragma once

#include <string_view>

#include "tputopo/version.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// A quick test that errs towards true.
bool may_mention_tpus(std::string_view text);

/// The first name of a slice, machine type, label or resource in `text`, as a view of it; empty if there is
/// none.
std::string_view first_tpu_statement(std::string_view text);

/// "v4-12" or "tpu7x-4x4", whether or not there is such a slice.
bool looks_like_slice_name(std::string_view text);
/// The same, unless it is more like a version or a tag: "v1-5" or "v2-20240101".
bool looks_like_misspelt_slice(std::string_view text);
/// "ct6e-standard-4t", whether or not there is such a machine type.
bool looks_like_tpu_machine(std::string_view text);
/// "v2-alpha-tpuv6e" or "tpu-ubuntu2204-base".
bool looks_like_runtime_version(std::string_view text);

/// "2x4" or "4x4x8_twisted".
bool looks_like_topology(std::string_view text);

}  // namespace detail
TPUTOPO_END_NAMESPACE
