#include "hosts/table.hpp"

#include <algorithm>
#include <set>

#include "syntax/failure.hpp"
#include "tputopo/check/dump_reader.hpp"
#include "tputopo/core/hosts.hpp"

namespace tputopo::detail {
namespace {

struct Row {
  int line;
  char separator;  ///< A blank if the cells have nothing else between them.
  Words cells;
};

std::string_view unquoted(std::string_view cell) {
  cell = trim(cell);
  while (starts_with(cell, "\xc2\xa0")) cell = trim(cell.substr(2));
  while (ends_with(cell, "\xc2\xa0")) cell = trim(cell.substr(0, cell.size() - 2));
  const bool quoted = cell.size() > 1 && contains("\"'", cell.front()) && cell.back() == cell.front();
  return quoted ? trim(cell.substr(1, cell.size() - 2)) : cell;
}

/// Splits outside brackets and quotes. Only cells between other separators than blanks may be empty.
Words split_cells(std::string_view line, std::string_view separators) {
  Words cells;
  char closer = '\0';
  for (std::size_t start = 0, end = 0; end <= line.size(); ++end) {
    if (end < line.size() && (closer != '\0' || !contains(separators, line[end]))) {
      if (closer == '\0' && contains("[\"", line[end])) {
        closer = line[end] == '[' ? ']' : '"';
      } else if (line[end] == closer) {
        closer = '\0';
      }
      continue;
    }
    const std::string_view cell = unquoted(line.substr(start, end - start));
    if (!cell.empty() || !contains(separators, ' ')) cells.push_back(cell);
    if (cells.size() > most_hosts) fail({"a hosts file may list at most ", most_hosts, " hosts"});
    start = end + 1;
  }
  return cells;
}

Row split_row(std::string_view line, int number) {
  for (const char* separators : {",;", "\t", "|"}) {
    Words cells = split_cells(line, separators);
    if (cells.size() > 1) return {number, separators[0], std::move(cells)};
  }
  return {number, ' ', split_cells(line, " ")};
}

/// MPICH writes "host:4" for four slots. No host has more devices, and no port is that low.
std::string_view host_of_cell(std::string_view cell) {
  cell = address_of_endpoint(cell);
  const std::size_t colon = cell.find(':');
  const int slots = colon == npos ? 0 : read_natural(cell.substr(colon + 1));
  return slots >= 1 && slots <= maxima.devices_per_host ? cell.substr(0, colon) : cell;
}

bool is_address(std::string_view cell) { return is_ipv4(host_of_cell(cell)); }
bool is_number(std::string_view cell) { return read_natural(cell) != not_a_number; }

bool is_private(std::string_view address) {
  const int second = address.size() > 4 ? read_natural(Fields{address.substr(4), '.'}.next()) : 0;
  return starts_with(address, "10.") || starts_with(address, "192.168.") ||
         (starts_with(address, "172.") && second >= 16 && second < 32);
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
  const std::string letters = letters_of(cell);
  std::string_view rest = letters;
  for (bool stripped = true; stripped && !rest.empty();) {
    stripped = false;
    for (const std::string_view word :
         {"hosts",   "host",     "names",    "name",    "ipv4",    "ips",     "ip",        "addresses",
          "address", "addr",     "nodes",    "node",    "workers", "worker",  "index",     "id",
          "rank",    "internal", "external", "private", "public",  "network", "endpoints", "instance",
          "machine", "server",   "fqdn",     "dns",     "list",    "tpu",     "vm"}) {
      stripped = stripped || strip_prefix(rest, word);
    }
  }
  return rest.empty() && !letters.empty();
}

bool is_system_entry(const Row& row) {
  const auto is_system_name = [](std::string_view name) {
    return starts_with(name, "localhost") || starts_with(name, "ip6-") || starts_with(name, "metadata") ||
           name == "broadcasthost";
  };
  if (row.separator == ',' || row.cells.size() < 2 ||
      !(is_ipv4(row.cells[0]) || contains(row.cells[0], "::")))
    return false;
  return row.cells[0] == "127.0.1.1" || std::any_of(row.cells.begin() + 1, row.cells.end(), is_system_name);
}

class TableReader {
 public:
  explicit TableReader(std::string_view name) : name_(name) {}

  HostList read(std::string_view text) {
    // A JSON array, as jq prints one.
    if (const std::string_view all = trim(text);
        starts_with(all, "[") && ends_with(all, "]") && contains(all, '"'))
      text = all.substr(1, all.size() - 2);
    int number = 1;
    for (Fields lines{text, '\n'}; !lines.done(); ++number) add_line(lines.next(), number);
    const auto is_own_variable = [&](const Row& row) { return row.line == hostnames_line_; };
    if (hostnames_line_ != 0) rows_ = {*std::find_if(rows_.begin(), rows_.end(), is_own_variable)};
    if (rows_.empty()) fail({name_, " lists no hosts; write one name or address a line"});
    take_header();
    if (header_.size() > 1) {
      read_columns();
    } else {
      read_rows();
    }
    return std::move(list_);
  }

 private:
  [[noreturn]] void refuse(const Row& row, Pieces problem) const {
    fail(ErrorCode::invalid_host, {name_, ":", row.line, ": ", concat(problem)});
  }

  void add_line(std::string_view line, int number) {
    line = line.substr(0, line.find('#'));
    const std::string_view bare = trim(line);
    if (bare.find_first_not_of(",;|\t\"-+: ") == npos ||
        (starts_with(bare, ";") && std::count(bare.begin(), bare.end(), ';') == 1) ||
        starts_with(bare, "; ") || equal_ignoring_case(bare.substr(0, 4), "sep="))
      return;
    if (bare.front() == '[' && bare.back() == ']' && !is_digit(bare[1])) {
      is_inventory_ = true;
      in_settings_ = contains(bare, ':');
      return;
    }
    if (in_settings_) return;
    if (contains(bare, '=')) line = without_settings(bare, number);
    Row row = split_row(starts_with(bare, "- ") ? bare.substr(2) : line, number);
    if (row.separator == '\t' && is_address(row.cells[0]) && contains(row.cells[1], ' '))
      row = {number, ' ', split_cells(line, " \t")};
    if (rows_.size() > most_hosts) fail({"a hosts file may list at most ", most_hosts, " hosts"});
    if (!is_system_entry(row)) rows_.push_back(std::move(row));
  }

  /// "NAME=a,b" is its value. "slots=4" and whatever follows it describe the host before them.
  std::string_view without_settings(std::string_view line, int number) {
    strip_export(line);
    const std::string_view key = trim(line.substr(0, line.find('=')));
    const std::size_t gap = key.find_last_of(" \t");
    if (gap == npos) {
      if (key == "TPU_WORKER_HOSTNAMES") hostnames_line_ = number;
      const std::string_view value = unquoted(line.substr(line.find('=') + 1));
      return starts_with(value, "(") && ends_with(value, ")") ? value.substr(1, value.size() - 2) : value;
    }
    for (std::string_view setting : split_cells(line, " \t")) {
      if (strip_prefix(setting, "ansible_host=") || strip_prefix(setting, "ansible_ssh_host=")) {
        aliases_.insert(Fields{line, ' '}.next());
        return setting;
      }
    }
    return line.substr(0, gap);
  }

  static std::size_t count_in(const Row& row, bool (*test)(std::string_view)) {
    return static_cast<std::size_t>(std::count_if(row.cells.begin(), row.cells.end(), test));
  }
  static std::size_t filled(const Row& row) {
    return count_in(row, [](std::string_view cell) { return !cell.empty(); });
  }

  void take_header() {
    // A title may stand above the header of a table.
    const bool titled = rows_.size() > 2 && count_in(rows_[0], is_address) == 0 && filled(rows_[1]) > 1 &&
                        count_in(rows_[1], is_heading) > 1;
    if (titled) rows_.erase(rows_.begin());
    const Row& first = rows_[0];
    if (rows_.size() == 1 || is_inventory_ || count_in(first, is_address) != 0) return;
    const std::size_t headings = count_in(first, is_heading);
    const bool over_addresses = filled(first) > 1 && filled(rows_[1]) > count_in(rows_[1], is_address) &&
                                count_in(rows_[1], is_address) > 0;
    if (headings == 0 || (2 * headings < filled(first) && !over_addresses)) return;
    list_.notices.push_back(
        {Severity::note, concat({name_, ":", first.line, " is taken as a header, not a host"})});
    // Between blanks, a heading of two words cannot be told from two headings.
    if (first.cells.size() == rows_[1].cells.size() || first.separator != ' ') header_ = first.cells;
    rows_.erase(rows_.begin());
  }

  /// How well a column serves: an internal address, any address, a name, an external address.
  [[nodiscard]] int merit_of(std::size_t column) const {
    const std::string heading = letters_of(header_[column]);
    const auto holds = [&](bool (*test)(std::string_view)) {
      return std::any_of(rows_.begin(), rows_.end(), [&](const Row& row) {
        return column < row.cells.size() && test(row.cells[column]);
      });
    };
    if (holds(is_address)) {
      if (contains(heading, "external") || contains(heading, "public") || contains(heading, "natip"))
        return 1;
      return holds(is_private) ? 5 : 4;
    }
    if (!is_heading(heading) || holds(is_number) ||
        !holds([](std::string_view cell) { return !cell.empty(); }))
      return 0;
    return contains(heading, "host") ? 3 : 2;
  }

  void read_columns() {
    std::size_t best = 0;
    int best_merit = 0;
    for (std::size_t column = 0; column < std::min<std::size_t>(header_.size(), 64); ++column) {
      const std::string heading = letters_of(header_[column]);
      if (is_heading(heading) && !contains(heading, "instance")) sort_by(column);
      if (const int merit = merit_of(column); merit > best_merit) {
        best = column;
        best_merit = merit;
      }
    }
    for (const Row& row : rows_) add(row, best < row.cells.size() ? row.cells[best] : "");
  }

  /// Puts the rows in the order of a column that numbers them, from 0 or from 1.
  void sort_by(std::size_t column) {
    std::set<int> numbers;
    for (const Row& row : rows_)
      numbers.insert(column < row.cells.size() ? read_natural(row.cells[column]) : not_a_number);
    const int first = *numbers.begin();
    if (numbers.size() != rows_.size() || !in_range(first, 2) ||
        *numbers.rbegin() - first + 1 != static_cast<int>(rows_.size()))
      return;
    std::sort(rows_.begin(), rows_.end(), [&](const Row& a, const Row& b) {
      return read_natural(a.cells[column]) < read_natural(b.cells[column]);
    });
  }

  /// Whether a row describes one host in several cells, and is not a list of hosts.
  [[nodiscard]] bool is_record(const Row& row) const {
    const std::size_t addresses = count_in(row, is_address);
    if (filled(row) < 2) return false;
    if (rows_.size() == 1) return row.separator != ',' && addresses == 1;
    if (addresses == filled(row)) return addresses == 2 && count_in(row, is_private) == 1;
    return addresses > 0 || (filled(row) == 2 && count_in(row, is_number) == 1);
  }

  void read_rows() {
    if (std::none_of(rows_.begin(), rows_.end(), [&](const Row& row) { return is_record(row); }))
      return read_lists();
    sort_by(0);
    for (const Row& row : rows_) {
      if (!is_record(row) && (filled(row) != 1 || count_in(row, is_address) != 1))
        refuse(row, {"this row has no address, though others have a name and an address; give every row the "
                     "same columns"});
      auto cell = std::find_if(row.cells.begin(), row.cells.end(),
                               [](std::string_view own) { return is_address(own) && is_private(own); });
      if (cell == row.cells.end()) cell = std::find_if(row.cells.begin(), row.cells.end(), is_address);
      if (cell == row.cells.end())
        cell = std::find_if(row.cells.begin(), row.cells.end(),
                            [](std::string_view own) { return !own.empty() && !is_number(own); });
      add(row, *cell);
    }
  }

  void read_lists() {
    for (const Row& row : rows_) {
      if (rows_.size() > 1 && row.separator != ',' && filled(row) > 1 && count_in(row, is_address) == 0)
        refuse(row, {"this row has several names and no address, so it could be one host or several; write "
                     "one host a line, or add a header"});
      for (const std::string_view cell : row.cells) {
        if (!cell.empty()) add(row, cell);
      }
    }
  }

  void add(const Row& row, std::string_view cell) {
    // An inventory may list a host again in another group.
    if (is_inventory_ && (!aliases_.insert(cell).second)) return;
    const std::size_t first = list_.hosts.size();
    expand_ranges(host_of_cell(cell), list_.hosts);
    for (std::size_t i = first; i < list_.hosts.size(); ++i) {
      const std::string_view fault = cell.empty() ? "is missing" : host_fault(list_.hosts[i]);
      if (!fault.empty()) refuse(row, {"host ", Quoted{list_.hosts[i]}, " ", fault});
    }
  }

  std::string_view name_;
  std::vector<Row> rows_;
  Words header_;
  std::set<std::string_view> aliases_;
  bool is_inventory_ = false;
  bool in_settings_ = false;
  int hostnames_line_ = 0;
  HostList list_;
};

}  // namespace

HostList read_host_table(std::string_view text, std::string_view name) {
  return TableReader{name}.read(text);
}

}  // namespace tputopo::detail
