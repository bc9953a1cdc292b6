// Columns of text.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "io/output.hpp"

namespace tputopo::cli {

/// Rows of equal length.
using Table = std::vector<std::vector<std::string>>;

inline void write_table(const Table& table, Output& out) {
  std::vector<std::size_t> widths(table.front().size());
  for (const auto& row : table) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  for (const auto& row : table) {
    for (std::size_t i = 0; i + 1 < row.size(); ++i)
      out.write({row[i], std::string(widths[i] - row[i].size() + 2, ' ')});
    out.write({row.back(), "\n"});
  }
}

}  // namespace tputopo::cli
