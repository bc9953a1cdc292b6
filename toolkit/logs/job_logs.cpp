#include "logs/job_logs.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "logs/details.hpp"
#include "logs/worker_table.hpp"
#include "tputopo/core/concat.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

using LogEntry = JobLogs::Entry;
using MessageRole = LogMessage::Role;

class LogJudge {
 public:
  LogJudge(const JobLogs& logs, bool is_whole_job)
      : logs_(logs), workers_(logs), is_whole_job_(is_whole_job) {}

  void run() const {
    bool is_explained = report_other_lists();
    if (is_whole_job_ && report_silent()) is_explained = true;
    // Where the others only wait for one that never came or is elsewhere, who gave up first says nothing.
    if (report_blamed() || (!is_explained && report_first_fault()) || is_explained) return;
    report_followers();
    const LogEntry& first = logs_.entries.front();
    if (!is_whole_job_ || logs_.has_environments || workers_.logged() < workers_.size() ||
        workers_.logged() < 2)
      return;
    first.diagnostics->findings.incomplete(first.log.first, {"all ", workers_.logged(), " workers logged"},
                                           {"no line shows that one failed before the others"},
                                           {"if the job hangs, run `tputopo doctor` on each"});
  }

 private:
  [[nodiscard]] Severity gravity(bool is_sure) const {
    return is_whole_job_ && is_sure ? Severity::error : Severity::warning;
  }

  /// Each slice's lists are held to the one that most of its workers had.
  [[nodiscard]] bool report_other_lists() const {
    const auto for_each_end = [&](const auto& visit) {
      for (const auto& worker : workers_.named) {
        for (const LogEntry* entry : worker.second.entries) {
          for (const JobEnd& end : entry->log.ends) visit(worker.first, *entry, end);
        }
      }
    };
    std::map<int, std::map<std::string_view, int>> votes;
    std::map<int, std::string_view> usual;
    for_each_end([&](WorkerName name, const LogEntry&, const JobEnd& end) {
      std::map<std::string_view, int>& own = votes[name.slice];
      if (++own[end.list_digest] > own[usual[name.slice]]) usual[name.slice] = end.list_digest;
    });
    bool found = false;
    for_each_end([&](WorkerName name, const LogEntry& entry, const JobEnd& end) {
      const std::string_view theirs = usual[name.slice];
      if (theirs == end.list_digest) return;
      found = true;
      entry.diagnostics->findings.add(
          gravity(true), Code::workers_disagree, end.where,
          {workers_.names_of({name}, 1), " (", end.host, ") had the host list #", end.list_digest},
          {Counted{votes[name.slice][theirs], "other"}, " had #", theirs},
          {"give every worker the same hosts, in the same order"});
    });
    return found;
  }

  /// True if that explains why the others stopped.
  [[nodiscard]] bool report_silent() const {
    const std::size_t logged = workers_.logged();
    if (logged == 0 || logged >= workers_.size() || (!workers_.knows_size() && logged == 1)) return false;
    // libtpu's summaries have been counted as environments.
    std::set<const Diagnostics*> seen;
    for (const LogEntry& entry : logs_.entries) {
      if (seen.insert(entry.diagnostics).second && entry.diagnostics->has(Code::missing_process)) return true;
    }
    const std::vector<WorkerName> silent = workers_.silent();
    const LogEntry& first = logs_.entries.front();
    const bool others_wait = workers_.followers() > 0;
    first.diagnostics->findings.add(
        gravity(others_wait), Code::missing_process, first.log.first,
        {logged, " of ", workers_.knows_size() ? "" : "at least ", workers_.size(), " workers logged"},
        {silent.empty() ? "nothing says which did not"
                        : workers_.names_of(silent, workers_.size() - logged) + " did not",
         others_wait ? ", and the others only waited" : ""},
        {"start the program on every worker; if it was, add the logs that are missing"});
    return others_wait;
  }

  /// The first that JAX's coordinator names. Later it names those that it has stopped itself.
  [[nodiscard]] bool report_blamed() const {
    for (const LogEntry& entry : logs_.entries) {
      for (const LoggedMessage& logged : entry.log.messages) {
        if (logged.message->role != MessageRole::blames) continue;
        std::vector<WorkerName> blamed;
        for (const int task : tasks_blamed_in(logged)) blamed.push_back(workers_.worker_of_task(task));
        if (blamed.empty()) continue;
        report_failure(blamed, logged.message->cause, true, {&entry, &logged});
        return true;
      }
    }
    return false;
  }

  [[nodiscard]] Saying fault_of(WorkerName name) const { return workers_.named.at(name).own_fault(); }

  /// A fault of the program or of the launch shows on every worker, and then none is to blame.
  [[nodiscard]] bool report_common_fault(const std::vector<WorkerName>& faulty) const {
    const Saying first = fault_of(faulty.front());
    const auto is_alike = [&](WorkerName name) {
      const Saying own = fault_of(name);
      return own && first ? own.logged->message == first.logged->message : !own && !first;
    };
    if (faulty.size() < (workers_.logged() == 0 ? workers_.size() : workers_.logged()) ||
        !std::all_of(faulty.begin(), faulty.end(), is_alike))
      return false;
    if (first && first.logged->message->role == MessageRole::stumbles) {
      first.entry->diagnostics->findings.warning(
          Code::startup_error, first.logged->where, {"the job should run"},
          {"all ", faulty.size(), " workers ", first.logged->message->cause}, {first.logged->message->fix});
    }
    return true;
  }

  [[nodiscard]] bool report_first_fault() const {
    if (workers_.named.empty() || workers_.logged() == 1 || workers_.size() == 1) return false;
    std::vector<WorkerName> faulty;
    std::vector<WorkerName> quiet;
    bool has_status = false;
    bool another_stopped = false;
    for (const auto& [name, worker] : workers_.named) {
      const bool ended_alone = worker.with_status() != nullptr && !worker.follows();
      if (worker.own_fault() || ended_alone) faulty.push_back(name);
      if (!worker.follows()) quiet.push_back(name);
      has_status = has_status || ended_alone;
      // One that only waits may yet go on.
      another_stopped = another_stopped || worker.first({MessageRole::follows});
    }
    if (faulty.empty()) {
      if (quiet.size() != 1 || workers_.followers() == 0) return false;
      report_failure(quiet, "logged no error, as when a process is killed or stuck", another_stopped, {});
      return true;
    }
    if (report_common_fault(faulty)) return false;
    const auto is_timed = [&](WorkerName name) {
      return fault_of(name) && !fault_of(name).logged->time.empty();
    };
    const auto is_earlier = [&](WorkerName a, WorkerName b) {
      return fault_of(a).logged->time < fault_of(b).logged->time;
    };
    if (std::all_of(faulty.begin(), faulty.end(), is_timed))
      faulty = {*std::min_element(faulty.begin(), faulty.end(), is_earlier)};
    if (faulty.size() == workers_.size()) return false;
    report_failure(faulty, {}, workers_.followers() > 0 || has_status, {});
    return true;
  }

  /// At the worker's own lines if it has any, and else at the line that blames it.
  void report_failure(const std::vector<WorkerName>& workers, std::string_view sign, bool is_sure,
                      Saying witness) const {
    const auto found = workers_.named.find(workers.front());
    const LoggedWorker own = found != workers_.named.end() ? found->second : LoggedWorker{};
    const LogEntry* entry = own.entries.empty() ? witness.entry : own.entries.front();
    Position where = own.entries.empty() ? witness.logged->where : entry->log.first;
    std::vector<std::string> signs;
    std::string_view fix =
        "read the end of its log; if that shows nothing, look for a pre-emption or for a lack of host memory";
    const Saying known = own.first({MessageRole::fails});
    if (const Saying fault = known ? known : own.first({MessageRole::stumbles})) {
      const LogMessage& message = *fault.logged->message;
      signs.push_back(known ? concat({"says ", Quoted{message.fragment}}) : std::string{message.cause});
      std::tie(entry, where, fix) = std::tuple{fault.entry, fault.logged->where, message.fix};
    } else if (const LogEntry* ended = own.with_status()) {
      signs.push_back(concat({"ended with status ", *ended->log.status}));
      std::tie(entry, where) = std::pair{ended, ended->log.status_at};
    }
    if (!sign.empty()) signs.emplace_back(sign);
    std::size_t others = workers_.followers();
    for (const WorkerName name : workers)
      others -= others > 0 && workers_.named.count(name) != 0 && workers_.named.at(name).follows() ? 1U : 0U;
    entry->diagnostics->findings.add(
        gravity(is_sure), Code::worker_failed, where,
        {workers_.names_of(workers, workers.size()), is_sure ? " failed first: " : " may have failed first: ",
         workers.size() > 1 ? "one " : "it ", listed(signs, ", and ")},
        {others == 0 ? "the others show no such fault" : "the others only followed",
         workers_.knows_size() && workers_.logged() > 0
             ? concat({" (", workers_.logged(), " of ", workers_.size(), " workers logged)"})
             : ""},
        {fix});
  }

  /// With nobody to blame, each file gets the most telling sign that it waited: the first in the table.
  void report_followers() const {
    std::map<Findings*, const LoggedMessage*> by_file;
    for (const LogEntry& entry : logs_.entries) {
      for (const LoggedMessage& logged : entry.log.messages) {
        if (logged.message->role != MessageRole::follows) continue;
        const LoggedMessage*& best = by_file[&entry.diagnostics->findings];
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

  const JobLogs& logs_;
  const WorkerTable workers_;
  const bool is_whole_job_;
};

}  // namespace

void judge_logs(const JobLogs& logs, bool is_whole_job) {
  if (!logs.entries.empty()) LogJudge{logs, is_whole_job}.run();
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
