#include <algorithm>

#include "logs/last_run.hpp"
#include "logs/worker_table.hpp"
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
    const std::optional<JobEnd>& end = entry.log.end;
    if (!end || !end->slice || ++votes[{*end->slice, end->slices}] <= most) continue;
    ++most;
    job = {logs.slice ? logs.slice : end->slice, std::max(logs.slices, end->slices)};
  }
  return job;
}

/// What names such as "train-0", "train-0-1" and "train-1" mean. Past the part that all share, one number is
/// a worker, two are a slice and a worker, and a leader lacks the last. Numbers that are far above the size
/// of the job are pids or the like, and then there is no entry.
std::map<std::string_view, WorkerName> read_numbered_names(const JobLogs& logs, int size) {
  std::map<std::string_view, Words> fields;
  for (const JobLogs::Entry& entry : logs.entries) {
    if (!entry.log.name || entry.log.name->numbered.empty()) continue;
    const auto [own, is_new] = fields.try_emplace(entry.log.name->numbered);
    for (Fields each{own->first, '-'}; is_new && !each.done();) own->second.push_back(each.next());
  }
  if (fields.empty()) return {};
  const Words& first = fields.begin()->second;
  // Alone, "run-1.log" may have the whole job, and the pod "train-1" may lead the second group.
  if (fields.size() == 1 && first.size() > 1 &&
      !(starts_with(first[0], "pod/") && (first.back() == "0" || first.end()[-2] == "0")))
    return {};
  std::size_t shared = first.size() - (fields.size() == 1 ? 1 : 0);
  std::size_t longest = 0;
  for (const auto& [name, own] : fields) {
    const auto differs = std::mismatch(first.begin(), first.end(), own.begin(), own.end()).first;
    shared = std::min(shared, static_cast<std::size_t>(differs - first.begin()));
    longest = std::max(longest, own.size());
  }
  std::map<std::string_view, WorkerName> names;
  const int most = std::max(size + 1, 4 * static_cast<int>(fields.size()));
  for (const auto& entry : fields) {
    const auto number = [&own = entry.second](std::size_t i) {
      return i < own.size() ? read_natural(own[i]) : 0;
    };
    const WorkerName name{longest - shared == 2 ? number(shared) : 0, number(longest - 1)};
    if (longest - shared > 2 || std::min(name.slice, name.worker) < 0 ||
        std::max(name.slice, name.worker) >= most)
      return {};
    names.emplace(entry.first, name);
  }
  return names;
}

}  // namespace

Saying LoggedWorker::first(const std::function<bool(const LoggedMessage&)>& test) const {
  for (const JobLogs::Entry* entry : entries) {
    for (const LoggedMessage& logged : entry->log.messages) {
      if (logged.standing != LoggedMessage::Standing::passed && test(logged)) return {entry, &logged};
    }
  }
  return {};
}

const JobLogs::Entry* LoggedWorker::with_status() const {
  const auto found = std::find_if(entries.begin(), entries.end(), [](auto* one) { return one->log.status; });
  return found == entries.end() ? nullptr : *found;
}

bool LoggedWorker::has_own_lines() const {
  return std::any_of(entries.begin(), entries.end(), [](auto* one) { return one->log.has_own_lines; });
}

WorkerTable::WorkerTable(const JobLogs& logs) {
  const auto [slice, slices] = job_of(logs);
  const std::map<std::string_view, WorkerName> numbered =
      read_numbered_names(logs, slice ? slice->hosts() * slices : 0);
  std::map<WorkerName, std::vector<const JobLogs::Entry*>> named;
  std::map<const Diagnostics*, std::size_t> files;
  for (const JobLogs::Entry& entry : logs.entries) {
    const std::optional<WorkerName>& name = entry.log.name;
    if (name && (name->numbered.empty() || !numbered.empty())) {
      named[name->numbered.empty() ? *name : numbered.at(name->numbered)].push_back(&entry);
      processes_ = std::max(processes_, std::min(entry.log.process, 7) + 1);
      continue;
    }
    anyone.entries.push_back(&entry);
    const auto [file, is_new] = files.emplace(entry.diagnostics, workers.size());
    (is_new ? workers.emplace_back() : workers[file->second]).entries.push_back(&entry);
  }
  // One file with no names may have the lines of any number of workers.
  if (named.empty() && workers.size() > 1) {
    anyone.entries.clear();
  } else {
    workers.clear();
  }
  if (slices == 1 && !named.empty() && named.begin()->first.slice == named.rbegin()->first.slice)
    lone_slice_ = named.begin()->first.slice;
  const auto any_name = [&](bool WorkerName::*flag) {
    return std::any_of(logs.entries.begin(), logs.entries.end(), [&](const JobLogs::Entry& entry) {
      return entry.log.name && (*entry.log.name).*flag;
    });
  };
  // Hosts of several slices whose names are all alike, as "vm-w-2", are taken as those of some one slice.
  hides_slices_ = slices > 1 && !named.empty() && numbered.empty() && !any_name(&WorkerName::has_slice) &&
                  (!slice || named.rbegin()->first.worker < slice->hosts());
  constexpr int most_of_either = 1 << 13;
  slices_ = hides_slices_ ? 1 : std::min(slices, most_of_either);
  for (auto& [name, entries] : named) {
    workers.push_back({WorkerName{name.slice - lone_slice_, name.worker}, std::move(entries)});
    slices_ = std::max(slices_, std::min(name.slice - lone_slice_, most_of_either) + 1);
    hosts_ = std::max(hosts_, std::min(name.worker, most_of_either) + 1);
  }
  // People number their files from 1.
  if (slice && slices_ == 1 && hosts_ == slice->hosts() + 1 && find({}) == nullptr) first_number_ = 1;
  knows_first_number_ =
      first_number_ == 1 || find({}) != nullptr || !any_name(&WorkerName::may_count_from_one);
  keep_last_run(workers);
  if (!slice || hides_slices_) return;
  hosts_ -= first_number_;
  // Launchers that know nothing of slices number the hosts of all in one row.
  knows_size_ = hosts_ <= slice->hosts() || slices_ == 1;
  if (knows_size_) hosts_ = (hosts_ + slice->hosts() - 1) / slice->hosts() * slice->hosts();
}

const LoggedWorker* WorkerTable::find(const WorkerName& name) const {
  const auto found =
      std::partition_point(workers.begin(), workers.end(), [&](const auto& one) { return one.name < name; });
  return found != workers.end() && found->name == name ? &*found : nullptr;
}

std::size_t WorkerTable::size() const {
  return std::max(workers.size(), static_cast<std::size_t>(hosts_) * static_cast<std::size_t>(slices_));
}

std::size_t WorkerTable::logged() const {
  return std::any_of(workers.begin(), workers.end(), std::mem_fn(&LoggedWorker::has_own_lines))
             ? workers.size()
             : 0;
}

std::vector<WorkerName> WorkerTable::silent() const {
  constexpr std::size_t enough = 8;
  std::vector<WorkerName> missing;
  if (workers.empty() || !workers.front().name) return missing;
  for (int i = 0; missing.size() < enough && i < hosts_ * slices_; ++i) {
    const WorkerName name{i / hosts_, i % hosts_ + first_number_};
    if (find(name) == nullptr) missing.push_back(name);
  }
  return missing;
}

WorkerName WorkerTable::worker_of_task(int task, int tasks) const {
  int host = task / processes_;
  if (slices_ == 1 && knows_size_ && host / hosts_ == lone_slice_) host %= hosts_;
  if ((knows_size_ || hides_slices_) && lone_slice_ == 0 &&
      std::max(host, (tasks - 1) / processes_) >= hosts_ * slices_)
    return {0, task, concat({"task ", task})};
  return slices_ > 1 ? WorkerName{host / hosts_, host % hosts_} : WorkerName{0, host + first_number_};
}

std::string WorkerTable::names_of(const std::vector<WorkerName>& names, std::size_t count) const {
  constexpr std::size_t most_named = 5;
  std::vector<std::string> texts;
  for (std::size_t i = 0; i < std::min(names.size(), most_named); ++i)
    texts.push_back(text_of(names[i], slices_ > 1));
  return listed(texts) + (count > texts.size() ? concat({" and ", count - texts.size(), " more"}) : "");
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
