// Reading a log of any size, by keeping only the lines that a reader could use.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tputopo/version.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

struct FilteredLog {
  std::string text;
  std::vector<int> lines;  ///< The number in the file of each line of the text.
};

using LinesVisitor = std::function<void(std::string_view lines)>;

/// `read` hands over the file in pieces, each of whole lines unless one line is longer than a piece.
FilteredLog filter_log(const std::string& path, const std::function<void(const LinesVisitor&)>& read);

}  // namespace detail
TPUTOPO_END_NAMESPACE
