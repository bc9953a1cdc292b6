// The check of all environments of one job.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tputopo/check/environment.hpp"
#include "tputopo/check/shared_hosts.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// Gathers the dumps of a job. It keeps each distinct value once, because every dump repeats the same long
/// lists.
class JobCheck {
 public:
  /// `findings` must last until run(). A dump that says nothing of TPUs is no part of the job.
  /// `others` are values that are no variables, under the names that job_rules.hpp has for those. `of_job`
  /// takes what is no fault of this member.
  void add(const EnvironmentFacts& facts, std::string_view label, Findings& findings, Findings& of_job,
           Evidence evidence = Evidence::environment, std::initializer_list<StatedText> others = {}) {
    if (!facts.about_tpus() && evidence == Evidence::environment) return;
    Member& member = members_.emplace_back();
    member.evidence = evidence;
    const std::optional<Position> first = DumpAccess::first_tpu_variable(*facts.dump);
    if (first) member.where = *first;
    for (const StatedText& other : others) keep(other, member);
    member.label = label;
    member.findings = &findings;
    member.of_job = &of_job;
    for (const std::string_view name : same_in_a_job) {
      if (name != "ACCELERATOR_TYPE" || facts.accelerator.name == name) keep(facts.find(name), member);
    }
    for (const std::string_view name : same_in_a_slice) keep(facts.find(name), member);
    keep(facts.find("JAX_PROCESS_ID"), member);
    keep(facts.visible(), member);
    if (facts.visible()) member.visible = *member.values.back();

    StatedNumber rank = facts.rank;
    if (rank && facts.process_bounds) rank.value = *rank % facts.process_bounds->product();
    member.id = rank.otherwise(facts.xrt_ordinal).otherwise(facts.task).otherwise(facts.worker);
    member.slices = facts.slices;
    member.slice_id = facts.slice_id.value.value_or(0);
    member.processes = facts.processes();
    // Under a host's own variables, the worker id counts hosts even if the process bounds count chips.
    const bool by_host = member.id.name == facts.worker.name && !facts.addresses && facts.host_places();
    member.ids = facts.xrt_hosts ? facts.xrt_hosts.value : (by_host ? facts.host_places() : member.processes);
    place_on_host(facts, member);
    member.grid = facts.grid() ? facts.grid().where : member.id.where;
  }

  void run() const {
    Members all;
    std::vector<Members> by_peers;
    Tally numbers;
    for (const Member& member : members_) {
      all.push_back(&member);
      int& number = numbers[tally_key(member.peers())];
      if (number == 0) by_peers.emplace_back();
      if (number == 0) number = static_cast<int>(by_peers.size());
      by_peers[static_cast<std::size_t>(number) - 1].push_back(&member);
    }
    check_shared_chips(all);
    if (const std::vector<Members> jobs = jobs_within_hosts(all); !jobs.empty()) {
      for (const Members& job : jobs) JobRules{job}.run();
      return;
    }
    if (!are_separate_jobs(by_peers)) {
      if (!all.empty()) JobRules{all}.run();
      return;
    }
    all[0]->findings->add(Severity::note, Code::part_of_slice, all[0]->peers().where,
                          {"these are ", by_peers.size(), " complete jobs on separate hosts"},
                          {"they will never meet"}, {join_as_slices, "; sub-slices need nothing"});
    for (const Members& job : by_peers) JobRules{job}.run();
  }

 private:
  void place_on_host(const EnvironmentFacts& facts, Member& member) {
    member.devices = opened_halves(facts);
    member.selection = {std::nullopt, facts.visible().name, facts.visible().where};
    if (!facts.addresses || member.visible.empty() ||
        !in_range(member.id.value.value_or(0), size_of(facts.addresses)))
      return;
    const std::string_view host =
        host_of((*facts.addresses)[static_cast<std::size_t>(member.id.value.value_or(0))]);
    member.is_local = size_of(facts.addresses) <= maxima.devices_per_host &&
                      host_runs(facts.addresses).size() == 1 && is_loopback(host);
    const Text<300> key{member.slice_id, "/", member.is_local ? "localhost" : host};
    member.host = values_.try_emplace(std::string{key.view()}).first->first;
  }

  void keep(StatedText value, Member& member) {
    if (!value) return;
    value.value = values_.try_emplace(std::string{*value}).first->first;
    member.values.push_back(value);
  }

  /// As the sub-slices of one slice are.
  static bool are_separate_jobs(const std::vector<Members>& by_peers) {
    Members leaders;
    for (const Members& job : by_peers) {
      const Member& leader = *leaders.emplace_back(job.front());
      if (!leader.peers() || !leader.slices.absent() || job.size() == 1 ||
          leader.ids != static_cast<int>(job.size()))
        return false;
    }
    return leaders.size() > 1 && shared_host(leaders).empty();
  }

  std::vector<Member> members_;
  std::map<std::string, bool> values_;
};

}  // namespace detail

/// A report for each Dump of one job, given in any container: its own findings, then those across the dumps
/// that show in it. Ids must be unique and complete, and lists equal.
template <class Dumps = std::initializer_list<Dump>>
std::vector<Report> check_together(const Dumps& dumps, const std::optional<Slice>& slice = std::nullopt) {
  std::vector<detail::Findings> outputs(std::size(dumps));
  detail::JobCheck job;
  std::size_t index = 0;
  for (const Dump& dump : dumps) {
    detail::Findings& findings = outputs[index];
    const ShortText number{"dump ", index++};
    job.add(detail::check_given_dump(dump, slice, findings),
            dump.label().empty() ? number.view() : dump.label(), findings, findings);
  }
  job.run();
  std::vector<Report> reports;
  reports.reserve(outputs.size());
  for (detail::Findings& findings : outputs) reports.push_back(findings.take());
  return reports;
}

TPUTOPO_END_NAMESPACE
