// Environments whose lines a launcher or a log viewer has prefixed and interleaved.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tputopo/check/dump.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// `line` less its timestamps and its labels, such as "[pod/a/main] " or "3: ".
std::string_view without_log_prefix(std::string_view line);

/// Those labels, joined.
std::string label_of_line(std::string_view line);

/// As read_dumps(), but the lines under each label are a text of their own.
std::vector<Dump> read_prefixed_dumps(std::string_view text);

}  // namespace detail
TPUTOPO_END_NAMESPACE
