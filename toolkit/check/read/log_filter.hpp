// Reading a log of any size, by keeping only the lines that a reader could use.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tputopo/version.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

struct FilteredLog {
  std::string text;
  std::vector<int> lines;  ///< The number in the file of each line of the text.
};

/// None unless it is a regular file that is large, is named as a log and starts as one.
std::optional<FilteredLog> filter_log(const std::string& path);

}  // namespace detail
TPUTOPO_END_NAMESPACE
