#include "hosts/rows.hpp"

#include <algorithm>
#include <set>

#include "base/failure.hpp"
#include "hosts/table.hpp"
#include "tputopo/check/dump_reader.hpp"
#include "tputopo/core/hosts.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

void require_host_limit(std::size_t count) {
  if (count > most_hosts) fail({"a hosts file may list at most ", most_hosts, " hosts"});
}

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
      const std::size_t opener = closer == '\0' ? find_char("[(\"", line[end]) : npos;
      closer = opener != npos ? "])\""[opener] : (line[end] == closer ? '\0' : closer);
      continue;
    }
    const std::string_view cell = unquoted(line.substr(start, end - start));
    // kubectl writes "1 (2m ago)" as one cell.
    if (!contains(separators, ' ') || !(cell.empty() || cell.front() == '(')) cells.push_back(cell);
    require_host_limit(cells.size());
    start = end + 1;
  }
  return cells;
}

/// "Internal IP   Worker" has two cells, though a row under it has only blanks between its own.
Words split_at_wide_gaps(std::string_view line) {
  Words cells;
  for (line = trim(line); !line.empty();) {
    const std::size_t gap = std::min(line.find("  "), line.size());
    cells.push_back(line.substr(0, gap));
    line = trim(line.substr(gap));
  }
  return cells;
}

Row split_row(std::string_view line, int number, bool is_first) {
  if (Words cells = split_cells(line, ",;"); cells.size() > 1) return {number, true, std::move(cells)};
  if (Words cells = split_cells(line, "|"); cells.size() > 1) return {number, false, std::move(cells)};
  const Words words = split_cells(line, " \t");
  const bool has_address = std::any_of(words.begin(), words.end(), is_ipv4);
  // /etc/hosts mixes tabs and blanks as it likes.
  if (contains(line, '\t') && !(has_address && contains(trim(line), ' ') && is_ipv4(words[0])))
    return {number, false, split_cells(line, "\t")};
  return {number, false,
          is_first && !has_address && contains(trim(line), "  ") ? split_at_wide_gaps(line) : words};
}

bool is_system_entry(const Row& row) {
  const auto is_system_name = [](std::string_view name) {
    return starts_with(name, "localhost") || starts_with(name, "ip6-") || starts_with(name, "metadata") ||
           name == "broadcasthost";
  };
  if (row.has_commas || row.cells.size() < 2 || !(is_ipv4(row.cells[0]) || contains(row.cells[0], "::")))
    return false;
  return row.cells[0] == "127.0.1.1" || std::any_of(row.cells.begin() + 1, row.cells.end(), is_system_name);
}

bool has_no_host(std::string_view line) {
  const bool comment =
      starts_with(line, "; ") || (starts_with(line, ";") && std::count(line.begin(), line.end(), ';') == 1);
  return comment || line.find_first_not_of(",;|\t\"-+: ") == npos ||
         equal_ignoring_case(line.substr(0, 4), "sep=");
}

class RowReader {
 public:
  std::vector<Row> read(std::string_view text, std::string_view name) {
    // A list as JSON or Python prints it.
    const std::string_view all = trim(text);
    const std::string_view first = Fields{all, '\n'}.next();
    if (starts_with(all, "[") && ends_with(all, "]") &&
        (first == "[" || first.find_first_of("\"',.") != npos))
      text = all.substr(1, all.size() - 2);
    int number = 1;
    for (Fields lines{text, '\n'}; !lines.done(); ++number) add_line(lines.next(), number);
    if (variables_.empty()) return std::move(rows_);
    // In a script, the other lines are not about hosts.
    if (variables_.size() > 1)
      variables_.erase(std::remove_if(variables_.begin(), variables_.end(),
                                      [](const auto& own) { return !names_hosts(own.first); }),
                       variables_.end());
    if (variables_.size() != 1)
      fail(ErrorCode::invalid_host,
           {name, " sets several variables, and which has the hosts is not clear; keep only that line"});
    return {variables_[0].second};
  }

 private:
  static bool names_hosts(std::string_view key) {
    return strip_suffix(key, "hosts") || strip_suffix(key, "hostnames") || strip_suffix(key, "ips") ||
           strip_suffix(key, "nodes") || strip_suffix(key, "workers");
  }

  void add_line(std::string_view line, int number) {
    line = line.substr(0, line.find('#'));
    std::string_view bare = trim(line);
    if (has_no_host(bare)) return;
    if (bare.front() == '[' && bare.back() == ']' && !is_digit(bare[1])) {
      is_inventory_ = true;
      in_settings_ = contains(bare, ':');
      return;
    }
    if (in_settings_) return;
    // An inventory may list a host again in another group.
    if (is_inventory_ && !aliases_.insert(bare.substr(0, bare.find_first_of(" \t"))).second) return;
    const std::string_view with_settings = bare;
    if (strip_export(bare) || contains(bare, '=')) {
      const std::string_view key = trim(bare.substr(0, bare.find('=')));
      if (key.find_first_of(" \t") == npos)
        return add_variable(key, unquoted(bare.substr(bare.find('=') + 1)), number);
      line = without_settings(bare, key);
    }
    Row row = split_row(starts_with(bare, "- ") ? bare.substr(2) : line, number, rows_.empty());
    for (const std::string_view word :
         contains(with_settings, '=') ? split_cells(with_settings, " \t") : Words{}) {
      if (const std::size_t equals = word.find('='); equals != npos)
        row.settings.emplace_back(word.substr(0, equals), unquoted(word.substr(equals + 1)));
    }
    require_host_limit(rows_.size());
    if (!is_system_entry(row) && !row.cells.empty()) rows_.push_back(std::move(row));
  }

  void add_variable(std::string_view key, std::string_view value, int number) {
    if (starts_with(value, "(") && ends_with(value, ")")) value = value.substr(1, value.size() - 2);
    constexpr std::size_t most_variables = 10'000;
    if (variables_.size() == most_variables)
      fail({"a hosts file may set at most ", most_variables, " variables"});
    variables_.emplace_back(key, Row{number, true, split_cells(value, ",; \t")});
  }

  /// "slots=4" and whatever follows it describe the host before them. `head` is the line up to its first '='.
  static std::string_view without_settings(std::string_view line, std::string_view head) {
    for (std::string_view setting : split_cells(line, " \t")) {
      if (strip_prefix(setting, "ansible_host=") || strip_prefix(setting, "ansible_ssh_host="))
        return setting;
    }
    return trim(head.substr(0, head.find_last_of(" \t")));
  }

  std::vector<Row> rows_;
  std::vector<std::pair<std::string_view, Row>> variables_;
  std::set<std::string_view> aliases_;
  bool is_inventory_ = false;
  bool in_settings_ = false;
};

}  // namespace

std::vector<Row> read_rows(std::string_view text, std::string_view name) {
  return RowReader{}.read(text, name);
}

std::size_t Table::columns() const {
  return std::min<std::size_t>(std::max(header.size(), rows[0].cells.size()), 64);
}

void Table::refuse(const Row& row, Pieces problem) const {
  fail(ErrorCode::invalid_host, {name, ":", row.line, ": ", concat(problem)});
}

int number_in(std::string_view cell) {
  if (!strip_suffix(cell, ".0")) strip_suffix(cell, ":");
  return read_natural(cell);
}

std::string letters_of(std::string_view cell) {
  std::string letters;
  for (const char c : cell) {
    if (is_letter(c) || is_digit(c)) letters += to_lower(c);
  }
  return letters;
}

std::string_view host_of_cell(std::string_view cell) {
  cell = address_of_endpoint(cell);
  // MPICH writes "host:4" for four slots. No host has more devices, and no port is that low.
  const std::size_t colon = cell.find(':');
  const int slots = colon == npos ? 0 : read_natural(cell.substr(colon + 1));
  return slots >= 1 && slots <= maxima.devices_per_host ? cell.substr(0, colon) : cell;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
