// Reading a log of any size and form in one pass.
#pragma once

#include <string>
#include <vector>

#include "logs/exports.hpp"
#include "logs/facts.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

struct FilteredLog {
  std::string text;  ///< Its start, and the lines that the readers of variables and devices could use.
  /// The number in the file of each line of the text, and then of each further line that `workers` point at.
  std::vector<int> lines;
  std::vector<WorkerLog> workers;
};

FilteredLog filter_log(const std::string& path, ExportForm form, const LinesSource& read);

}  // namespace detail
TPUTOPO_END_NAMESPACE
