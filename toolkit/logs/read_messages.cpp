// The messages in a log, and the worker that each is from.
#include <algorithm>
#include <map>

#include "base/job_end.hpp"
#include "logs/logs.hpp"
#include "logs/marks.hpp"
#include "syntax/log_prefixes.hpp"
#include "tputopo/slice/parse.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

constexpr std::string_view exit_status_words = ") failed with status ";

constexpr std::string_view gcloud_status_words = "Command execution on worker ";
constexpr std::string_view srun_status_words = "srun: error: ";

constexpr bool are_long_enough() {
  for (const LogMessage& message : log_messages) {
    if (message.fragment.size() < MultiSearch::shortest) return false;
  }
  return true;
}
static_assert(are_long_enough(), "a shorter fragment could be missed");

std::string_view text_after(std::string_view text, std::string_view words) {
  const std::size_t at = text.find(words);
  return at == npos ? "" : text.substr(at + words.size());
}

int leading_number(std::string_view text) {
  return read_natural(text.substr(0, text.find_first_not_of("0123456789")));
}

/// The lines of `exec` itself have no prefix, and name their worker in words.
std::optional<WorkerName> worker_in_words(std::string_view line) {
  const int worker = leading_number(text_after(line, " worker "));
  if (worker == not_a_number || !contains(line, "tputopo: ")) return std::nullopt;
  return WorkerName{std::max(0, leading_number(text_after(line, " of slice "))), worker};
}

class LogReader {
 public:
  LogReader(const SourceText& input, FileReading& file)
      : input_(input), text_(input.text()), file_(file), of_file_(worker_of_file(file.name)) {}

  void run(bool is_log, LogFacts& facts) {
    if (is_log) find_speakers();
    for (const MultiSearch::Hit hit : log_marks().find_in(text_)) {
      if (hit.mark < std::size(log_messages)) read_message(log_messages[hit.mark], hit.offset);
      if (hit.mark == exit_status_mark || hit.mark == job_end_line_mark) read_line_of_exec(hit);
      if (hit.mark == gcloud_status_mark || hit.mark == srun_status_mark) read_line_of_launcher(hit);
    }
    if (is_log && logs_.empty() && !trim(text_).empty()) log_of(of_file_, text_);
    for (auto& entry : logs_) {
      file_.facts.count_fact();
      facts.workers.push_back(std::move(entry.second));
    }
  }

 private:
  WorkerLog& entry_of(const std::optional<WorkerName>& name, std::string_view line) {
    const auto found = logs_.find(name);
    if (found != logs_.end()) return found->second;
    return logs_.emplace(name, WorkerLog{name, input_.locate(line.substr(0, 0))}).first->second;
  }

  WorkerLog& log_of(const std::optional<WorkerName>& name, std::string_view line) {
    WorkerLog& log = entry_of(name, line);
    log.has_own_lines = true;
    return log;
  }

  [[nodiscard]] std::optional<WorkerName> speaker_of(std::string_view line) const {
    return worker_of(line, of_file_);
  }

  void find_speakers() {
    for (Fields lines{text_, '\n'}; !lines.done();) {
      const std::string_view line = lines.next();
      if (const std::optional<WorkerName> name = worker_of_line(line); name && name == speaker_of(line))
        log_of(name, line);
    }
  }

  void read_message(const LogMessage& message, std::size_t offset) {
    const std::string_view line = line_around(text_, offset);
    if (!is_meant(message, text_, offset)) return;
    const std::optional<WorkerName> speaker = speaker_of(line);
    std::vector<LoggedMessage>& messages = log_of(speaker, line).messages;
    const auto is_same = [&](const LoggedMessage& earlier) { return earlier.message == &message; };
    if (std::any_of(messages.begin(), messages.end(), is_same)) return;
    LoggedMessage& logged = messages.emplace_back(
        LoggedMessage{&message, input_.locate(offset, message.fragment.size()), time_of_line(line)});
    if (message.detail == LogMessage::Detail::nothing) return;
    constexpr std::size_t most_kept = 1000;
    const auto column = static_cast<std::size_t>(text_.data() + offset - line.data());
    logged.before = line.substr(0, column).substr(column - std::min(column, most_kept));
    Fields lines{text_.substr(offset, 4 * most_kept), '\n'};
    logged.after = lines.next();
    while (!lines.done() && logged.after.size() < most_kept) {
      const std::string_view next = lines.next();
      if (speaker_of(next) == speaker) logged.after.append("\n").append(without_log_prefix(next));
    }
  }

  void read_line_of_exec(MultiSearch::Hit hit) {
    const std::string_view line = line_around(text_, hit.offset);
    const std::optional<WorkerName> name = worker_in_words(line);
    if (!name) return;
    WorkerLog& log = log_of(name, line);
    if (hit.mark == exit_status_mark) {
      if (log.status) return;
      log.status = leading_number(text_after(line, exit_status_words));
      log.status_at = input_.locate(hit.offset + 2, 0);
      return;
    }
    const std::string_view host = text_after(text_after(line, job_end_start), "(");
    const std::string_view job = text_after(line, "), in ");
    const Result<Slice> slice = parse(Fields{text_after(job, " x "), ' '}.next());
    log.ends.push_back({input_.locate(line.substr(0, 0)), slice ? std::optional{*slice} : std::nullopt,
                        std::max(1, leading_number(job)),
                        printable(host.substr(0, host.find(')')).substr(0, 60)),
                        printable(text_after(line, job_end_mark).substr(0, 8))});
  }

  /// "... on worker 1 failed with exit status 1." or "srun: error: host: task 1: Out Of Memory". The tasks
  /// that srun stops itself are "Terminated", and several that end alike are "tasks 0-3".
  void read_line_of_launcher(MultiSearch::Hit hit) {
    constexpr int killed = 137;
    const std::string_view line = line_around(text_, hit.offset);
    const bool is_srun = hit.mark == srun_status_mark;
    const int worker = leading_number(text_after(line, is_srun ? ": task " : gcloud_status_words));
    const int status = is_srun && (ends_with(line, "Killed") || ends_with(line, "Out Of Memory"))
                           ? killed
                           : leading_number(text_after(line, is_srun ? "exit code " : "exit status "));
    if (worker == not_a_number || status == not_a_number || (is_srun && of_file_)) return;
    WorkerLog& log = entry_of(WorkerName{0, worker}, line);
    if (log.status) return;
    log.status = status;
    log.status_at = input_.locate(hit.offset, 0);
  }

  const SourceText& input_;
  const std::string_view text_;
  FileReading& file_;
  const std::optional<WorkerName> of_file_;
  std::map<std::optional<WorkerName>, WorkerLog> logs_;
};

}  // namespace

const MultiSearch& log_marks() {
  static const MultiSearch marks = [] {
    std::vector<std::string_view> all;
    for (const LogMessage& message : log_messages) all.push_back(message.fragment);
    all.insert(all.end(),
               {exit_status_words, job_end_mark, gcloud_status_words, srun_status_words, libtpu_summary_mark,
                "puDevice(id=", "(process=", ",TPU_DEVICE,", "\"snapshot_version\""});
    for (const std::string_view name : checked_variables) {
      if (name.size() >= MultiSearch::shortest) all.push_back(name);
    }
    return MultiSearch{all};
  }();
  return marks;
}

std::string_view line_around(std::string_view text, std::size_t offset) {
  constexpr std::size_t reach = 2048;
  const std::size_t from = offset - std::min(offset, reach);
  const std::size_t start = from + (text.substr(from, offset - from).rfind('\n') + 1);
  const std::string_view rest = text.substr(offset, reach);
  return text.substr(start, offset - start + std::min(rest.find('\n'), rest.size()));
}

bool is_meant(const LogMessage& message, std::string_view text, std::size_t offset) {
  const std::string_view line = line_around(text, offset);
  const auto start = static_cast<std::size_t>(line.data() - text.data());
  if (message.role == LogMessage::Role::stumbles && start > 0 &&
      contains(line_around(text, start - 1), "Exception ignored"))
    return false;
  for (Fields words{message.beside, '|'}; !words.done();) {
    if (contains(line, words.next())) return true;
  }
  return false;
}

bool has_startup_error(std::string_view text) {
  const std::vector<MultiSearch::Hit> hits = log_marks().find_in(text);
  return std::any_of(hits.begin(), hits.end(), [&](MultiSearch::Hit hit) {
    if (hit.mark == job_end_line_mark || hit.mark == gcloud_status_mark ||
        starts_with(text.substr(hit.offset), libtpu_summary_mark))
      return true;
    if (hit.mark >= std::size(log_messages)) return false;
    const LogMessage& message = log_messages[hit.mark];
    const bool is_of_any_program =
        message.role == LogMessage::Role::stumbles || message.fragment == "KeyboardInterrupt";
    return is_of_any_program ? worker_of_line(line_around(text, hit.offset)).has_value()
                             : is_meant(message, text, hit.offset);
  });
}

void read_messages(const SourceText& input, bool is_log, FileReading& file, LogFacts& logs) {
  LogReader{input, file}.run(is_log, logs);
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
