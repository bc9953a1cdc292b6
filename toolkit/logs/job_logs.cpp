#include <algorithm>
#include <map>
#include <set>

#include "logs/culprit.hpp"
#include "logs/job_logs.hpp"
#include "tputopo/core/concat.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

using LogEntry = JobLogs::Entry;

class LogJudge {
 public:
  LogJudge(const JobLogs& logs, bool is_whole_job) : logs_(logs), table_(logs), is_whole_job_(is_whole_job) {}

  void run() const {
    const bool has_other_lists = report_other_lists();
    const std::optional<Lead> lead = find_culprit(table_, logs_.has_all);
    const bool is_absent = lead && lead->kind == Lead::Kind::absent;
    if (is_whole_job_ && logs_.has_all) report_silent(is_absent, is_absent && lead->identifies);
    // Where the others only wait for one that is elsewhere, who gave up first says nothing.
    if (lead && !is_absent && (!has_other_lists || lead->kind == Lead::Kind::named)) report_failure(*lead);
    if ((lead && (is_whole_job_ || !is_absent)) || has_other_lists) return;
    report_common_fault();
    report_followers();
    if (!is_whole_job_ || logs_.has_environments || table_.logged() < table_.size() || table_.logged() < 2)
      return;
    const LogEntry& first = logs_.entries.front();
    first.diagnostics->findings.incomplete(first.log.first, {"all ", table_.logged(), " workers logged"},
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
      for (const LoggedWorker& worker : table_.workers) {
        for (const LogEntry* entry : worker.entries) {
          if (worker.name && entry->log.end) visit(*worker.name, *entry, *entry->log.end);
        }
      }
    };
    std::map<int, std::map<std::string_view, int>> votes;
    std::map<int, std::string_view> usual;
    for_each_end([&](const WorkerName& name, const LogEntry&, const JobEnd& end) {
      std::map<std::string_view, int>& own = votes[name.slice];
      if (++own[end.list_digest] > own[usual[name.slice]]) usual[name.slice] = end.list_digest;
    });
    bool found = false;
    for_each_end([&](const WorkerName& name, const LogEntry& entry, const JobEnd& end) {
      const std::string_view theirs = usual[name.slice];
      if (theirs == end.list_digest) return;
      found = true;
      std::map<std::string_view, int>& own = votes[name.slice];
      entry.diagnostics->findings.add(
          gravity(own[theirs] > own[end.list_digest]), Code::workers_disagree, end.where,
          {table_.names_of({name}, 1), " (", end.host, ") had the host list #", end.list_digest},
          {Counted{own[theirs], "other"}, " had #", theirs},
          {"give every worker the same hosts, in the same order"});
    });
    return found;
  }

  void report_silent(bool others_wait, bool is_sure) const {
    const std::size_t logged = table_.logged();
    if (logged == 0 || logged >= table_.size() || (!table_.knows_size() && logged == 1)) return;
    // libtpu's summaries have been counted as environments.
    std::set<const Diagnostics*> seen;
    for (const LogEntry& entry : logs_.entries) {
      if (seen.insert(entry.diagnostics).second && entry.diagnostics->has(Code::missing_process)) return;
    }
    const std::vector<WorkerName> silent = table_.silent();
    const LogEntry& first = *table_.workers.front().entries.front();
    first.diagnostics->findings.add(
        gravity(is_sure), Code::missing_process, first.log.first,
        {logged, " of ", table_.knows_size() ? "" : "at least ", table_.size(), " workers logged"},
        {silent.empty() ? "nothing says which did not"
                        : table_.names_of(silent, table_.size() - logged) + " did not",
         others_wait ? ", and the others only waited" : ""},
        {"start the program on every worker; if it was, add the logs that are missing"});
  }

  /// At the worker's own lines if it has any, and else at the line that blames it.
  void report_failure(const Lead& lead) const {
    const LoggedWorker& own = lead.workers.front();
    const LogEntry* entry = own.entries.empty() ? lead.witness.entry : own.entries.front();
    Position where = own.entries.empty() ? lead.witness.logged->where : entry->log.first;
    std::vector<std::string> signs;
    std::string_view fix =
        "read the end of its log; if that shows nothing, look for a pre-emption or for a lack of host memory";
    const LogEntry* ended = is_held_up(own) ? nullptr : own.with_status();
    if (const Saying fault = fault_of(own, /*even_if_doubtful=*/!is_held_up(own))) {
      const LogMessage& message = *fault.logged->message;
      const bool is_known = message.role == LogRole::fails || message.role == LogRole::strays;
      signs.push_back(is_known ? concat({"says ", Quoted{trim(message.fragment)}})
                               : std::string{message.cause});
      std::tie(entry, where, fix) = std::tuple{fault.entry, fault.logged->where, message.fix};
    } else if (ended != nullptr && (own.has_own_lines() || lead.sign.empty())) {
      signs.push_back(concat({"ended with status ", *ended->log.status}));
      std::tie(entry, where) = std::pair{ended, ended->log.status_at};
    } else if (lead.sign.empty()) {
      signs.emplace_back("logged no error, as when a process is killed or stuck");
    }
    if (!lead.sign.empty()) signs.emplace_back(lead.sign);

    std::vector<WorkerName> names;
    for (const LoggedWorker& worker : lead.workers) {
      if (worker.name) names.push_back(*worker.name);
    }
    const bool others_wait =
        is_held_up(table_.anyone) || std::count_if(table_.workers.begin(), table_.workers.end(), is_held_up) >
                                         std::count_if(lead.workers.begin(), lead.workers.end(), is_held_up);
    entry->diagnostics->findings.add(
        gravity(lead.identifies), Code::worker_failed, where,
        {names.empty() ? "the worker of this log" : table_.names_of(names, names.size()),
         lead.identifies ? " failed first: " : " may have failed first: ", names.size() > 1 ? "one " : "it ",
         listed(signs, ", and ")},
        {others_wait ? "the others only followed" : "the others show no such fault",
         table_.knows_size() && table_.logged() > 0
             ? concat({" (", table_.logged(), " of ", table_.size(), " workers logged)"})
             : ""},
        {fix});
  }

  /// The known faults are explained in each file. An exception is worth a word only if several workers have
  /// one.
  void report_common_fault() const {
    std::vector<Saying> faults;
    for (const LoggedWorker& worker : table_.workers) {
      const Saying fault = fault_of(worker, /*even_if_doubtful=*/!is_held_up(worker));
      const LogRole role = fault ? fault.logged->message->role : LogRole::fails;
      if (role == LogRole::raises || role == LogRole::crashes) faults.push_back(fault);
    }
    if (faults.size() < 2) return;
    const LoggedMessage& first = *faults.front().logged;
    faults.front().entry->diagnostics->findings.warning(
        Code::startup_error, first.where, {"the job should run"},
        {faults.size() == table_.logged() ? "all " : "", faults.size(), " workers ", first.message->cause},
        {first.message->fix});
  }

  /// With nobody to blame, each file gets the most telling sign that it waited: the first in the table.
  void report_followers() const {
    std::map<Findings*, const LoggedMessage*> by_file;
    const auto add = [&](const LoggedWorker& worker) {
      for (const LogEntry* entry : worker.entries) {
        for (const LoggedMessage& logged : entry->log.messages) {
          if (!is_told_only_with_no_culprit(*logged.message) ||
              logged.standing == LoggedMessage::Standing::passed)
            continue;
          const LoggedMessage*& best = by_file[&entry->diagnostics->findings];
          if (best == nullptr || logged.message < best->message) best = &logged;
        }
      }
    };
    std::for_each(table_.workers.begin(), table_.workers.end(), add);
    add(table_.anyone);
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
  const WorkerTable table_;
  const bool is_whole_job_;
};

}  // namespace

void judge_logs(const JobLogs& logs, bool is_whole_job) {
  if (!logs.entries.empty()) LogJudge{logs, is_whole_job}.run();
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
