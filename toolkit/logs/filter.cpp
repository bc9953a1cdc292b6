#include <algorithm>
#include <climits>

#include "base/encoding.hpp"
#include "base/failure.hpp"
#include "logs/filter.hpp"
#include "logs/log_reader.hpp"
#include "logs/marks.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

/// How much of the start is kept whole, so that the language of the thinned text is that of the file.
constexpr std::size_t kept_start = 4096;
/// A variable with a name too short to be a mark stands among those that are.
constexpr std::size_t around_variables = 2048;

class LogFilter {
 public:
  explicit LogFilter(const std::string& path) : name_(display_name(path)), reader_(path) {}

  /// `lines` ends where a line does, unless one line is longer than all of it.
  void add(std::string_view lines, bool is_thorough) {
    const std::vector<MultiSearch::Hit> hits = log_marks().find_in(lines);
    std::size_t reached = 0;
    int number = reader_.next_line();
    const auto keep_between = [&](std::size_t begin, std::size_t end) {
      while (reached < std::min(end, lines.size())) {
        const std::size_t line_end = std::min(lines.find('\n', reached), lines.size());
        if (line_end >= begin) keep(lines.substr(reached, line_end - reached), number);
        reached = line_end + 1;
        number += number < INT_MAX ? 1 : 0;
      }
      keep_until_ = std::max(keep_until_, end);
    };
    keep_between(0, keep_until_);
    for (const MultiSearch::Hit hit : hits) {
      if (hit.mark >= first_other_mark)
        keep_between(hit.offset - std::min(hit.offset, around_variables), hit.offset + around_variables);
    }
    keep_until_ -= std::min(keep_until_, lines.size());
    reader_.add(lines, hits, is_thorough);
  }

  FilteredLog take() {
    filtered_.workers = reader_.take();
    filtered_.lines.push_back(filtered_.lines.empty() ? 1 : filtered_.lines.back());  // The end of the text.
    for (WorkerLog& log : filtered_.workers) {
      move_positions(log, [&](Position& where) {
        filtered_.lines.push_back(where.line);
        where = {static_cast<int>(filtered_.lines.size()), where.column, 0};
      });
    }
    return std::move(filtered_);
  }

 private:
  void keep(std::string_view line, int number) {
    strip_suffix(line, "\r");
    // A progress bar rewrites its line, and a crash can leave NULs.
    for (const char c : line) {
      filtered_.text += c == '\0' ? ' ' : c;
      if (c == '\r') filtered_.lines.push_back(number);
    }
    filtered_.text += ends_with(line, "\r") ? " \n" : "\n";
    filtered_.lines.push_back(number);
    require_readable_size(filtered_.text.size(), name_);
  }

  const std::string name_;
  LogReader reader_;
  FilteredLog filtered_;
  std::size_t keep_until_ = kept_start;
};

}  // namespace

FilteredLog filter_log(const std::string& path, ExportForm form, const LinesSource& read) {
  LogFilter filter{path};
  if (form == ExportForm::none) {
    read([&](std::string_view lines) { filter.add(lines, /*is_thorough=*/false); });
    return filter.take();
  }
  const std::vector<int> origins = replay_export(form, display_name(path), read, [&](std::string_view lines) {
    filter.add(lines, /*is_thorough=*/true);
  });
  FilteredLog log = filter.take();
  for (int& line : log.lines)
    line = origins.empty() ? 1 : origins[std::min(static_cast<std::size_t>(line), origins.size()) - 1];
  // The columns are those of the replayed lines.
  for (WorkerLog& worker : log.workers) move_positions(worker, [](Position& where) { where.column = 1; });
  return log;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
