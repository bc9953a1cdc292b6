// The lines of a hosts file as rows of cells, less everything that is no host: comments, settings and
// sections.
#pragma once

#include <string_view>
#include <vector>

#include "tputopo/core/concat.hpp"

namespace tputopo::detail {

struct Row {
  int line;
  bool has_commas;  ///< Or semicolons; otherwise its cells have blanks or bars between them.
  Words cells;
};

/// The rows view `text`.
std::vector<Row> read_rows(std::string_view text, std::string_view name);

/// A cell less MPI's slot count, or the address of a name:id:address triple.
std::string_view host_of_cell(std::string_view cell);

}  // namespace tputopo::detail
