#include <algorithm>

#include "doctor/job_hosts.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

using JobHost = JobHosts::Host;
using HostGroup = std::vector<const JobHost*>;

template <class Test>
HostGroup hosts_where(const HostGroup& hosts, const Test& test) {
  HostGroup found;
  std::copy_if(hosts.begin(), hosts.end(), std::back_inserter(found),
               [&](const JobHost* host) { return test(*host); });
  return found;
}

/// The value that more than half have.
template <class Key>
auto usual_among(const HostGroup& hosts, const Key& key) -> std::optional<decltype(key(*hosts[0]))> {
  std::map<decltype(key(*hosts[0])), std::size_t> votes;
  for (const JobHost* host : hosts) {
    if (2 * ++votes[key(*host)] > hosts.size()) return key(*host);
  }
  return std::nullopt;
}

/// The variables may come from a launcher, which only those of a running job show.
void check_slice_count(const HostGroup& hosts, int slices) {
  const HostGroup odd =
      hosts_where(hosts, [&](const JobHost& host) { return host.num_slices.value_or(1) != slices; });
  if (odd.empty()) return;
  const JobHost& first = *odd.front();
  (odd.size() == 1 ? first.findings : first.of_job)
      ->add(first.num_slices || first.shows_job_variables ? Severity::error : Severity::warning,
            Code::multislice, first.where, {"the job has ", Counted{slices, "slice"}},
            {"MEGASCALE_NUM_SLICES is ", first.num_slices ? concat({*first.num_slices}) : "not set", " on ",
             odd.size(), " of ", hosts.size(), " hosts"},
            {"start the job with `tputopo exec --num-slices ", slices,
             "`, which sets the MEGASCALE variables"});
}

bool report_frozen(const JobHost& host) {
  const std::optional<HostProcess>& frozen = host.running.frozen;
  if (!frozen) return false;
  const bool is_defunct = frozen->state == "Z";
  host.findings->error(
      is_defunct ? Code::chip_busy : Code::worker_failed, host.where,
      {process_name(*frozen), is_defunct ? " is defunct, and still has the chips" : " is stopped"},
      {"the other hosts wait for it"},
      {is_defunct ? "" : concat({"let it go on with `kill -CONT ", frozen->pid, "`, or "}),
       host.running.how_to_stop()});
  return true;
}

constexpr int start_together = 15 * 60;

int lead_over(const HostProcess& own, const HostProcess& usual) {
  return own.age_seconds && usual.age_seconds ? *own.age_seconds - *usual.age_seconds : 0;
}

bool has_other_script(const HostProcess& own, const HostProcess& usual) {
  return !own.script.empty() && !usual.script.empty() && own.script != usual.script;
}

/// The hosts of a job start within minutes, and are asked within minutes.
bool is_same_job(const HostProcess& own, const HostProcess& usual) {
  const int lead = lead_over(own, usual);
  return lead <= 60 + usual.age_seconds.value_or(0) && std::abs(lead) <= start_together &&
         !has_other_script(own, usual);
}

/// Some frameworks run another program on their first host, so a name alone is no proof.
bool report_other_job(const JobHost& host, const HostProcess& usual, bool is_tie) {
  const HostProcess& own = *host.running.job;
  if (is_same_job(own, usual)) return false;
  const int lead = lead_over(own, usual);
  const bool is_older = lead > start_together || (has_other_script(own, usual) && lead > 60 && !is_tie);
  host.findings->add(is_older ? Severity::error : Severity::warning, Code::chip_busy, host.where,
                     {host.running.text(), " and ", history_text(own)},
                     {"the job on the other hosts ", history_text(usual)},
                     {"if it is no part of the job, ", host.running.how_to_stop(),
                      ", and start the job on all hosts again"});
  return true;
}

bool report_other_lists(const HostGroup& busy) {
  std::map<int, HostGroup> slices;
  for (const JobHost* host : busy) {
    if (host->list_digest != 0) slices[host->slice_id].push_back(host);
  }
  bool found = false;
  for (const auto& [id, hosts] : slices) {
    const std::optional<std::size_t> usual =
        usual_among(hosts, [](const JobHost& host) { return host.list_digest; });
    for (const JobHost* host : hosts) {
      if (!usual || host->list_digest == *usual) continue;
      found = true;
      host->findings->error(Code::workers_disagree, host->where,
                            {process_name(*host->running.job), " was started with a host list"},
                            {"the job on most other hosts has another"},
                            {"give every worker the same hosts, in the same order"});
    }
  }
  return found;
}

/// The one of middle age among those that run the usual script. Of two, it is the younger.
const HostProcess& usual_job(const HostGroup& busy) {
  const auto script_of = [](const JobHost& host) { return host.running.job->script; };
  const std::optional<std::string> script = usual_among(busy, script_of);
  HostGroup alike =
      hosts_where(busy, [&](const JobHost& host) { return !script || script_of(host) == *script; });
  const auto middle = alike.begin() + static_cast<std::ptrdiff_t>((alike.size() - 1) / 2);
  std::nth_element(alike.begin(), middle, alike.end(), [](const JobHost* a, const JobHost* b) {
    return a->running.job->age_seconds < b->running.job->age_seconds;
  });
  return *(*middle)->running.job;
}

/// With no more busy hosts than idle ones, those may as well have what an earlier job left.
void report_idle(const HostGroup& idle, const HostGroup& busy) {
  constexpr std::size_t most_named = 5;
  const JobHost& other = *busy.front();
  const bool is_most =
      busy.size() > idle.size() || (busy.size() == idle.size() && other.running.only_waits());
  for (std::size_t i = 0; i < std::min(idle.size(), most_named); ++i) {
    const JobHost& host = *idle[i];
    const bool is_last = i + 1 == most_named && idle.size() > most_named;
    host.findings->add(
        is_most && host.running.is_known ? Severity::error : Severity::warning, Code::idle_host, host.where,
        {host.running.is_known ? "no job runs here" : "no job shows here",
         is_last ? concat({", nor on ", idle.size() - most_named, " more hosts"}) : ""},
        {"one runs on ", busy.size(), " of the ", busy.size() + idle.size(), " hosts, and it waits for all"},
        {"read this host's log, and then start the job on all hosts again",
         is_most ? ""
                 : concat({"; if the other is left from an earlier job, ", other.running.how_to_stop(),
                           " there"})});
  }
}

/// Whether what the hosts run is left from earlier jobs: no two are at work on the usual one, or a later job
/// waits to start.
bool are_leftovers(const HostGroup& busy, const HostProcess& usual) {
  const HostGroup at_work = hosts_where(busy, [&](const JobHost& host) {
    return !host.running.frozen && is_same_job(*host.running.job, usual);
  });
  const auto is_later_job = [&](const JobHost* host) {
    return host->running.only_waits() && lead_over(usual, *host->running.job) > start_together;
  };
  return (busy.size() > 2 && at_work.size() < 2) || std::any_of(busy.begin(), busy.end(), is_later_job);
}

void compare_what_runs(const HostGroup& hosts) {
  const HostGroup busy = hosts_where(hosts, [](const JobHost& host) { return host.running.job.has_value(); });
  const HostGroup idle = hosts_where(hosts, [](const JobHost& host) { return !host.running.job; });
  if (busy.empty()) return;
  const HostGroup holding = hosts_where(busy, [](const JobHost& host) { return !host.running.only_waits(); });
  const HostProcess& usual = usual_job(busy);
  if (hosts.size() == 1 || (busy.size() < idle.size() && !holding.empty()) || are_leftovers(busy, usual)) {
    for (const JobHost* host : busy) report_holdings(host->running, host->where, *host->findings);
    return;
  }
  if (!idle.empty()) report_idle(idle, busy);
  const HostGroup alike = hosts_where(busy, [&](const JobHost& host) {
    return !report_frozen(host) && !report_other_job(host, usual, busy.size() == 2);
  });
  if (report_other_lists(alike) || alike.size() < hosts.size()) return;
  const std::string history = history_text(usual);
  hosts.front()->of_job->add(
      Severity::note, Code::chip_busy, hosts.front()->where,
      {"all ", hosts.size(), " hosts run one job", history.empty() ? "" : ", which ", history},
      {"none of them is the odd one out"},
      {"if it hangs, give the logs of all workers to `tputopo check --together`"});
}

}  // namespace

bool JobHosts::add(const std::string& identity, Host host) {
  const auto [known, is_new] =
      by_identity_.emplace(identity.empty() ? concat({hosts_.size()}) : identity, hosts_.size());
  if (is_new) {
    hosts_.push_back(std::move(host));
  } else {
    hosts_[known->second] = std::move(host);
  }
  return is_new;
}

void JobHosts::run(std::optional<int> num_slices) const {
  HostGroup all;
  HostGroup joined;
  for (const Host& host : hosts_) {
    all.push_back(&host);
    if (host.is_alone && num_slices.value_or(1) == 1) {
      report_holdings(host.running, host.where, *host.findings);
    } else {
      joined.push_back(&host);
    }
  }
  if (num_slices) check_slice_count(all, *num_slices);
  compare_what_runs(joined);
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
