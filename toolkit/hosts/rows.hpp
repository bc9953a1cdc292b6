// The lines of a hosts file as rows of cells, less everything that is no host: comments, settings and
// sections.
#pragma once

#include <string_view>
#include <vector>

#include "tputopo/core/concat.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

struct Row {
  int line;
  bool has_commas;  ///< Or semicolons; otherwise its cells have blanks or bars between them.
  Words cells;
  /// Those after the host, as in an inventory: worker_id=1.
  std::vector<std::pair<std::string_view, std::string_view>> settings = {};

  [[nodiscard]] std::string_view cell(std::size_t column) const {
    return column < cells.size() ? cells[column] : "";
  }
};

/// The rows of a file under their header, which is empty if there is none.
struct Table {
  std::string_view name;
  std::vector<Row> rows;
  Words header = {};

  [[nodiscard]] std::size_t columns() const;
  [[noreturn]] void refuse(const Row& row, Pieces problem) const;
};

/// Spreadsheets write "1.0", and some tools "1:".
int number_in(std::string_view cell);
inline bool is_number(std::string_view cell) { return number_in(cell) != not_a_number; }
inline bool is_filled(std::string_view cell) { return !cell.empty(); }

/// Its letters and digits, in lower case.
std::string letters_of(std::string_view cell);

/// The rows view `text`.
std::vector<Row> read_rows(std::string_view text, std::string_view name);

/// A cell less MPI's slot count, or the address of a name:id:address triple.
std::string_view host_of_cell(std::string_view cell);

}  // namespace detail
TPUTOPO_END_NAMESPACE
