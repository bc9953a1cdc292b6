// The check of all environments of one job.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "tputopo/check/environment.hpp"

namespace tputopo {
namespace detail {

/// One process's dump, and where its findings go.
struct Member {
  EnvironmentFacts facts;
  std::string_view label;  ///< What the others' findings call it.
  Findings* findings;
};

/// What tells a process from the others of its slice.
inline StatedNumber identity_of(const EnvironmentFacts& facts) {
  StatedNumber rank = facts.rank;
  if (rank && facts.process_bounds) rank.value = *rank % facts.process_bounds->product();
  return rank.otherwise(facts.xrt_ordinal).otherwise(facts.task).otherwise(facts.worker);
}

inline void check_agreement(const Member& member, const Member& first,
                            std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    const StatedText own = member.facts.find(name);
    const StatedText theirs = first.facts.find(name);
    if (!own || !theirs || *own == *theirs) continue;
    // Two spellings of one slice agree.
    if (contains(name, "ACCELERATOR") && parse(*own) && parse(*theirs) && *parse(*own) == *parse(*theirs))
      continue;
    member.findings->error(Code::workers_disagree, own.where, {said(own)},
                           {first.label, " has ", Quoted{*theirs}},
                           {"give every worker the same value, with lists in the same order"});
  }
}

/// `Members` is a container of Member, not empty. As a template it costs an include nothing until it is used.
template <class Members>
class JobCheck {
  using Holders = std::vector<typename Members::const_pointer>;

 public:
  explicit JobCheck(const Members& members) : members_(members), first_(widest(members)) {
    const EnvironmentFacts& facts = first_.facts;
    const int slices = facts.slices.value.value_or(1);
    slices_ = is_slice_count(slices) ? slices : 1;
    // Under a host's own variables, the worker id counts hosts even if the process bounds count chips.
    const bool by_host =
        identity_of(facts).name == facts.worker.name && !facts.addresses && facts.host_places();
    each_ = by_host ? facts.host_places() : facts.processes();
    if (facts.xrt_hosts) each_ = facts.xrt_hosts.value;
    holders_.resize(static_cast<std::size_t>(slices_));
    first_of_slice_.resize(holders_.size());
  }

  void run() {
    for (const Member& member : members_) {
      check_agreement(member, first_,
                      {"TPU_ACCELERATOR_TYPE", "TPU_TOPOLOGY", "TPU_HOST_BOUNDS", "HOST_BOUNDS",
                       "TPU_CHIPS_PER_HOST_BOUNDS", "TPU_PROCESS_BOUNDS", "TPU_CHIPS_PER_PROCESS_BOUNDS",
                       "TORCH_TPU_TOPOLOGY", "XRT_SHARD_WORLD_SIZE", "XRT_MESH_SERVICE_ADDRESS",
                       "MEGASCALE_NUM_SLICES", "MEGASCALE_COORDINATOR_ADDRESS"});
      check_same_job(member);
      if (member.facts.accelerator.name == "ACCELERATOR_TYPE")
        check_agreement(member, first_, {"ACCELERATOR_TYPE"});
    }
    if (each_ == 1 && slices_ == 1) return check_independent();
    for (const Member& member : members_) place(member);
    if (each_) check_complete();
    check_slices_apart();
  }

 private:
  static long long size_of_job(const Member& member) {
    return static_cast<long long>(member.facts.slices.value.value_or(1)) *
           member.facts.processes().value_or(1);
  }

  /// The one that the others are compared with: a worker that lost a variable sees a smaller job, not a
  /// larger.
  static const Member& widest(const Members& members) {
    const Member* found = &members.front();
    for (const Member& member : members) found = size_of_job(member) > size_of_job(*found) ? &member : found;
    return *found;
  }

  /// Catches a variable that only one side has, such as one left over from another launch.
  void check_same_job(const Member& member) const {
    const EnvironmentFacts& facts = member.facts;
    const bool comparable = facts.processes() && first_.facts.processes() && !facts.slices.unreadable;
    if (!comparable || size_of_job(member) == size_of_job(first_) ||
        member.findings->report().has("workers-disagree"))
      return;
    member.findings->error(Code::workers_disagree,
                           facts.grid() ? facts.grid().where : identity_of(facts).where,
                           {"this environment describes a job of ", Counted{size_of_job(member), "process"}},
                           {first_.label, " describes one of ", size_of_job(first_)},
                           {"look for bounds or MEGASCALE variables that only one of them has"});
  }

  void check_slices_apart() const {
    std::vector<std::string_view> hosts;
    for (const Member* leader : first_of_slice_) {
      if (leader == nullptr || !leader->facts.hosts) continue;
      const std::vector<std::string_view> own = host_runs(leader->facts.hosts);
      if (!repeated_entry(own).empty()) return;  // Reported with that environment.
      for (const std::string_view host : own) {
        if (host != "localhost") hosts.push_back(host);
      }
    }
    const std::string_view shared = repeated_entry(hosts);
    if (shared.empty()) return;
    first_.findings->error(Code::duplicate_host, first_.facts.hosts.where,
                           {"two slices list ", Quoted{shared}}, {"a host belongs to one slice"},
                           {"give each slice its own hosts"});
  }

  /// Jobs of one process each, as `split` makes them, have no ids to compare.
  void check_independent() const {
    if (members_.size() == 1) return;
    const StatedText visible = first_.facts.find("TPU_VISIBLE_CHIPS");
    if (visible && visible.value != members_[1].facts.find("TPU_VISIBLE_CHIPS").value) return;
    members_[1].findings->warning(Code::part_of_slice, identity_of(members_[1].facts).where,
                                  {"this environment describes a job of one process"},
                                  {members_.size(), " were given as one job, and they will never meet"},
                                  {"give each the whole slice's bounds and host list"});
  }

  void place(const Member& member) {
    const StatedNumber id = identity_of(member.facts);
    const int slice = member.facts.slice_id.value.value_or(0);
    constexpr int most_processes = 1 << 15;
    if (!id || *id < 0 || *id >= each_.value_or(most_processes) || *id >= most_processes || slice < 0 ||
        slice >= slices_) {
      ++unplaced_;
      return;
    }
    const Member*& leader = first_of_slice_[static_cast<std::size_t>(slice)];
    if (leader == nullptr) leader = &member;
    check_agreement(member, *leader,
                    {"TPU_WORKER_HOSTNAMES", "TPU_PROCESS_ADDRESSES", "TORCH_TPU_SLICEBUILDER_ADDRESSES"});

    Holders& holders = holders_[static_cast<std::size_t>(slice)];
    const auto index = static_cast<std::size_t>(*id);
    if (holders.size() <= index) holders.resize(index + 1);
    if (holders[index] == nullptr) {
      holders[index] = &member;
      return;
    }
    member.findings->error(Code::duplicate_process, id.where,
                           {said(id), slices_ > 1 ? Text<31>{" in slice ", slice} : Text<31>{}},
                           {holders[index]->label, " has that id too"},
                           {"give each process its own id, from 0"});
  }

  void check_complete() const {
    long long missing = 0;
    Text<63> example;
    for (std::size_t slice = 0; slice < holders_.size(); ++slice) {
      const Holders& holders = holders_[slice];
      int present = 0;
      for (const Member* holder : holders) present += holder != nullptr ? 1 : 0;
      std::size_t first_gap = 0;
      while (first_gap < holders.size() && holders[first_gap] != nullptr) ++first_gap;
      if (present < *each_ && missing == 0)
        example = {"id ", first_gap, slices_ > 1 ? Text<31>{" of slice ", slice} : Text<31>{}};
      missing += *each_ - present;
    }
    if (missing <= unplaced_) return;
    first_.findings->error(
        Code::missing_process, identity_of(first_.facts).where,
        {"no environment has ", example, " (", missing, " missing in all)"},
        {"the job waits for all ", static_cast<long long>(slices_) * *each_, " of its processes"},
        {"start the job on every worker, and check a dump from each"});
  }

  const Members& members_;
  const Member& first_;
  int slices_ = 1;
  std::optional<int> each_;       ///< Processes in a slice.
  std::vector<Holders> holders_;  ///< By slice, then id.
  Holders first_of_slice_;
  int unplaced_ = 0;  ///< Members with no usable id, each of which may be a missing one.
};

}  // namespace detail

/// A report for each Dump of one job, given in an array or vector: its own findings, then those across the
/// dumps that show in it. Ids must be unique and complete, and lists equal.
template <class Dumps = std::initializer_list<Dump>>
std::vector<Report> check_together(const Dumps& dumps, const std::optional<Slice>& slice = std::nullopt) {
  struct Output {
    detail::Findings findings;
    ShortText label;
  };
  std::vector<Output> outputs(std::size(dumps));
  std::vector<detail::Member> members;
  for (const Dump& dump : dumps) {
    Output& output = outputs[members.size()];
    output.label.write({"dump ", members.size()});
    members.push_back(
        {detail::check_environment(dump, slice, output.findings), output.label, &output.findings});
  }
  if (!members.empty()) detail::JobCheck{members}.run();
  std::vector<Report> reports;
  reports.reserve(outputs.size());
  for (Output& output : outputs) reports.push_back(output.findings.take());
  return reports;
}

}  // namespace tputopo
