#include <algorithm>
#include <climits>
#include <utility>

#include "base/job_end.hpp"
#include "logs/log_reader.hpp"
#include "logs/logs.hpp"
#include "logs/marks.hpp"
#include "syntax/log_prefixes.hpp"
#include "tputopo/slice/parse.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

constexpr std::size_t most_streams = 1 << 17;

std::string_view text_after(std::string_view text, std::string_view words) {
  const std::size_t at = text.find(words);
  return at == npos ? "" : text.substr(at + words.size());
}

int number_past(std::string_view text, std::string_view words) {
  text = text_after(text, words);
  return read_natural(text.substr(0, text.find_first_not_of("0123456789")));
}

JobEnd job_end_in(std::string_view line, Position where) {
  const std::string_view host = text_after(text_after(line, job_end_start), "(");
  const Result<Slice> slice = parse(Fields{text_after(text_after(line, "), in "), " x "), ' '}.next());
  return {where, slice ? std::optional{*slice} : std::nullopt, std::max(1, number_past(line, "), in ")),
          printable(host.substr(0, host.find(')')).substr(0, 60)),
          printable(text_after(line, job_end_mark).substr(0, 8))};
}

/// "... on worker 1 failed with exit status 1." or "srun: error: host: task 1: Out Of Memory". The tasks that
/// srun stops itself are "Terminated", and several that end alike are "tasks 0-3".
int status_in(std::size_t mark, std::string_view line) {
  constexpr int killed = 137;
  if (mark == script_status_mark) return number_past(line, script_status_words);
  if (mark != srun_status_mark)
    return number_past(line, mark == exit_status_mark ? exit_status_words : "exit status ");
  return ends_with(line, "Killed") || ends_with(line, "Out Of Memory") ? killed
                                                                       : number_past(line, "exit code ");
}

}  // namespace

void LogReader::add(std::string_view lines, const Hits& hits, bool is_thorough) {
  if (lines.find('\x1b') == npos) return add_plain(lines, hits, is_thorough, true);
  const std::string plain = without_colours(lines);
  add_plain(plain, log_marks().find_in(plain), is_thorough, false);
}

void LogReader::add_plain(std::string_view lines, const Hits& hits, bool is_thorough, bool has_true_columns) {
  auto next = hits.begin();
  Hits meant;
  for (std::size_t start = 0, end = 0; start < lines.size(); start = end + 1) {
    end = std::min(lines.find('\n', start), lines.size());
    std::string_view text = lines.substr(start, end - start);
    strip_suffix(text, "\r");
    bool is_of_launcher = false;
    for (meant.clear(); next != hits.end() && next->offset < end; ++next) {
      if (next->mark < std::size(log_messages) &&
          is_meant(log_messages[next->mark], line_around(lines, next->offset)))
        meant.push_back({next->offset - start, next->mark});
      if (next->mark >= exit_status_mark && next->mark < first_other_mark && !is_of_launcher)
        is_of_launcher = read_launcher(next->mark, text, {number_, 1, 0});
    }
    std::size_t prefix = 0;
    Stream* stream = is_of_launcher || text.empty() ? nullptr : &stream_of(text, prefix);
    const LogLine line{text.substr(prefix),
                       {number_, static_cast<int>(prefix) + 1, has_true_columns ? 1 : 0}};
    if (end < lines.size() && number_ < INT_MAX) ++number_;
    if (stream == nullptr) continue;
    if (meant.empty() && !is_thorough && !stream->history.needs_every_line()) {
      if (!stream->skipped) with_skipped_.push_back(stream);
      stream->skipped = line;
      continue;
    }
    catch_up(*stream);
    stream->history.add_line(line, !meant.empty());
    for (const MultiSearch::Hit hit : meant) {
      if (hit.offset + 1 >= prefix)
        stream->history.add_message(line, log_messages[hit.mark], hit.offset - std::min(prefix, hit.offset));
    }
  }
  for (Stream* stream : std::exchange(with_skipped_, {})) catch_up(*stream);
}

void LogReader::catch_up(Stream& stream) {
  if (stream.skipped) stream.history.add_line(*stream.skipped, false);
  stream.skipped.reset();
}

LogReader::Stream& LogReader::stream_of(std::string_view line, std::size_t& prefix_size) {
  if (last_prefix_.empty() || !starts_with(line, last_prefix_)) {
    const Speaker speaker = speaker_of(line, of_file_);
    last_prefix_ = line.substr(0, speaker.size);
    last_stream_ = &stream_named(speaker.label, speaker.name);
  }
  prefix_size = last_prefix_.size();
  return *last_stream_;
}

LogReader::Stream& LogReader::stream_named(const std::string& label, const std::optional<WorkerName>& name) {
  if (const auto found = streams_.find(label); found != streams_.end()) return found->second;
  if (streams_.size() >= most_streams) return streams_.begin()->second;
  Stream& stream = streams_.emplace(label, Stream{{name, {number_, 1, 0}}}).first->second;
  if (name) by_name_[*name] = &stream;
  stream.history.is_mixed = !name && has_launcher_of_all_;
  if (starts_with(label, "[w") || starts_with(label, "[s"))
    stream.history.log.process = std::max(0, number_past(text_after(label, "w"), "."));
  return stream;
}

/// A status goes with the worker's own lines, so that a new run of those drops it.
History& LogReader::history_of(const WorkerName& name) {
  const auto found = by_name_.find(name);
  Stream& stream = found != by_name_.end() ? *found->second
                                           : stream_named(concat({"\n", name.slice, ".", name.worker}), name);
  catch_up(stream);
  return stream.history;
}

/// A launch script labels its line as the host's own. Those of `exec`, gcloud and srun have no prefix, and
/// name their worker in words.
std::optional<WorkerName> LogReader::worker_in(std::size_t mark, std::string_view line) const {
  if (mark == script_status_mark) return speaker_of(line, of_file_).name;
  const int worker = number_past(line, mark == srun_status_mark ? ": task " : " worker ");
  if (worker == not_a_number || (mark == srun_status_mark && of_file_ && of_file_->numbered.empty()))
    return std::nullopt;
  const int slice = number_past(line, " of slice ");
  return WorkerName{std::max(0, slice), worker, {}, /*has_slice=*/slice != not_a_number};
}

/// False if the line is no launcher's.
bool LogReader::read_launcher(std::size_t mark, std::string_view line, Position where) {
  const bool is_ours = mark == exit_status_mark || mark == job_end_line_mark || mark == script_status_mark;
  const std::optional<WorkerName> name = worker_in(mark, line);
  if (!name || (is_ours && !contains(line, "tputopo: "))) return false;
  History& history = history_of(*name);
  history.log.has_own_lines = history.log.has_own_lines || is_ours;
  if (!is_ours && !of_file_) {
    has_launcher_of_all_ = true;
    if (const auto mixed = streams_.find(""); mixed != streams_.end()) {
      mixed->second.history.is_mixed = true;
      if (mark == gcloud_start_mark && name->worker == 0) mixed->second.history.start_run();
    }
  }
  if (mark == gcloud_start_mark) {
    history.start_run();
    return true;
  }
  history.end_process();
  if (mark == job_end_line_mark) {
    history.log.end = job_end_in(line, where);
  } else if (const int status = status_in(mark, line); !history.log.status && status != not_a_number) {
    history.log.status = status;
    history.log.status_at = where;
  }
  return true;
}

std::vector<WorkerLog> LogReader::take() {
  std::vector<WorkerLog> logs;
  std::optional<WorkerName> of_exec;
  for (auto& [label, stream] : streams_) {
    WorkerLog& log = stream.history.log;
    if (!log.has_own_lines && !log.status) continue;
    if (log.has_own_lines && starts_with(label, "\n")) of_exec = log.name;
    logs.push_back(std::move(log));
  }
  // A file in which `exec` speaks of one worker, and nothing of another, is that worker's.
  if (of_exec && logs.size() == 2 && streams_.count("") != 0 && !has_launcher_of_all_) logs[0].name = of_exec;
  std::stable_sort(logs.begin(), logs.end(),
                   [](const WorkerLog& a, const WorkerLog& b) { return a.name < b.name; });
  return logs;
}

void move_positions(WorkerLog& log, const std::function<void(Position&)>& move) {
  move(log.first);
  for (LoggedMessage& logged : log.messages) move(logged.where);
  if (log.status) move(log.status_at);
  if (log.end) move(log.end->where);
}

void read_messages(const SourceText& input, bool is_log, FileReading& file, LogFacts& logs) {
  const LogReader::Hits hits = log_marks().find_in(input.text());
  if (!is_log && std::none_of(hits.begin(), hits.end(), [](auto hit) { return hit.mark < first_other_mark; }))
    return;
  LogReader reader{file.name};
  reader.add(input.text(), hits, /*is_thorough=*/true);
  for (WorkerLog& log : reader.take()) {
    move_positions(log, [&](Position& where) { where = input.locate(where); });
    file.facts.count_fact();
    logs.workers.push_back(std::move(log));
  }
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
