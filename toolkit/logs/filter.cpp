#include "logs/filter.hpp"

#include <algorithm>
#include <climits>
#include <set>
#include <unordered_set>

#include "base/encoding.hpp"
#include "base/failure.hpp"
#include "logs/marks.hpp"
#include "logs/worker_names.hpp"
#include "source/mapped_text.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

/// How much of the start is kept whole, so that the language of the thinned text is that of the file.
constexpr std::size_t kept_start = 4096;

class LogFilter {
 public:
  explicit LogFilter(const std::string& path) : name_(display_name(path)), of_file_(worker_of_file(path)) {}

  /// `lines` ends where a line does, unless one line is longer than all of it.
  void add(std::string_view lines) {
    const std::vector<Span> wanted = wanted_in(lines);
    auto next = wanted.begin();
    for (std::size_t start = 0, end = 0; start < lines.size(); start = end + 1) {
      end = std::min(lines.find('\n', start), lines.size());
      for (; next != wanted.end() && next->begin <= end; ++next)
        keep_until_ = std::max(keep_until_, next->end);
      const std::string_view line = lines.substr(start, end - start);
      if (is_first_of_a_worker(line) || start < keep_until_) keep(line);
      if (end < lines.size() && number_ < INT_MAX) ++number_;
    }
    keep_until_ -= std::min(keep_until_, lines.size());
  }

  FilteredLog take() { return std::move(filtered_); }

 private:
  /// The marks with the bytes around them that a reader may go on to, in order.
  std::vector<Span> wanted_in(std::string_view lines) {
    // A variable with a name too short to be a mark stands among those that are.
    constexpr std::size_t around_variables = 2048;
    std::vector<Span> wanted;
    for (const MultiSearch::Hit hit : log_marks().find_in(lines)) {
      if (hit.mark >= first_other_mark) {
        wanted.push_back(
            {hit.offset - std::min(hit.offset, around_variables), hit.offset + around_variables});
        continue;
      }
      const LogMessage* message = hit.mark < std::size(log_messages) ? &log_messages[hit.mark] : nullptr;
      const std::string_view line = line_around(lines, hit.offset);
      if (message != nullptr && !(is_meant(*message, lines, hit.offset) &&
                                  said_.emplace(worker_of(line, of_file_), hit.mark).second))
        continue;
      const bool goes_on = message != nullptr && message->detail != LogMessage::Detail::nothing;
      wanted.push_back({hit.offset, hit.offset + (goes_on ? 4000 : 1)});
    }
    std::sort(wanted.begin(), wanted.end(), [](Span a, Span b) { return a.begin < b.begin; });
    return wanted;
  }

  /// It goes by the first word, because to read the prefixes of every line would take longer than all the
  /// rest.
  bool is_first_of_a_worker(std::string_view line) {
    const std::size_t start = std::min(line.substr(0, 8).find_first_not_of(' '), line.size());
    const std::string_view word = line.substr(start, line.substr(start, 256).find(' '));
    if (word.empty() || (word.front() != '[' && word.back() != ':')) return false;
    const std::size_t hash = std::hash<std::string_view>{}(word);
    if (first_words_.count(hash) != 0) return false;
    constexpr std::size_t most_words = 1 << 16;
    if (first_words_.size() < most_words) first_words_.insert(hash);
    const std::optional<WorkerName> worker = worker_of_line(line);
    return worker && workers_.insert(*worker).second;
  }

  void keep(std::string_view line) {
    strip_suffix(line, "\r");
    // A progress bar rewrites its line, and a crash can leave NULs.
    for (const char c : line) {
      filtered_.text += c == '\0' ? ' ' : c;
      if (c == '\r') filtered_.lines.push_back(number_);
    }
    filtered_.text += ends_with(line, "\r") ? " \n" : "\n";
    filtered_.lines.push_back(number_);
    require_readable_size(filtered_.text.size(), name_);
  }

  const std::string name_;
  const std::optional<WorkerName> of_file_;
  FilteredLog filtered_;
  int number_ = 1;
  std::size_t keep_until_ = kept_start;
  std::set<std::pair<std::optional<WorkerName>, std::size_t>> said_;
  std::unordered_set<std::size_t> first_words_;
  std::set<WorkerName> workers_;
};

}  // namespace

FilteredLog filter_log(const std::string& path, const std::function<void(const LinesVisitor&)>& read) {
  LogFilter filter{path};
  read([&](std::string_view lines) { filter.add(lines); });
  return filter.take();
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
