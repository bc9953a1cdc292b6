// Whether rows are lists of hosts or a table with a host in each, and in a table which column.
#include "hosts/table.hpp"

#include <algorithm>
#include <numeric>

#include "base/failure.hpp"
#include "hosts/order.hpp"
#include "tputopo/core/hosts.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

using CellTest = bool (*)(std::string_view);

bool is_address(std::string_view cell) { return is_ipv4(host_of_cell(cell)); }

std::size_t count_in(const Row& row, CellTest test) {
  return static_cast<std::size_t>(std::count_if(row.cells.begin(), row.cells.end(), test));
}

/// Whether a cell is made of the words that people head a column with, as "Internal IP" or "host_name" is.
bool is_heading(std::string_view cell) {
  constexpr std::string_view words =
      "hosts,host,names,name,ipv4,ips,ip,addresses,address,addr,nodes,node,workers,worker,index,idx,id,rank,"
      "order,ordinal,number,no,internal,external,"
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
  TableReader(std::string_view text, std::string_view name) : table_{name, read_rows(text, name)} {}

  HostList read() {
    if (rows_.empty()) fail({table_.name, " lists no hosts; write one name or address a line"});
    take_header();
    if (header_.size() > 1 ||
        std::any_of(rows_.begin(), rows_.end(), [&](const Row& row) { return is_record(row); })) {
      read_columns();
    } else {
      if (std::any_of(rows_.begin(), rows_.end(), [](const Row& row) { return !row.settings.empty(); }))
        put_in_worker_order(table_, list_);
      read_lists();
    }
    return std::move(list_);
  }

 private:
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
        {Severity::note, concat({table_.name, ":", first.line, " is taken as a header, not a host"})});
    // Between blanks, an empty cell leaves no trace, so the headings may not line up with the cells.
    if (first.has_commas || first.cells.size() == rows_[1].cells.size()) header_ = first.cells;
    // Tables that were appended to one file repeat it.
    rows_.erase(
        std::remove_if(rows_.begin(), rows_.end(), [&](const Row& row) { return row.cells == first.cells; }),
        rows_.end());
    if (rows_.empty()) fail({table_.name, " lists no hosts under its header"});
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
    return static_cast<std::size_t>(
        std::count_if(rows_.begin(), rows_.end(), [&](const Row& row) { return test(row.cell(column)); }));
  }
  [[nodiscard]] std::string heading_of(std::size_t column) const {
    return column < header_.size() ? letters_of(header_[column]) : "";
  }
  enum class Holds { other, name, address, external_address };

  [[nodiscard]] Holds kind_of(std::size_t column) const {
    const std::string heading = heading_of(column);
    if (rows_with(column, is_address) > 0) {
      const bool external =
          contains(heading, "external") || contains(heading, "public") || contains(heading, "natip");
      return external ? Holds::external_address : Holds::address;
    }
    const bool named = (header_.empty() || is_heading(heading)) && !contains(heading, "slice") &&
                       rows_with(column, is_number) == 0 && rows_with(column, is_filled) > 0;
    return named ? Holds::name : Holds::other;
  }

  /// An address before a name, which need not resolve, and that before an external address.
  [[nodiscard]] std::size_t host_column() const {
    std::vector<std::size_t> candidates(table_.columns());
    std::iota(candidates.begin(), candidates.end(), 0);
    const auto prefer = [&](const auto& test) {
      const auto end = std::stable_partition(candidates.begin(), candidates.end(), test);
      const bool any = end != candidates.begin();
      if (any) candidates.erase(end, candidates.end());
      return any;
    };
    for (const Holds kind : {Holds::address, Holds::name, Holds::external_address}) {
      if (prefer([&](std::size_t column) { return kind_of(column) == kind; })) break;
    }
    prefer([&](std::size_t column) { return is_heading(heading_of(column)); });
    prefer([&](std::size_t column) { return rows_with(column, is_private_address) > 0; });
    prefer([&](std::size_t column) { return contains(heading_of(column), "host"); });
    return candidates.front();
  }

  void read_columns() {
    const std::size_t best = host_column();
    put_in_worker_order(table_, list_);
    for (const Row& row : rows_) {
      if (row.cell(best).empty())
        table_.refuse(
            row, {"this row has no address or name where the others do; give every row the same columns"});
      add(row, row.cell(best));
    }
    // The names can show a wrong order that the addresses hide.
    for (std::size_t column = 0; column < table_.columns(); ++column) {
      if (column == best || kind_of(column) != Holds::name) continue;
      Words names;
      for (const Row& row : rows_) names.emplace_back(row.cell(column));
      // A later column of names is that of the nodes that they run on.
      return warn_of_mistakes(names, list_.notices, "host-order");
    }
  }

  void read_lists() {
    for (const Row& row : rows_) {
      if (rows_.size() > 1 && !row.has_commas && count_in(row, is_filled) > 1 &&
          count_in(row, is_address) == 0)
        table_.refuse(row,
                      {"this row has several names and no address, so it could be one host or several; write "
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
        table_.refuse(row, {"host ", Quoted{list_.hosts[i]}, " ", fault});
    }
  }

  Table table_;
  std::vector<Row>& rows_ = table_.rows;
  Words& header_ = table_.header;
  HostList list_;
};

}  // namespace

HostList read_host_table(std::string_view text, std::string_view name) {
  return TableReader{text, name}.read();
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
