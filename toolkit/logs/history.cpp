#include <algorithm>
#include <utility>

#include "logs/details.hpp"
#include "logs/history.hpp"
#include "source/source_text.hpp"
#include "syntax/log_prefixes.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

using Standing = LoggedMessage::Standing;

constexpr std::size_t most_kept_of_a_message = 1000;

bool has_any(std::string_view text, std::string_view words) {
  std::string lower{text.substr(0, 400)};
  std::transform(lower.begin(), lower.end(), lower.begin(), to_lower);
  for (Fields each{words, '|'}; !each.done();) {
    if (lower.find(each.next()) != npos) return true;
  }
  return false;
}

/// The same for lines that differ only in their numbers, as those of a training loop do.
std::size_t shape_of(std::string_view text) {
  std::size_t hash = 1;
  for (const char c : text.substr(0, 200))
    hash = is_letter(c) ? hash * 131 + static_cast<std::size_t>(c) : hash;
  return hash;
}

/// False for what may be a part of an error, or what a program and its wrappers say as they end.
bool is_ordinary(std::string_view text) {
  if (text.empty() || is_space(text.front()) || std::none_of(text.begin(), text.end(), is_letter))
    return false;
  if (contains("@/*#=:", text.front()) ||
      has_any(text, ".cc:|.h:|wandb|tputopo:|exit|shut|clean|stopp|terminat"))
    return false;
  return starts_with(text, "INFO") || !has_any(text, "error|exception|fail|fatal|abort|timed out|kill|crash");
}

bool is_exception(std::string_view text) {
  return !text.empty() && !is_space(text.front()) && !contains(text, "File \"");
}

}  // namespace

void History::add_line(const LogLine& line, bool has_message) {
  log.has_own_lines = true;
  const std::string_view text = without_log_prefix(line.text);
  std::string_view rest;
  const std::optional<LogTime> time = time_of_line(line.text, &rest);
  // Kubernetes and Cloud Logging put a time in UTC before every line.
  const bool has_own_time = time && (!starts_with(rest, "Z") || time_of_line(rest));
  const bool is_after_pause = time && log.ended && time->since(*log.ended) > std::chrono::minutes{10};
  if (time) log.ended = time;
  if (!log.began) log.began = time;
  follow_details(text);

  const Traceback announced = std::exchange(announced_, Traceback::frames);
  if (contains(text, "Exception ignored")) announced_ = Traceback::ignored;
  if (starts_with(text, "Exception in thread") || starts_with(text, "--- Logging error"))
    announced_ = Traceback::of_thread;
  if (traceback_ == Traceback::exception) traceback_ = Traceback::outside;
  if (has_message && contains(text, traceback_words)) {
    traceback_ = announced;
  } else if (traceback_ != Traceback::outside && is_exception(text)) {
    const bool counts = traceback_ != Traceback::ignored;
    traceback_ = counts ? Traceback::exception : Traceback::outside;
    if (counts &&
        has_any(text, "timeout|timed out|deadline|by peer|unavailable|broken pipe|connection closed"))
      doubt_traceback();
  } else if (!has_message && is_ordinary(text)) {
    return add_ordinary_line(text, has_own_time, is_after_pause);
  }
  last_shape_ = 0;
}

void History::follow_details(std::string_view text) {
  for (LoggedMessage& logged : log.messages) {
    if (!logged.after.empty() && logged.after.size() < most_kept_of_a_message)
      logged.after.append("\n").append(text.substr(0, most_kept_of_a_message));
  }
}

void History::add_ordinary_line(std::string_view text, bool has_own_time, bool is_after_pause) {
  const std::size_t shape = shape_of(text);
  const bool repeats = std::exchange(last_shape_, shape) == shape;
  const bool is_routine = routine_.count(shape) != 0;
  if (is_in_trouble_) {
    // The text of an error may have any number of lines, but they are new, and have no time.
    if (is_mixed || !(has_own_time || is_routine || (repeats && !keeps_time_))) return;
    const bool is_over = has_ended_ || std::any_of(log.messages.begin(), log.messages.end(),
                                                   [](const auto& one) { return one.message->is_final(); });
    // Among lines with no name, the opening may be that of another worker.
    if ((shape == log.opening && (log.name || is_over)) || is_after_pause || (is_routine && has_ended_)) {
      start_run();
      log.is_rerun = log.is_rerun || is_over;
    }
    for (LoggedMessage& logged : log.messages) {
      const LogRole role = logged.message->role;
      if (!is_over && role != LogRole::strays && role != LogRole::grumbles)
        logged.standing = Standing::passed;
    }
    is_in_trouble_ = is_in_trouble_ && is_over;
    if (is_in_trouble_) return;
  }
  if (log.opening == 0) log.opening = shape;
  keeps_time_ = keeps_time_ || has_own_time;
  lines_to_learn_ -= lines_to_learn_ > 0 ? 1 : 0;
  if (routine_.size() < 256) routine_.insert(shape);
}

void History::start_run() {
  log.messages.clear();
  log.status.reset();
  log.end.reset();
  log.began = log.ended;
  is_in_trouble_ = has_ended_ = false;
}

void History::doubt_traceback() {
  for (LoggedMessage& logged : log.messages) {
    if (logged.message->fragment == traceback_words && logged.standing == Standing::holds)
      logged.standing = Standing::doubtful;
  }
}

void History::add_message(const LogLine& line, const LogMessage& message, std::size_t offset) {
  const bool is_traceback = message.fragment == traceback_words;
  if (traceback_ == Traceback::ignored && is_traceback) return;
  // A traceback shows source code, which has the words of messages too.
  if (traceback_ == Traceback::frames && !is_traceback && starts_with(without_log_prefix(line.text), "    "))
    return;
  if (traceback_ == Traceback::exception && !message.is_own_fault()) doubt_traceback();
  is_in_trouble_ = is_in_trouble_ || (message.role != LogRole::grumbles && message.role != LogRole::strays);
  has_ended_ = has_ended_ || message.role == LogRole::echoes;

  Standing standing =
      is_traceback && traceback_ == Traceback::of_thread ? Standing::doubtful : Standing::holds;
  for (LoggedMessage& earlier : log.messages) {
    if (is_mixed || earlier.standing == Standing::passed) continue;
    const bool has_waited = earlier.message->is_final() ||
                            (earlier.message->role == LogRole::waits && message.role == LogRole::raises);
    if (message.is_own_fault() && has_waited) standing = Standing::doubtful;
    if (message.role == LogRole::follows && earlier.message->role == LogRole::raises)
      earlier.standing = Standing::passed;
  }
  const auto same = std::find_if(log.messages.begin(), log.messages.end(),
                                 [&](const LoggedMessage& earlier) { return earlier.message == &message; });
  if (same != log.messages.end() && same->standing != Standing::passed) return;
  if (same != log.messages.end()) log.messages.erase(same);

  const std::string_view before = line.text.substr(0, offset);
  const Position where{line.where.line, line.where.column + static_cast<int>(count_characters(before)),
                       line.where.length == 0 ? 0 : static_cast<int>(message.fragment.size())};
  LoggedMessage& logged =
      log.messages.emplace_back(LoggedMessage{&message, where, time_of_line(line.text), standing});
  if (!has_detail_in_text(message)) return;
  logged.before = before.substr(offset - std::min(offset, most_kept_of_a_message));
  logged.after = line.text.substr(offset, most_kept_of_a_message);
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
