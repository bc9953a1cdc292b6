// Sorting the lines of a log by their workers, in one pass.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "logs/history.hpp"
#include "syntax/multi_search.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

class LogReader {
 public:
  using Hits = std::vector<MultiSearch::Hit>;

  explicit LogReader(std::string_view path) : of_file_(worker_of_file(path)) {}

  /// The next lines, and the marks in them. Unless `is_thorough`, it skims those of a worker that is well.
  void add(std::string_view lines, const Hits& hits, bool is_thorough);
  /// The number of the line that comes next.
  [[nodiscard]] int next_line() const { return number_; }

  /// In the order of their names. Their positions are in the lines that were added.
  std::vector<WorkerLog> take();

 private:
  /// The lines under one label.
  struct Stream {
    History history;
    std::optional<LogLine> skipped = {};  ///< The latest line that it has not been given.
  };

  void add_plain(std::string_view lines, const Hits& hits, bool is_thorough, bool has_true_columns);
  Stream& stream_of(std::string_view line, std::size_t& prefix_size);
  Stream& stream_named(const std::string& label, const std::optional<WorkerName>& name);
  History& history_of(const WorkerName& name);
  [[nodiscard]] std::optional<WorkerName> worker_in(std::size_t mark, std::string_view line) const;
  bool read_launcher(std::size_t mark, std::string_view line, Position where);
  static void catch_up(Stream& stream);

  const std::optional<WorkerName> of_file_;
  int number_ = 1;
  /// The label of a worker of which only a launcher speaks starts with a line end.
  std::map<std::string, Stream> streams_;
  std::map<WorkerName, Stream*> by_name_;
  std::vector<Stream*> with_skipped_;
  /// Most lines start as the one before did.
  std::string last_prefix_;
  Stream* last_stream_ = nullptr;
  bool has_launcher_of_all_ = false;
};

void move_positions(WorkerLog& log, const std::function<void(Position&)>& move);

}  // namespace detail
TPUTOPO_END_NAMESPACE
