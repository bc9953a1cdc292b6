// Whether rows are lists of hosts or a table with a host in each, and in a table which column and which
// order.
#include "hosts/table.hpp"

#include <algorithm>
#include <set>

#include "hosts/rows.hpp"
#include "syntax/failure.hpp"
#include "tputopo/core/hosts.hpp"

namespace tputopo::detail {
namespace {

using CellTest = bool (*)(std::string_view);

/// Spreadsheets write "1.0", and some tools "1:".
int number_in(std::string_view cell) {
  if (!strip_suffix(cell, ".0")) strip_suffix(cell, ":");
  return read_natural(cell);
}

bool is_address(std::string_view cell) { return is_ipv4(host_of_cell(cell)); }
bool is_number(std::string_view cell) { return number_in(cell) != not_a_number; }
bool is_filled(std::string_view cell) { return !cell.empty(); }

std::size_t count_in(const Row& row, CellTest test) {
  return static_cast<std::size_t>(std::count_if(row.cells.begin(), row.cells.end(), test));
}
std::string_view cell_at(const Row& row, std::size_t column) {
  return column < row.cells.size() ? row.cells[column] : "";
}

std::string letters_of(std::string_view cell) {
  std::string letters;
  for (const char c : cell) {
    if (is_letter(c) || is_digit(c)) letters += to_lower(c);
  }
  return letters;
}

/// Whether a cell is made of the words that people head a column with, as "Internal IP" or "host_name" is.
bool is_heading(std::string_view cell) {
  constexpr std::string_view words =
      "hosts,host,names,name,ipv4,ips,ip,addresses,address,addr,nodes,node,workers,worker,index,idx,id,rank,"
      "number,no,internal,external,"
      "private,public,network,endpoints,instance,machine,server,fqdn,dns,list,tpu,vm,pods,pod,value,slice";
  const std::string letters = letters_of(cell);
  std::string_view rest = letters;
  for (Fields word{words, ','}; !word.done() && !rest.empty();) {
    if (strip_prefix(rest, word.next())) word = {words, ','};
  }
  return rest.empty() && !letters.empty();
}

class TableReader {
 public:
  TableReader(std::string_view text, std::string_view name) : name_(name), rows_(read_rows(text, name)) {}

  HostList read() {
    if (rows_.empty()) fail({name_, " lists no hosts; write one name or address a line"});
    take_header();
    if (header_.size() > 1 ||
        std::any_of(rows_.begin(), rows_.end(), [&](const Row& row) { return is_record(row); })) {
      read_columns();
    } else {
      read_lists();
    }
    return std::move(list_);
  }

 private:
  [[noreturn]] void refuse(const Row& row, Pieces problem) const {
    fail(ErrorCode::invalid_host, {name_, ":", row.line, ": ", concat(problem)});
  }

  void take_header() {
    // A title may stand above the header of a table.
    if (rows_.size() > 2 && count_in(rows_[0], is_address) == 0 && count_in(rows_[1], is_heading) > 1 &&
        rows_[0].cells != rows_[1].cells)
      rows_.erase(rows_.begin());
    const Row first = rows_[0];
    if (rows_.size() == 1 || count_in(first, is_address) != 0) return;
    const std::size_t headings = count_in(first, is_heading);
    const bool over_addresses = count_in(first, is_filled) > 1 && count_in(rows_[1], is_address) > 0;
    if (headings == 0 || (2 * headings < count_in(first, is_filled) && !over_addresses)) return;
    list_.notices.push_back(
        {Severity::note, concat({name_, ":", first.line, " is taken as a header, not a host"})});
    // Between blanks, an empty cell leaves no trace, so the headings may not line up with the cells.
    if (first.has_commas || first.cells.size() == rows_[1].cells.size()) header_ = first.cells;
    // Tables that were appended to one file repeat it.
    rows_.erase(
        std::remove_if(rows_.begin(), rows_.end(), [&](const Row& row) { return row.cells == first.cells; }),
        rows_.end());
    if (rows_.empty()) fail({name_, " lists no hosts under its header"});
  }

  /// Whether a row describes one host in several cells, and is not a list of hosts.
  [[nodiscard]] bool is_record(const Row& row) const {
    const std::size_t filled = count_in(row, is_filled);
    const std::size_t addresses = count_in(row, is_address);
    if (filled < 2) return false;
    if (rows_.size() == 1) return (!row.has_commas || !list_.notices.empty()) && addresses == 1;
    if (addresses == filled) return addresses == 2 && count_in(row, is_private_address) == 1;
    return addresses > 0 || count_in(row, is_number) == filled - 1;
  }

  [[nodiscard]] std::size_t rows_with(std::size_t column, CellTest test) const {
    return static_cast<std::size_t>(std::count_if(
        rows_.begin(), rows_.end(), [&](const Row& row) { return test(cell_at(row, column)); }));
  }
  [[nodiscard]] std::string heading_of(std::size_t column) const {
    return column < header_.size() ? letters_of(header_[column]) : "";
  }
  [[nodiscard]] std::size_t columns() const {
    return std::min<std::size_t>(std::max(header_.size(), rows_[0].cells.size()), 64);
  }

  /// How well a column serves: an internal address, any address, a name, an external address.
  [[nodiscard]] int merit_of(std::size_t column) const {
    const std::string heading = heading_of(column);
    if (rows_with(column, is_address) > 0) {
      if (contains(heading, "external") || contains(heading, "public") || contains(heading, "natip"))
        return 1;
      return 4 + (is_heading(heading) ? 2 : 0) + (rows_with(column, is_private_address) > 0 ? 1 : 0);
    }
    if (!(header_.empty() || is_heading(heading)) || rows_with(column, is_number) > 0 ||
        rows_with(column, is_filled) == 0)
      return 0;
    return contains(heading, "host") ? 3 : 2;
  }

  void read_columns() {
    std::size_t best = 0;
    for (std::size_t column = 1; column < columns(); ++column)
      best = merit_of(column) > merit_of(best) ? column : best;
    sort_by_numbers();
    for (const Row& row : rows_) {
      if (cell_at(row, best).empty())
        refuse(row, {"this row has no address or name where the others do; give every row the same columns"});
      add(row, cell_at(row, best));
    }
    // The names can show a wrong order that the addresses hide.
    for (std::size_t column = 0; column < columns(); ++column) {
      std::vector<std::string> names;
      for (const Row& row : rows_) names.emplace_back(cell_at(row, column));
      if (column != best && rows_with(column, is_number) == 0) warn_if_sorted_as_text(names, list_.notices);
    }
  }

  /// Puts the rows in the order of the columns that number the slices and the workers, if there are any.
  void sort_by_numbers() {
    std::vector<std::size_t> slices;
    std::vector<std::size_t> workers;
    std::vector<std::size_t> others;
    for (std::size_t column = 0; column < columns(); ++column) {
      const std::string heading = heading_of(column);
      if (rows_with(column, is_number) != rows_.size()) continue;
      if (contains(heading, "slice")) {
        slices.push_back(column);
      } else if (contains(heading, "worker") || contains(heading, "rank")) {
        workers.push_back(column);
      } else if ((header_.empty() || is_heading(heading)) && counts_rows({column})) {
        others.push_back(column);
      }
    }
    std::vector<std::size_t> keys = slices;
    if (!workers.empty() || !others.empty()) keys.push_back(workers.empty() ? others[0] : workers[0]);
    if (!workers.empty() && !counts_rows(keys)) {
      // The numbers may start again for each slice, if the rows are in order as they stand.
      const int first = key_of(rows_[0], keys).back();
      for (std::size_t i = 0; i < rows_.size(); ++i) {
        const int number = key_of(rows_[i], keys).back();
        const int before = i == 0 ? -1 : key_of(rows_[i - 1], keys).back();
        if (first > 1 || (number != before + 1 && (number != first || (number == before && slices.empty()))))
          refuse(rows_[i], {"the workers' numbers have a gap or a repeat here; number them from 0"});
      }
      keys.pop_back();
    }
    std::stable_sort(rows_.begin(), rows_.end(),
                     [&](const Row& a, const Row& b) { return key_of(a, keys) < key_of(b, keys); });
  }

  static std::vector<int> key_of(const Row& row, const std::vector<std::size_t>& keys) {
    std::vector<int> key(keys.size());
    std::transform(keys.begin(), keys.end(), key.begin(),
                   [&](std::size_t column) { return number_in(cell_at(row, column)); });
    return key;
  }

  /// Whether those columns tell all rows apart, and the last of them counts from 0 or 1 with no gap.
  [[nodiscard]] bool counts_rows(const std::vector<std::size_t>& keys) const {
    std::set<std::vector<int>> all;
    std::set<int> last;
    for (const Row& row : rows_) last.insert(all.insert(key_of(row, keys)).first->back());
    return all.size() == rows_.size() && *last.begin() <= 1 &&
           *last.rbegin() - *last.begin() + 1 == static_cast<int>(last.size());
  }

  void read_lists() {
    for (const Row& row : rows_) {
      if (rows_.size() > 1 && !row.has_commas && count_in(row, is_filled) > 1 &&
          count_in(row, is_address) == 0)
        refuse(row, {"this row has several names and no address, so it could be one host or several; write "
                     "one host a line, or add a header"});
      for (const std::string_view cell : row.cells) {
        if (!cell.empty()) add(row, cell);
      }
    }
  }

  void add(const Row& row, std::string_view cell) {
    const std::size_t first = list_.hosts.size();
    expand_ranges(host_of_cell(cell), list_.hosts);
    for (std::size_t i = first; i < list_.hosts.size(); ++i) {
      if (const std::string_view fault = host_fault(list_.hosts[i]); !fault.empty())
        refuse(row, {"host ", Quoted{list_.hosts[i]}, " ", fault});
    }
  }

  std::string_view name_;
  std::vector<Row> rows_;
  Words header_;
  HostList list_;
};

}  // namespace

HostList read_host_table(std::string_view text, std::string_view name) {
  return TableReader{text, name}.read();
}

}  // namespace tputopo::detail
