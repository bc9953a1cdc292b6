#include <algorithm>

#include "base/job_end.hpp"
#include "logs/logs.hpp"
#include "logs/marks.hpp"
#include "syntax/log_prefixes.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

constexpr bool are_long_enough() {
  for (const LogMessage& message : log_messages) {
    if (message.fragment.size() < MultiSearch::shortest) return false;
  }
  return true;
}
static_assert(are_long_enough(), "a shorter fragment could be missed");

}  // namespace

const MultiSearch& log_marks() {
  static const MultiSearch marks = [] {
    std::vector<std::string_view> all;
    for (const LogMessage& message : log_messages) all.push_back(message.fragment);
    all.insert(all.end(), {exit_status_words, job_end_mark, script_status_words, gcloud_status_words,
                           "srun: error: ", gcloud_start_words, libtpu_summary_mark,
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

bool is_meant(const LogMessage& message, std::string_view line) {
  if (!message.unless.empty() && contains(line, message.unless)) return false;
  for (Fields words{message.beside, '|'}; !words.done();) {
    if (contains(line, words.next())) return true;
  }
  return false;
}

bool has_startup_error(std::string_view text) {
  const std::vector<MultiSearch::Hit> hits = log_marks().find_in(text);
  return std::any_of(hits.begin(), hits.end(), [&](MultiSearch::Hit hit) {
    if (hit.mark == job_end_line_mark || hit.mark == script_status_mark || hit.mark == gcloud_status_mark ||
        starts_with(text.substr(hit.offset), libtpu_summary_mark))
      return true;
    if (hit.mark >= std::size(log_messages)) return false;
    const LogMessage& message = log_messages[hit.mark];
    const std::string_view line = line_around(text, hit.offset);
    const bool is_of_any_program = message.role == LogRole::crashes || message.role == LogRole::raises ||
                                   message.fragment == "KeyboardInterrupt";
    return is_of_any_program ? speaker_of(without_colours(line)).name.has_value() : is_meant(message, line);
  });
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
