#include <algorithm>

#include "logs/culprit.hpp"
#include "logs/details.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

using LeadKind = Lead::Kind;
using Leads = std::vector<Lead>;

Saying with_detail(const LoggedWorker& worker, LogDetail detail) {
  return worker.first([&](const LoggedMessage& one) { return one.message->detail == detail; });
}

bool has_only_doubtful_fault(const LoggedWorker& worker) {
  return fault_of(worker, true) && !fault_of(worker);
}

/// Whether a wait of its own has failed. A culprit that wakes gets the error of the barrier that it missed.
bool has_timed_out(const LoggedWorker& worker, const WorkerTable& table) {
  return static_cast<bool>(worker.first([&](const LoggedMessage& one) {
    const std::optional<Barrier> barrier =
        one.message->detail == LogDetail::barrier ? barrier_in(one) : std::nullopt;
    const auto is_self = [&](int task) { return worker.name && table.worker_of_task(task) == worker.name; };
    return one.message->role == LogRole::follows ||
           (barrier && std::none_of(barrier->absent.begin(), barrier->absent.end(), is_self));
  }));
}

template <class Test>
std::vector<LoggedWorker> those_that(const std::vector<LoggedWorker>& workers, const Test& test) {
  std::vector<LoggedWorker> found;
  std::copy_if(workers.begin(), workers.end(), std::back_inserter(found), test);
  return found;
}

/// Less those that are victims themselves.
std::vector<LoggedWorker> workers_of(const std::vector<int>& tasks, const WorkerTable& table,
                                     int of_tasks = 0) {
  std::vector<LoggedWorker> found;
  for (const int task : tasks) {
    const WorkerName name = table.worker_of_task(task, of_tasks);
    const auto is_same = [&](const LoggedWorker& one) { return one.name == name; };
    if (std::any_of(found.begin(), found.end(), is_same)) continue;
    const LoggedWorker* known = table.find(name);
    if (known == nullptr || !has_timed_out(*known, table))
      found.push_back(known != nullptr ? *known : LoggedWorker{name});
  }
  return found;
}

/// Whoever ends first comes to the Shutdown barrier first, so there the absent tasks may be the victims.
Lead lead_at_shutdown(const Barrier& barrier, Saying said, const WorkerTable& table) {
  if (barrier.reached > barrier.tasks / 2) {
    return {LeadKind::straggling, workers_of(barrier.absent, table, barrier.tasks), false,
            "was still at work when the others had ended", said};
  }
  Lead lead{LeadKind::alone, workers_of({barrier.first}, table, barrier.tasks), barrier.reached == 1,
            said.logged->message->cause, said};
  if (lead.workers.empty()) return lead;
  // It may have come because it gave up on another.
  const LoggedWorker lines = lead.workers.front().has_own_lines() ? lead.workers.front() : table.anyone;
  if (has_timed_out(lines, table)) lead.workers.clear();
  if (has_only_doubtful_fault(lines) || (lines.entries.empty() && barrier.tasks == 2))
    lead.identifies = false;
  return lead;
}

/// Whether the logs contradict the tasks that the coordinator names: their workers report the failure as the
/// victims do, while just one other is silent. The program may have numbered its tasks in another order than
/// its hosts.
bool are_contradicted(const Leads& leads, const WorkerTable& table) {
  const auto names_victims = [](const Lead& lead) {
    return lead.kind == LeadKind::named && std::all_of(lead.workers.begin(), lead.workers.end(), is_held_up);
  };
  return table.workers.size() > 2 && std::all_of(leads.begin(), leads.end(), names_victims) &&
         std::count_if(table.workers.begin(), table.workers.end(), std::not_fn(is_held_up)) == 1;
}

/// What the coordinator says in one log. Later it names those that it has stopped itself.
void add_words_of_coordinator(const LoggedWorker& speaker, const WorkerTable& table, Leads& leads) {
  for (const LogDetail detail : {LogDetail::tasks, LogDetail::barrier, LogDetail::shutdown}) {
    const Saying said = with_detail(speaker, detail);
    const std::optional<Barrier> barrier =
        said && detail != LogDetail::tasks ? barrier_in(*said.logged) : std::nullopt;
    if (!said || (detail != LogDetail::tasks && !barrier)) continue;
    Lead lead = detail == LogDetail::shutdown
                    ? lead_at_shutdown(*barrier, said, table)
                    : Lead{LeadKind::named,
                           barrier ? workers_of(barrier->absent, table, barrier->tasks)
                                   : workers_of(tasks_blamed_in(*said.logged), table),
                           true, said.logged->message->cause, said};
    lead.identifies = lead.identifies && table.knows_first_number();
    if (!lead.workers.empty()) leads.push_back(std::move(lead));
  }
}

/// The kind of lead that a worker's own log or status gives.
std::optional<LeadKind> own_fault_of(const LoggedWorker& worker, const WorkerTable& table) {
  const Saying fault = fault_of(worker);
  if (fault && fault.logged->message->role != LogRole::raises) return LeadKind::faulty;
  const JobLogs::Entry* ended = worker.with_status();
  const int status = ended == nullptr || is_held_up(worker) ? 0 : *ended->log.status;
  // SIGKILL, SIGSEGV and SIGBUS. Any other signal, a timeout (124) and ssh's 255 are how victims end.
  if (status == 137 || status == 139 || status == 135) return LeadKind::faulty;
  if (fault) return LeadKind::raised;
  // An exception has status 1, and among mixed lines it may be a victim's.
  const bool may_be_victim = has_only_doubtful_fault(worker.has_own_lines() ? worker : table.anyone);
  return status > 0 && status < 128 && status != 124 && !may_be_victim ? std::optional{LeadKind::ended}
                                                                       : std::nullopt;
}

/// Of several, the one that is first by more than clocks differ.
void keep_earliest(std::vector<LoggedWorker>& workers) {
  const auto time_of = [](const LoggedWorker& worker) {
    const Saying fault = fault_of(worker);
    return fault ? fault.logged->time : std::nullopt;
  };
  if (workers.size() < 2 || !std::all_of(workers.begin(), workers.end(), time_of)) return;
  const LogTime origin = *time_of(workers.front());
  const auto age = [&](const LoggedWorker& one) { return time_of(one)->since(origin); };
  std::vector<LoggedWorker> sorted = workers;
  std::sort(sorted.begin(), sorted.end(), [&](const auto& a, const auto& b) { return age(a) < age(b); });
  if (age(sorted[1]) - age(sorted[0]) > most_clock_skew) workers = {sorted[0]};
}

void add_own_faults(const WorkerTable& table, Leads& leads) {
  const auto held_up =
      static_cast<std::size_t>(std::count_if(table.workers.begin(), table.workers.end(), is_held_up));
  for (const LeadKind kind : {LeadKind::faulty, LeadKind::raised, LeadKind::ended}) {
    std::vector<LoggedWorker> faulty =
        those_that(table.workers, [&](const LoggedWorker& one) { return own_fault_of(one, table) == kind; });
    // A fault of the program or of the launch shows on every worker, and then none is to blame.
    const std::size_t all = table.logged() == 0 ? table.size() : table.logged();
    if (faulty.empty() || faulty.size() == all) continue;
    const std::size_t count = faulty.size();
    keep_earliest(faulty);
    if (kind != LeadKind::faulty && faulty.size() > 1 && 2 * faulty.size() > all) continue;
    const bool has_status = faulty.front().with_status() != nullptr;
    const bool others_wait = held_up + (is_held_up(faulty.front()) ? 0 : 1) == all;
    const bool is_borne_out =
        kind == LeadKind::faulty ? held_up > 0 || has_status : count == 1 && (others_wait || has_status);
    leads.push_back({kind, std::move(faulty), is_borne_out});
  }
}

/// A worker that shows nothing, while all the others show that they wait.
void add_odd_one_out(const WorkerTable& table, Leads& leads) {
  const auto all_others = [&](LogDetail detail) {
    return std::all_of(table.workers.begin(), table.workers.end(),
                       [&](const LoggedWorker& one) { return !is_held_up(one) || with_detail(one, detail); });
  };
  const std::vector<LoggedWorker> quiet = those_that(table.workers, std::not_fn(is_held_up));
  if (table.logged() == 0 || quiet.size() == table.logged()) return;
  if (table.logged() < table.size()) {
    std::vector<LoggedWorker> absent;
    for (const WorkerName& name : table.silent()) absent.push_back({name});
    const bool is_one = table.logged() + 1 == table.size() && table.knows_first_number() &&
                        (table.anyone.entries.empty() || !is_held_up(table.anyone));
    if (quiet.empty()) leads.push_back({LeadKind::absent, absent, is_one && all_others(LogDetail::start)});
  } else if (quiet.size() == 1) {
    const bool is_coordinator = quiet.front().name == table.worker_of_task(0) && table.knows_first_number() &&
                                all_others(LogDetail::coordinator);
    leads.push_back({LeadKind::quiet, quiet, is_coordinator,
                     is_coordinator ? "runs JAX's coordinator, which the others lost" : ""});
  }
}

bool share_a_worker(const Lead& a, const Lead& b) {
  const auto is_same = [](const LoggedWorker& x, const LoggedWorker& y) {
    return x.name ? x.name == y.name : x.entries == y.entries;
  };
  return std::find_first_of(a.workers.begin(), a.workers.end(), b.workers.begin(), b.workers.end(),
                            is_same) != a.workers.end();
}

/// The strongest lead that identifies names the culprit, or else the strongest of all. It is no longer sure
/// if one as strong names another worker, or if another worker has a fault that identifies. Only the
/// coordinator's word stands against those.
Lead weigh(const Leads& leads) {
  const auto strongest = std::min_element(leads.begin(), leads.end(), [](const Lead& a, const Lead& b) {
    return std::pair{!a.identifies, a.kind} < std::pair{!b.identifies, b.kind};
  });
  Lead best = *strongest;
  for (const Lead& other : leads) {
    const bool can_object = other.kind <= best.kind || (best.kind != LeadKind::named && other.identifies &&
                                                        other.kind <= LeadKind::raised);
    if (can_object && &other != &*strongest && !share_a_worker(best, other)) best.identifies = false;
  }
  return best;
}

}  // namespace

Saying fault_of(const LoggedWorker& worker, bool even_if_doubtful) {
  for (const LogRole role : {LogRole::strays, LogRole::fails, LogRole::crashes, LogRole::raises}) {
    const Saying fault = worker.first([&](const LoggedMessage& one) {
      return one.message->role == role &&
             (even_if_doubtful || one.standing == LoggedMessage::Standing::holds);
    });
    if (fault) return fault;
  }
  return {};
}

bool is_held_up(const LoggedWorker& worker) {
  return static_cast<bool>(worker.first([](const LoggedMessage& one) {
    return one.message->role == LogRole::waits || one.message->is_final();
  }));
}

std::optional<Lead> find_culprit(const WorkerTable& table, bool has_all) {
  Leads leads;
  for (const LoggedWorker& worker : table.workers) add_words_of_coordinator(worker, table, leads);
  add_words_of_coordinator(table.anyone, table, leads);
  if (are_contradicted(leads, table)) leads.clear();
  if (table.size() > 1 && table.logged() != 1) add_own_faults(table, leads);
  if (has_all) add_odd_one_out(table, leads);
  return leads.empty() ? std::nullopt : std::optional{weigh(leads)};
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
