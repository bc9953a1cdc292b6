// What a launcher or a log viewer puts before each line.
#pragma once

#include <string>
#include <string_view>

#include "tputopo/version.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

struct PrefixPart {
  std::string_view text;  ///< Empty if there is none.
  bool is_label;          ///< As opposed to a timestamp.
};

/// Takes the first timestamp or label off `line`.
PrefixPart take_log_prefix(std::string_view& line);

/// `line` less its timestamps and its labels, such as "[pod/a/main] " or "3: ".
std::string_view without_log_prefix(std::string_view line);

/// Those labels, joined.
std::string label_of_line(std::string_view line);

/// The text less a terminal's escape sequences.
std::string without_colours(std::string_view text);

}  // namespace detail
TPUTOPO_END_NAMESPACE
