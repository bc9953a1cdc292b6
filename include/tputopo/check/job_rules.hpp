// Rules across the processes of one job: they must agree, and each id must stand once.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "tputopo/check/job_members.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// "worker 2 (10.0.0.3)". `peers` is the list of its slice, if that is known and has an entry for each id.
inline Text<127> name_in_list(std::string_view noun, int id, std::string_view in_slice,
                              std::string_view peers) {
  Fields entries{peers, ','};
  for (int skipped = 0; skipped < id; ++skipped) entries.next();
  const std::string_view entry = address_of_endpoint(entries.next());
  Text<127> name{noun, " ", id, in_slice};
  if (!entry.empty() && entry != "...")
    name.write({" (", entry.substr(0, is_digit(entry[0]) ? npos : entry.find('.')), ")"});
  return name;
}

/// A host that two of the members list, each of which stands for a slice; empty if there is none.
inline std::string_view shared_host(const Members& leaders) {
  std::vector<std::string_view> hosts;
  for (const Member* leader : leaders) {
    if (leader == nullptr || !leader->peers()) continue;
    std::vector<std::string_view> own;
    for (Fields entries{*leader->peers(), ','}; !entries.done();) {
      const std::string_view host = host_of(entries.next());
      if (host != "localhost" && host != "..." && (own.empty() || own.back() != host)) own.push_back(host);
    }
    if (!repeated_entry(own).empty()) return {};  // Reported with that environment.
    hosts.insert(hosts.end(), own.begin(), own.end());
  }
  return repeated_entry(hosts);
}

inline constexpr std::string_view join_as_slices =
    "if they are slices of one job, set MEGASCALE_NUM_SLICES, MEGASCALE_SLICE_ID and "
    "MEGASCALE_COORDINATOR_ADDRESS";

/// The rules across the members of one job, of which there is at least one.
class JobRules {
 public:
  explicit JobRules(const Members& members) : members_(members), first_(typical(members)) {
    const int slices = first_.slices.value.value_or(1);
    by_slice_.resize(static_cast<std::size_t>(is_slice_count(slices) ? slices : 1));
  }

  void run() {
    Tally odd;
    for (const std::string_view name : same_in_a_job) check_agreement(members_, first_, name, odd);
    for (const Member* member : members_) {
      if (odd.count(tally_key(member)) == 0) check_same_size(*member);
    }
    for (const std::string_view name : alike_in_a_job) check_agreement(members_, first_, name, odd);
    if (first_.ids == 1 && by_slice_.size() == 1) return check_independent();
    for (const Member* member : members_) place(*member);
    check_jax_ids_differ();
    Members leaders;
    for (const Members& slice : by_slice_) {
      for (const std::string_view name : same_in_a_slice) {
        if (!slice.empty()) check_agreement(slice, *slice.front(), name, odd);
      }
      const Member*& leader = leaders.emplace_back();
      for (const Member* member : slice)
        leader = leader == nullptr && odd.count(tally_key(member)) == 0 ? member : leader;
    }
    if (first_.ids) check_complete(*first_.ids, leaders);
    if (const std::string_view shared = shared_host(leaders); !shared.empty()) {
      first_.findings->error(Code::duplicate_host, first_.peers().where, {"two slices list ", Quoted{shared}},
                             {"a host belongs to one slice"}, {"give each slice its own hosts"});
    }
  }

 private:
  /// The one that the others are compared with, which has the size of job that most have. A worker that lost
  /// its variables sees a smaller job, so a job of one has no vote and the larger wins a tie.
  static const Member& typical(const Members& members) {
    Tally votes;
    const auto votes_for = [&](const Member* member) -> int& {
      return votes[static_cast<std::intptr_t>(member->size_of_job())];
    };
    for (const Member* member : members) votes_for(member) += member->size_of_job() > 1 ? 1 : 0;
    const Member* found = members.front();
    for (const Member* member : members) {
      const int lead = votes_for(member) - votes_for(found);
      if (lead > 0 || (lead == 0 && member->size_of_job() > found->size_of_job())) found = member;
    }
    return *found;
  }

  /// Catches a variable that only one side has, such as one left over from another launch.
  void check_same_size(const Member& member) const {
    const bool comparable = member.processes && first_.processes && !member.slices.is_unknown;
    if (!comparable || member.size_of_job() == first_.size_of_job()) return;
    member.findings->error(Code::workers_disagree, member.grid,
                           {"this environment describes a job of ", Counted{member.size_of_job(), "process"}},
                           {first_.label, " describes one of ", first_.size_of_job()},
                           {"look for bounds or MEGASCALE variables that only one of them has"});
  }

  void check_jax_ids_differ() const {
    Tally seen;
    for (const Member* member : members_) {
      const StatedText id = member->find("JAX_PROCESS_ID");
      if (id && ++seen[tally_key(id)] > 1)
        member->findings->warning(Code::duplicate_process, id.where, {describe(id)},
                                  {"another process has that id too"},
                                  {"give each process of all the slices its own id, from 0"});
    }
  }

  /// Jobs of one process each have no ids to compare. Different chips show that they are meant so, as
  /// `split`'s are.
  void check_independent() const {
    if (members_.size() == 1) return;
    for (const Member* member : members_) {
      if (member->visible != first_.visible) return;
    }
    members_[1]->findings->warning(
        Code::part_of_slice, members_[1]->id.where, {"this environment describes a job of one process"},
        {members_.size(), " were given as one job, and they will never meet"},
        {join_as_slices, "; if they are hosts of one slice, give each its bounds and host list"});
  }

  [[nodiscard]] Text<31> in_slice(std::size_t slice) const {
    return by_slice_.size() > 1 ? Text<31>{" in slice ", slice} : Text<31>{};
  }

  static constexpr int most_processes = 1 << 15;
  static std::intptr_t place_of(std::size_t slice, int id) {
    return static_cast<std::intptr_t>(slice) * most_processes + id;
  }

  void place(const Member& member) {
    const StatedNumber& id = member.id;
    const auto slice = static_cast<std::size_t>(member.slice_id);
    if (!id || *id < 0 || *id >= first_.ids.value_or(most_processes) || *id >= most_processes ||
        slice >= by_slice_.size()) {
      ++unplaced_;
      return;
    }
    by_slice_[slice].push_back(&member);
    int& rank = holders_[place_of(slice, *id)];
    if (rank == 0) rank = static_cast<int>(by_slice_[slice].size());
    const Member* holder = by_slice_[slice][static_cast<std::size_t>(rank) - 1];
    if (holder == &member) return;
    member.findings->error(Code::duplicate_process, id.where, {describe(id), in_slice(slice)},
                           {holder->label, " has that id too"}, {"give each process its own id, from 0"});
  }

  void check_complete(int each, const Members& leaders) const {
    const bool are_hosts = first_.evidence == Evidence::snapshot;
    const long long all = static_cast<long long>(by_slice_.size()) * each;
    const long long missing = all - static_cast<long long>(holders_.size());
    if (missing <= unplaced_) return;
    constexpr std::size_t room = 150;
    std::string names;
    bool is_full = false;
    for (std::size_t slice = 0; slice < by_slice_.size(); ++slice) {
      const std::string_view peers =
          leaders[slice] == nullptr ? "" : leaders[slice]->peers().value.value_or("");
      int entries = 1;
      for (const char c : peers) entries += c == ',' ? 1 : 0;
      for (int id = 0; id < each && !is_full; ++id) {
        if (holders_.count(place_of(slice, id)) != 0) continue;
        const Text<127> name =
            name_in_list(are_hosts ? "worker" : "id", id, in_slice(slice), entries == each ? peers : "");
        is_full = !names.empty() && names.size() + name.size() > room;
        names.append(names.empty() ? "" : ", ").append(is_full ? "..." : name.view());
      }
    }
    first_.of_job->error(Code::missing_process, first_.id.where.line != 0 ? first_.id.where : first_.where,
                         {unplaced_ > 0 ? "some give no id, and " : "",
                          are_hosts ? "" : "no environment has ", names, are_hosts ? " did not report" : ""},
                         {"the job cannot start with only ", all - missing + unplaced_, " of ", all,
                          are_hosts ? " hosts" : " processes"},
                         {are_hosts ? "check that each is up, can be reached by ssh, and has tputopo"
                                    : "start the job on every worker, and check a dump from each"});
  }

  const Members& members_;
  const Member& first_;
  Tally holders_;  ///< For each slice and id, which member of `by_slice_` has it, from 1.
  std::vector<Members> by_slice_;
  int unplaced_ = 0;  ///< Members with no usable id, each of which may be a missing one.
};

}  // namespace detail
TPUTOPO_END_NAMESPACE
