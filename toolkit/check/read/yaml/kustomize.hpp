// What kustomize builds from a base and its patches.
#pragma once

#include <optional>

#include "check/read/reading.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// The objects that this file patches, as they are built. A kustomization answers for those whose patches are
/// inline or say nothing of TPUs. None if the file is neither, and empty if nothing could be built.
std::optional<MappedText> patched_objects(FileReading& file);

}  // namespace detail
TPUTOPO_END_NAMESPACE
