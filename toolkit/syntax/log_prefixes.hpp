// What a launcher or a log viewer puts before each line.
#pragma once

#include <string>
#include <string_view>

#include "tputopo/version.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// `line` less its timestamps and its labels, such as "[pod/a/main] " or "3: ".
std::string_view without_log_prefix(std::string_view line);

/// Those labels, joined.
std::string label_of_line(std::string_view line);

}  // namespace detail
TPUTOPO_END_NAMESPACE
