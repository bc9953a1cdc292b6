// The files that git tracks.
#pragma once

#include <string>
#include <vector>

#include "tputopo/version.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// For the top folder of a repository, which ends in a slash. They are in order, and none if there is no
/// index. It is read here because git itself would run the programs that a repository's config names.
std::vector<std::string> tracked_files(const std::string& top);

}  // namespace detail
TPUTOPO_END_NAMESPACE
