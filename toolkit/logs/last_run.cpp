#include <algorithm>
#include <map>

#include "logs/last_run.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

/// No job takes this long to start.
constexpr std::chrono::seconds longest_start = std::chrono::hours{6};

bool ends_before(const WorkerLog& log, std::optional<LogTime> time, std::chrono::seconds margin) {
  return log.ended && time && time->since(*log.ended) > margin;
}

bool are_of_other_pods(const WorkerLog& a, const WorkerLog& b) {
  return a.name && b.name && !a.name->pod.empty() && !b.name->pod.empty() && a.name->pod != b.name->pod;
}

/// True if the worker has had a run that failed.
bool drop_earlier_logs(std::vector<const JobLogs::Entry*>& entries) {
  const auto is_later = [](const JobLogs::Entry* a, const JobLogs::Entry* b) {
    return a->log.began && (!b->log.began || a->log.began->since(*b->log.began).count() > 0);
  };
  std::map<std::pair<std::size_t, int>, const JobLogs::Entry*> latest_alike;
  const JobLogs::Entry* latest = entries.front();
  for (const JobLogs::Entry* entry : entries) {
    const JobLogs::Entry*& alike = latest_alike[{entry->log.opening, entry->log.process}];
    if (alike == nullptr || is_later(entry, alike)) alike = entry;
    if (is_later(entry, latest)) latest = entry;
  }
  const auto old = std::stable_partition(entries.begin(), entries.end(), [&](const JobLogs::Entry* entry) {
    const WorkerLog& log = entry->log;
    const JobLogs::Entry* alike = latest_alike[{log.opening, log.process}];
    const std::chrono::seconds gap =
        are_of_other_pods(log, latest->log) ? std::chrono::seconds{} : longest_start;
    return entry == latest ||
           !(ends_before(log, latest->log.began, gap) ||
             (log.opening != 0 && entry != alike && ends_before(log, alike->log.began, {})));
  });
  const bool had_failed =
      std::any_of(old, entries.end(), [](auto* entry) { return !entry->log.messages.empty(); });
  entries.erase(old, entries.end());
  return had_failed ||
         std::any_of(entries.begin(), entries.end(), [](auto* entry) { return entry->log.is_rerun; });
}

}  // namespace

void keep_last_run(std::vector<LoggedWorker>& workers) {
  std::vector<LogTime> starts;
  for (LoggedWorker& worker : workers) {
    const bool is_rerun = drop_earlier_logs(worker.entries);
    const auto timed =
        std::find_if(worker.entries.begin(), worker.entries.end(), [](auto* one) { return one->log.began; });
    if (timed != worker.entries.end())
      starts.push_back({(*timed)->log.began->in_year - (is_rerun ? most_clock_skew : longest_start)});
  }
  if (2 * starts.size() < workers.size() || starts.empty()) return;
  const LogTime origin = starts.front();
  std::sort(starts.begin(), starts.end(),
            [&](LogTime a, LogTime b) { return a.since(origin) > b.since(origin); });
  const LogTime start = starts[(workers.size() - 1) / 2];
  const auto is_old = [&](const LoggedWorker& worker) {
    return std::all_of(worker.entries.begin(), worker.entries.end(),
                       [&](auto* entry) { return ends_before(entry->log, start, {}); });
  };
  if (!std::all_of(workers.begin(), workers.end(), is_old))
    workers.erase(std::remove_if(workers.begin(), workers.end(), is_old), workers.end());
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
