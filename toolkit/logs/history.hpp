// Following one worker's lines, to know which of its messages still stand at the end.
#pragma once

#include <string_view>
#include <unordered_set>

#include "logs/facts.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// A line less the label that names its worker.
struct LogLine {
  std::string_view text;
  Position where;  ///< Of the start of `text`. It has no length if the columns are not those of the file.
};

class History {
 public:
  History(std::optional<WorkerName> name, Position first) : log{std::move(name), first} {}

  WorkerLog log;
  /// Whether the lines of several workers are mixed in it, so that one going on says nothing of another.
  bool is_mixed = false;

  /// A line comes first, and then each message in it, with its offset.
  void add_line(const LogLine& line, bool has_message);
  void add_message(const LogLine& line, const LogMessage& message, std::size_t offset);

  /// False while lines with no message can be passed over, but for the last of them.
  [[nodiscard]] bool needs_every_line() const { return lines_to_learn_ > 0 || is_in_trouble_; }

  /// Its launcher has said that it ended.
  void end_process() { has_ended_ = is_in_trouble_ = true; }
  void start_run();

 private:
  void follow_details(std::string_view text);
  void add_ordinary_line(std::string_view text, bool has_own_time, bool is_after_pause);
  void doubt_traceback();

  /// The shapes of the lines that it prints when all is well.
  std::unordered_set<std::size_t> routine_;
  int lines_to_learn_ = 64;
  bool keeps_time_ = false;  ///< Its routine lines have times of their own.
  bool is_in_trouble_ = false;
  bool has_ended_ = false;
  std::size_t last_shape_ = 0;
  /// Where the latest line stands in a traceback.
  enum class Traceback { outside, ignored, of_thread, frames, exception } traceback_ = Traceback::outside;
  Traceback announced_ = Traceback::frames;  ///< What the line before says of one that would start now.
};

}  // namespace detail
TPUTOPO_END_NAMESPACE
