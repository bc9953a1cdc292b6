// Rules across the processes of one job: they must agree, and each id must stand once.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tputopo/check/environment_facts.hpp"

namespace tputopo::detail {

inline constexpr std::string_view same_in_a_job[] = {"TPU_ACCELERATOR_TYPE",
                                                     "ACCELERATOR_TYPE",
                                                     "TPU_TOPOLOGY",
                                                     "TPU_HOST_BOUNDS",
                                                     "HOST_BOUNDS",
                                                     "TPU_CHIPS_PER_HOST_BOUNDS",
                                                     "TPU_PROCESS_BOUNDS",
                                                     "TPU_CHIPS_PER_PROCESS_BOUNDS",
                                                     "TORCH_TPU_TOPOLOGY",
                                                     "XRT_SHARD_WORLD_SIZE",
                                                     "XRT_MESH_SERVICE_ADDRESS",
                                                     "MEGASCALE_NUM_SLICES",
                                                     "MEGASCALE_COORDINATOR_ADDRESS"};
inline constexpr std::string_view same_in_a_slice[] = {"TPU_WORKER_HOSTNAMES", "TPU_PROCESS_ADDRESSES",
                                                       "TORCH_TPU_SLICEBUILDER_ADDRESSES"};

/// What the check of a job keeps of one process's dump, and where its findings go.
struct Member {
  std::string label;  ///< What the others' findings call it.
  Findings* findings = nullptr;
  std::vector<StatedText> values;
  std::string_view visible;  ///< Its chips, if it has only some.
  StatedNumber id;           ///< What tells it from the others of its slice.
  StatedNumber slices;
  int slice_id = 0;
  std::optional<int> processes;  ///< Of one slice.
  std::optional<int> ids;        ///< How many ids one slice has.
  Position grid;

  [[nodiscard]] StatedText find(std::string_view name) const {
    for (const StatedText& value : values) {
      if (value.name == name) return value;
    }
    return {};
  }
  [[nodiscard]] long long size_of_job() const {
    return 1LL * slices.value.value_or(1) * processes.value_or(1);
  }
  [[nodiscard]] StatedText peers() const {
    return find(same_in_a_slice[0]).otherwise(find(same_in_a_slice[1])).otherwise(find(same_in_a_slice[2]));
  }
};

using Members = std::vector<const Member*>;

/// Long lists are often alike for longer than a message shows, so it names the first entry that differs.
inline void report_disagreement(const Member& member, const StatedText& own, const Member& other,
                                std::string_view theirs) {
  constexpr std::size_t longest_shown_whole = 40;
  Text<191> found{said(own)};
  Text<100> expected{Quoted{theirs}};
  if (own->size() > longest_shown_whole || theirs.size() > longest_shown_whole) {
    Fields ours{*own, ','};
    Fields others{theirs, ','};
    for (int index = 0; !ours.done() || !others.done(); ++index) {
      const std::string_view a = ours.next();
      const std::string_view b = others.next();
      if (a == b) continue;
      std::size_t skipped = 0;
      while (skipped + longest_shown_whole < a.size() &&
             a.substr(0, skipped + 20) == b.substr(0, skipped + 20))
        ++skipped;
      const char* dots = skipped == 0 ? "" : "...";
      found = {"entry ", index, " of ", own.name, " is ", dots, Quoted{a.substr(skipped)}};
      expected = {dots, Quoted{b.substr(skipped)}};
      break;
    }
  }
  member.findings->error(Code::workers_disagree, own.where, {found}, {other.label, " has ", expected},
                         {"give every worker the same value, with lists in the same order"});
}

/// False after an error.
template <class Names>
bool check_agreement(const Member& member, const Member& first, const Names& names) {
  bool agree = true;
  for (const std::string_view name : names) {
    const StatedText own = member.find(name);
    const StatedText theirs = first.find(name);
    if (!own || !theirs || own->data() == theirs->data()) continue;  // Equal values are kept once.
    // Two spellings of one slice agree.
    if (contains(name, "ACCELERATOR") && parse(*own) && parse(*theirs) && *parse(*own) == *parse(*theirs))
      continue;
    report_disagreement(member, own, first, *theirs);
    agree = false;
  }
  return agree;
}

/// A host that two of the members list, each of which stands for a slice; empty if there is none.
inline std::string_view shared_host(const Members& leaders) {
  std::vector<std::string_view> hosts;
  for (const Member* leader : leaders) {
    if (leader == nullptr || !leader->peers()) continue;
    std::vector<std::string_view> own;
    for (Fields entries{*leader->peers(), ','}; !entries.done();) {
      const std::string_view host = host_of(entries.next());
      if (host != "localhost" && (own.empty() || own.back() != host)) own.push_back(host);
    }
    if (!repeated_entry(own).empty()) return {};  // Reported with that environment.
    hosts.insert(hosts.end(), own.begin(), own.end());
  }
  return repeated_entry(hosts);
}

/// The rules across the members of one job, of which there is at least one.
class JobRules {
 public:
  explicit JobRules(const Members& members) : members_(members), first_(widest(members)) {
    const int slices = first_.slices.value.value_or(1);
    holders_.resize(static_cast<std::size_t>(is_slice_count(slices) ? slices : 1));
    first_of_slice_.resize(holders_.size());
  }

  void run() {
    for (const Member* member : members_) {
      if (check_agreement(*member, first_, same_in_a_job)) check_same_size(*member);
    }
    if (first_.ids == 1 && holders_.size() == 1) return check_independent();
    for (const Member* member : members_) place(*member);
    if (first_.ids) check_complete(*first_.ids);
    if (const std::string_view shared = shared_host(first_of_slice_); !shared.empty()) {
      first_.findings->error(Code::duplicate_host, first_.peers().where, {"two slices list ", Quoted{shared}},
                             {"a host belongs to one slice"}, {"give each slice its own hosts"});
    }
  }

 private:
  /// The one that the others are compared with: a worker that lost a variable sees a smaller job, not a
  /// larger.
  static const Member& widest(const Members& members) {
    const Member* found = members.front();
    for (const Member* member : members)
      found = member->size_of_job() > found->size_of_job() ? member : found;
    return *found;
  }

  /// Catches a variable that only one side has, such as one left over from another launch.
  void check_same_size(const Member& member) const {
    const bool comparable = member.processes && first_.processes && !member.slices.unreadable;
    if (!comparable || member.size_of_job() == first_.size_of_job()) return;
    member.findings->error(Code::workers_disagree, member.grid,
                           {"this environment describes a job of ", Counted{member.size_of_job(), "process"}},
                           {first_.label, " describes one of ", first_.size_of_job()},
                           {"look for bounds or MEGASCALE variables that only one of them has"});
  }

  /// Jobs of one process each have no ids to compare. Different chips show that they are meant so, as
  /// `split`'s are.
  void check_independent() const {
    if (members_.size() == 1) return;
    for (const Member* member : members_) {
      if (member->visible != first_.visible) return;
    }
    members_[1]->findings->warning(Code::part_of_slice, members_[1]->id.where,
                                   {"this environment describes a job of one process"},
                                   {members_.size(), " were given as one job, and they will never meet"},
                                   {"give each the whole slice's bounds and host list"});
  }

  [[nodiscard]] Text<31> in_slice(std::size_t slice) const {
    return holders_.size() > 1 ? Text<31>{" in slice ", slice} : Text<31>{};
  }

  void place(const Member& member) {
    constexpr int most_processes = 1 << 15;
    const StatedNumber& id = member.id;
    const auto slice = static_cast<std::size_t>(member.slice_id);
    if (!id || *id < 0 || *id >= first_.ids.value_or(most_processes) || *id >= most_processes ||
        slice >= holders_.size()) {
      ++unplaced_;
      return;
    }
    if (first_of_slice_[slice] == nullptr) first_of_slice_[slice] = &member;
    check_agreement(member, *first_of_slice_[slice], same_in_a_slice);
    const Member*& holder = holders_[slice][*id];
    if (holder == nullptr) {
      holder = &member;
      return;
    }
    member.findings->error(Code::duplicate_process, id.where, {said(id), in_slice(slice)},
                           {holder->label, " has that id too"}, {"give each process its own id, from 0"});
  }

  void check_complete(int each) const {
    long long missing = 0;
    Text<63> example;
    for (std::size_t slice = 0; slice < holders_.size(); ++slice) {
      const auto present = static_cast<int>(holders_[slice].size());
      int first_gap = 0;
      while (holders_[slice].count(first_gap) != 0) ++first_gap;
      if (present < each && missing == 0) example = {"id ", first_gap, in_slice(slice)};
      missing += each - present;
    }
    if (missing <= unplaced_) return;
    first_.findings->error(
        Code::missing_process, first_.id.where,
        {"no environment has ", example, " (", missing, " missing in all)"},
        {"the job waits for all ", static_cast<long long>(holders_.size()) * each, " of its processes"},
        {"start the job on every worker, and check a dump from each"});
  }

  const Members& members_;
  const Member& first_;
  std::vector<std::map<int, const Member*>> holders_;  ///< By slice, then id.
  Members first_of_slice_;
  int unplaced_ = 0;  ///< Members with no usable id, each of which may be a missing one.
};

}  // namespace tputopo::detail
