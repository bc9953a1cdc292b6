#include "logs/worker_table.hpp"

#include <algorithm>
#include <set>

#include "tputopo/core/concat.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

/// The slice and the number of slices: as given, or else as most workers' launchers logged them.
std::pair<std::optional<Slice>, int> job_of(const JobLogs& logs) {
  std::pair job{logs.slice, logs.slices};
  std::map<std::pair<Slice, int>, int> votes;
  int most = 0;
  for (const JobLogs::Entry& entry : logs.entries) {
    for (const JobEnd& end : entry.log.ends) {
      if (!end.slice || ++votes[{*end.slice, end.slices}] <= most) continue;
      ++most;
      job = {logs.slice ? logs.slice : end.slice, std::max(logs.slices, end.slices)};
    }
  }
  return job;
}

}  // namespace

Saying LoggedWorker::first(std::initializer_list<LogMessage::Role> roles) const {
  for (const JobLogs::Entry* entry : entries) {
    for (const LoggedMessage& logged : entry->log.messages) {
      if (std::find(roles.begin(), roles.end(), logged.message->role) != roles.end()) return {entry, &logged};
    }
  }
  return {};
}

bool LoggedWorker::follows() const {
  return static_cast<bool>(
      first({LogMessage::Role::follows, LogMessage::Role::waits, LogMessage::Role::blames}));
}

Saying LoggedWorker::own_fault() const {
  const Saying fault = first({LogMessage::Role::fails});
  return fault || follows() ? fault : first({LogMessage::Role::stumbles});
}

const JobLogs::Entry* LoggedWorker::with_status() const {
  const auto found =
      std::find_if(entries.begin(), entries.end(), [](const JobLogs::Entry* one) { return one->log.status; });
  return found == entries.end() ? nullptr : *found;
}

WorkerTable::WorkerTable(const JobLogs& logs) {
  const auto [slice, slices] = job_of(logs);
  std::set<int> seen;
  for (const JobLogs::Entry& entry : logs.entries) {
    if (entry.log.name) seen.insert(entry.log.name->slice);
  }
  if (slices == 1 && seen.size() == 1) lone_slice_ = *seen.begin();
  slices_ = slices;
  for (const JobLogs::Entry& entry : logs.entries) {
    if (!entry.log.name) {
      unnamed.push_back({{&entry}});
      continue;
    }
    const WorkerName name{entry.log.name->slice - lone_slice_, entry.log.name->worker};
    named[name].entries.push_back(&entry);
    slices_ = std::max(slices_, name.slice + 1);
    hosts_ = std::max(hosts_, name.worker + 1);
  }
  constexpr int most_of_either = 1 << 14;
  slices_ = std::min(slices_, most_of_either);
  hosts_ = std::min(hosts_, most_of_either);
  if (!slice) return;
  // People number their files from 1.
  if (slices_ == 1 && hosts_ == slice->hosts() + 1 && named.count({}) == 0) first_number_ = 1;
  hosts_ -= first_number_;
  // Launchers that know nothing of slices number the hosts of all in one row.
  knows_size_ = hosts_ <= slice->hosts() || slices_ == 1;
  if (knows_size_) hosts_ = (hosts_ + slice->hosts() - 1) / slice->hosts() * slice->hosts();
}

std::size_t WorkerTable::size() const {
  return static_cast<std::size_t>(hosts_) * static_cast<std::size_t>(slices_);
}

std::size_t WorkerTable::logged() const {
  // One file with no names may have the lines of any number of workers.
  if (named.empty()) return unnamed.size() > 1 ? unnamed.size() : 0;
  const auto has_own_lines = [](const auto& worker) {
    return std::any_of(worker.second.entries.begin(), worker.second.entries.end(),
                       [](const JobLogs::Entry* entry) { return entry->log.has_own_lines; });
  };
  return std::any_of(named.begin(), named.end(), has_own_lines) ? named.size() : 0;
}

std::vector<WorkerName> WorkerTable::silent() const {
  constexpr std::size_t enough = 8;
  std::vector<WorkerName> missing;
  for (int i = 0; !named.empty() && missing.size() < enough && static_cast<std::size_t>(i) < size(); ++i) {
    const WorkerName name{i / hosts_, i % hosts_ + first_number_};
    if (named.count(name) == 0) missing.push_back(name);
  }
  return missing;
}

std::size_t WorkerTable::followers() const {
  return static_cast<std::size_t>(
      std::count_if(named.begin(), named.end(), [](const auto& one) { return one.second.follows(); }) +
      std::count_if(unnamed.begin(), unnamed.end(), [](const LoggedWorker& one) { return one.follows(); }));
}

WorkerName WorkerTable::worker_of_task(int task) const {
  if (slices_ > 1) return {task / hosts_, task % hosts_};
  return {0, (knows_size_ && task / hosts_ == lone_slice_ ? task % hosts_ : task) + first_number_};
}

std::string WorkerTable::names_of(const std::vector<WorkerName>& workers, std::size_t count) const {
  constexpr std::size_t most_named = 5;
  std::vector<std::string> names;
  for (std::size_t i = 0; i < std::min(workers.size(), most_named); ++i)
    names.push_back(text_of(workers[i], slices_ > 1));
  return listed(names) + (count > names.size() ? concat({" and ", count - names.size(), " more"}) : "");
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
