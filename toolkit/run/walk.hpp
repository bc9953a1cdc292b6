// Which files of a folder are checked.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "tputopo/toolkit/checks.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// Calls `visit` with each file in the order of the names, and with each folder that cannot be listed and
/// why.
void walk_folder(const std::string& path, const CheckOptions& options,
                 const std::function<void(const std::string&, const std::optional<Error>&)>& visit);

}  // namespace detail
TPUTOPO_END_NAMESPACE
