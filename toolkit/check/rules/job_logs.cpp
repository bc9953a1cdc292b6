#include "check/rules/job_logs.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "check/rules/log_details.hpp"
#include "tputopo/core/concat.hpp"

namespace tputopo::detail {
namespace {

using LogEntry = JobLogs::Entry;
using MessageRole = LogMessage::Role;

struct Saying {
  const LogEntry* entry = nullptr;
  const LoggedMessage* logged = nullptr;

  explicit operator bool() const { return logged != nullptr; }
};

/// All that one worker logged, in however many files.
struct LoggedWorker {
  std::vector<const LogEntry*> entries;

  [[nodiscard]] Saying first(std::initializer_list<MessageRole> roles) const {
    for (const LogEntry* entry : entries) {
      for (const LoggedMessage& logged : entry->log.messages) {
        if (std::find(roles.begin(), roles.end(), logged.message->role) != roles.end())
          return {entry, &logged};
      }
    }
    return {};
  }
  [[nodiscard]] bool follows() const {
    return static_cast<bool>(first({MessageRole::follows, MessageRole::waits, MessageRole::blames}));
  }
  [[nodiscard]] const LogEntry* with_status() const {
    const auto found =
        std::find_if(entries.begin(), entries.end(), [](const LogEntry* one) { return one->log.status; });
    return found == entries.end() ? nullptr : *found;
  }
  /// What shows a fault of its own. An exception may be only how a follower ends.
  [[nodiscard]] Saying own_fault() const {
    const Saying fault = first({MessageRole::fails});
    return fault || follows() ? fault : first({MessageRole::raises});
  }
};

class LogJudge {
 public:
  LogJudge(const JobLogs& logs, bool is_whole_job) : logs_(logs), is_whole_job_(is_whole_job) {
    for (const LogEntry& entry : logs.entries) {
      (entry.log.name ? named_[*entry.log.name] : unnamed_.emplace_back()).entries.push_back(&entry);
      for (const JobEnd& end : entry.log.ends) ends_.emplace_back(&entry, &end);
    }
    find_size();
  }

  void run() {
    bool is_explained = report_other_lists();
    if (is_whole_job_ && report_silent()) is_explained = true;
    // Where the others only wait for one that never came or is elsewhere, who gave up first says nothing.
    if (report_blamed() || (!is_explained && report_first_fault())) is_explained = true;
    if (!is_explained) report_followers();
  }

 private:
  void find_size() {
    std::optional<Slice> slice = logs_.slice;
    slices_ = logs_.slices;
    std::map<std::pair<Slice, int>, int> votes;
    int most = 0;
    for (const auto& [entry, end] : ends_) {
      if (!end->slice || ++votes[{*end->slice, end->slices}] <= most) continue;
      ++most;
      slice = logs_.slice ? logs_.slice : end->slice;
      slices_ = std::max(logs_.slices, end->slices);
    }
    for (const auto& worker : named_) {
      slices_ = std::max(slices_, worker.first.slice + 1);
      hosts_ = std::max(hosts_, worker.first.worker + 1);
    }
    // Launchers that know nothing of slices number the hosts of all in one row.
    knows_size_ = slice && (hosts_ <= slice->hosts() || slices_ == 1);
    if (knows_size_) hosts_ = std::max(1, (hosts_ + slice->hosts() - 1) / slice->hosts()) * slice->hosts();
    slices_ = std::min(slices_, most_slices);
  }

  [[nodiscard]] std::string names_of(const std::vector<WorkerName>& workers, std::size_t count) const {
    constexpr std::size_t most_named = 5;
    std::vector<std::string> names;
    for (std::size_t i = 0; i < std::min(workers.size(), most_named); ++i)
      names.push_back(text_of(workers[i], slices_ > 1));
    return listed(names) + (count > names.size() ? concat({" and ", count - names.size(), " more"}) : "");
  }

  [[nodiscard]] std::size_t followers() const {
    const auto named =
        std::count_if(named_.begin(), named_.end(), [](const auto& one) { return one.second.follows(); });
    return static_cast<std::size_t>(named +
                                    std::count_if(unnamed_.begin(), unnamed_.end(),
                                                  [](const LoggedWorker& one) { return one.follows(); }));
  }

  [[nodiscard]] Severity gravity(bool is_sure) const {
    return is_whole_job_ && is_sure ? Severity::error : Severity::warning;
  }

  /// Each slice's lists are held to the one that most of its workers had.
  bool report_other_lists() const {
    std::map<int, std::map<std::string_view, int>> votes;
    for (const auto& [entry, end] : ends_) ++votes[entry->log.name->slice][end->list_digest];
    bool found = false;
    for (const auto& [entry, end] : ends_) {
      const std::map<std::string_view, int>& own = votes[entry->log.name->slice];
      const auto usual = std::max_element(own.begin(), own.end(),
                                          [](const auto& a, const auto& b) { return a.second < b.second; });
      if (usual->first == end->list_digest) continue;
      found = true;
      entry->findings->add(gravity(true), Code::workers_disagree, end->where,
                           {text_of(*entry->log.name, slices_ > 1), " (", end->host, ") had the host list #",
                            end->list_digest},
                           {Counted{usual->second, "other"}, " had #", usual->first},
                           {"give every worker the same hosts, in the same order"});
    }
    return found;
  }

  bool report_silent() const {
    // One file with no names may have the lines of any number of workers.
    const std::size_t logged = named_.empty() && unnamed_.size() > 1 ? unnamed_.size() : named_.size();
    const auto all = static_cast<std::size_t>(hosts_) * static_cast<std::size_t>(slices_);
    if (logged == 0 || logged >= all || (!knows_size_ && logged == 1)) return false;
    // libtpu's summaries have been counted as environments.
    std::set<const Findings*> seen;
    for (const LogEntry& entry : logs_.entries) {
      if (seen.insert(entry.findings).second && entry.findings->report().has("missing-process")) return true;
    }
    std::vector<WorkerName> silent;
    for (int i = 0; !named_.empty() && silent.size() < 8 && static_cast<std::size_t>(i) < all; ++i) {
      if (named_.count({i / hosts_, i % hosts_}) == 0) silent.push_back({i / hosts_, i % hosts_});
    }
    const LogEntry& first = logs_.entries.front();
    const bool others_wait = followers() > 0;
    first.findings->add(
        gravity(others_wait), Code::missing_process, first.log.first,
        {logged, " of ", knows_size_ ? "" : "at least ", all, " workers logged"},
        {silent.empty() ? "nothing says which did not" : names_of(silent, all - logged) + " did not",
         others_wait ? ", and the others only waited" : ""},
        {"start the program on every worker; if it was, add the logs that are missing"});
    return others_wait;
  }

  /// The first that JAX's coordinator names. Later it names those that it has stopped itself.
  bool report_blamed() const {
    for (const LogEntry& entry : logs_.entries) {
      for (const LoggedMessage& logged : entry.log.messages) {
        if (logged.message->role != MessageRole::blames) continue;
        std::vector<WorkerName> blamed;
        for (const int task : tasks_blamed_in(logged))
          blamed.push_back(slices_ > 1 ? WorkerName{task / hosts_, task % hosts_} : WorkerName{0, task});
        if (blamed.empty()) continue;
        report_failure(blamed, logged.message->cause, true, {&entry, &logged});
        return true;
      }
    }
    return false;
  }

  bool report_first_fault() const {
    if (named_.size() < 2) return false;
    std::vector<WorkerName> faulty;
    std::vector<WorkerName> silent;
    for (const auto& [name, worker] : named_) {
      if (worker.own_fault() || (worker.with_status() != nullptr && !worker.follows()))
        faulty.push_back(name);
      if (!worker.follows()) silent.push_back(name);
    }
    const auto time_of = [&](WorkerName name) -> std::string_view {
      const Saying fault = named_.at(name).own_fault();
      return fault ? std::string_view{fault.logged->time} : "";
    };
    const auto is_like_first = [&](WorkerName name) {
      const Saying own = named_.at(name).own_fault();
      const Saying first = named_.at(faulty.front()).own_fault();
      return own && first ? own.logged->message == first.logged->message : !own && !first;
    };
    // A fault of the program or of the launch shows on every worker, and then none is to blame.
    if (faulty.size() == named_.size() && std::all_of(faulty.begin(), faulty.end(), is_like_first))
      return false;
    if (faulty.size() > 1 &&
        std::none_of(faulty.begin(), faulty.end(), [&](WorkerName name) { return time_of(name).empty(); }))
      faulty = {*std::min_element(faulty.begin(), faulty.end(),
                                  [&](WorkerName a, WorkerName b) { return time_of(a) < time_of(b); })};
    if (faulty.size() == named_.size()) return false;
    if (!faulty.empty()) {
      report_failure(faulty, {}, followers() > 0 || named_.at(faulty.front()).with_status() != nullptr, {});
    } else if (silent.size() == 1) {
      report_failure(silent, "logged no error, as when a process is killed or stuck", true, {});
    }
    return !faulty.empty() || silent.size() == 1;
  }

  /// At the worker's own lines if it has any, and else at the line that blames it.
  void report_failure(const std::vector<WorkerName>& workers, std::string_view sign, bool is_sure,
                      Saying witness) const {
    const auto own = named_.find(workers.front());
    const LogEntry* entry = own != named_.end() ? own->second.entries.front() : witness.entry;
    Position where = own != named_.end() ? entry->log.first : witness.logged->where;
    std::vector<std::string> signs;
    std::string fix =
        "read the end of its log; if that shows nothing, look for a pre-emption or for a lack of host memory";
    if (own != named_.end()) {
      if (const LogEntry* ended = own->second.with_status()) {
        signs.push_back(concat({"ended with status ", *ended->log.status}));
        std::tie(entry, where) = std::pair{ended, ended->log.status_at};
      }
      const Saying known = own->second.first({MessageRole::fails});
      if (const Saying fault = known ? known : own->second.first({MessageRole::raises})) {
        signs = {known ? concat({"says ", Quoted{fault.logged->message->fragment}}) : "raised an exception"};
        std::tie(entry, where) = std::pair{fault.entry, fault.logged->where};
        fix = fault.logged->message->fix;
      }
    }
    if (!sign.empty()) signs.emplace_back(sign);
    std::size_t others = followers();
    for (const WorkerName name : workers)
      others -= named_.count(name) != 0 && named_.at(name).follows() ? 1U : 0U;
    const std::size_t all = static_cast<std::size_t>(hosts_) * static_cast<std::size_t>(slices_);
    entry->findings->add(
        gravity(is_sure), Code::worker_failed, where,
        {names_of(workers, workers.size()), " failed first: ", workers.size() > 1 ? "one " : "it ",
         listed(signs, ", and ")},
        {others == 0 ? "the others show no such fault" : "the others only followed",
         knows_size_ && !named_.empty() ? concat({" (", named_.size(), " of ", all, " workers logged)"})
                                        : ""},
        {fix});
  }

  /// With nobody to blame, each file gets the most telling sign that it waited: the first in the table.
  void report_followers() const {
    std::map<Findings*, const LoggedMessage*> by_file;
    for (const LogEntry& entry : logs_.entries) {
      for (const LoggedMessage& logged : entry.log.messages) {
        if (logged.message->role != MessageRole::follows) continue;
        const LoggedMessage*& best = by_file[entry.findings];
        if (best == nullptr || logged.message < best->message) best = &logged;
      }
    }
    for (const auto& [findings, logged] : by_file) {
      const bool asks_for_together = logged->message->fix == together_fix;
      findings->warning(
          Code::startup_error, logged->where, {"the job should go on"},
          {"the log says ", Quoted{logged->message->fragment}, ": ", logged->message->cause},
          {is_whole_job_ && asks_for_together
               ? "these logs do not show which worker failed first; run `tputopo doctor` on each"
               : logged->message->fix});
    }
  }

  static constexpr int most_slices = 4096;

  const JobLogs& logs_;
  const bool is_whole_job_;
  std::map<WorkerName, LoggedWorker> named_;
  std::vector<LoggedWorker> unnamed_;
  std::vector<std::pair<const LogEntry*, const JobEnd*>> ends_;
  int hosts_ = 1;  ///< Of one slice.
  int slices_ = 1;
  bool knows_size_ = false;
};

}  // namespace

void judge_logs(const JobLogs& logs, bool is_whole_job) {
  if (!logs.entries.empty()) LogJudge{logs, is_whole_job}.run();
}

}  // namespace tputopo::detail
