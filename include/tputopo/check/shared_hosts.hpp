// Rules on the processes of one host: jobs may stand side by side there, but not on one chip.
#pragma once

#include "tputopo/check/environment_bounds.hpp"
#include "tputopo/check/job_rules.hpp"
#include "tputopo/slice/devices.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// The halves of the chips that a process opens; 0 if that is not known. On tpu7x a number is a device under
/// bounds of four fields, and otherwise a chip.
inline unsigned opened_halves(const EnvironmentFacts& facts) {
  const StatedText visible = facts.visible();
  if (!visible || visible.name == "TPU_VISIBLE_DEVICE_PATHS" ||
      (facts.is_torch_tpu() && contains(*visible, ',')))
    return 0;
  const unsigned listed = listed_numbers(*visible) & 0xFFU;
  unsigned halves = 0;
  int count = 0;
  for (unsigned chip = 0; chip < 8; ++chip) {
    halves |= (listed >> chip & 1U) * (3U << (2 * chip));
    count += static_cast<int>(listed >> chip & 1U);
  }
  const bool lists_devices = (facts.grid() && facts.grid()->fourth == 2) ||
                             (facts.own_chips() && count == 2 * facts.own_chips()->product());
  return lists_devices ? listed : halves;
}

/// The same process twice is another rule's affair, and at a loopback address it may be another host's.
inline void check_shared_chips(const Members& members) {
  constexpr unsigned halves = 16;
  Tally
      holders;  // By the address of a host's kept name plus a half, which is less than the size of a string.
  for (std::size_t index = 0; index < members.size(); ++index) {
    const Member& member = *members[index];
    const Member* other = nullptr;
    for (unsigned half = 0; half < halves && !member.host.empty(); ++half) {
      if ((member.devices >> half & 1U) == 0) continue;
      int& holder = holders[tally_key(member.host.data()) + static_cast<std::intptr_t>(half)];
      if (holder == 0) holder = static_cast<int>(index) + 1;
      const Member* first = members[static_cast<std::size_t>(holder) - 1];
      if (tally_key(first->addresses()) != tally_key(member.addresses()) ||
          first->id.value != member.id.value)
        other = first;
    }
    if (other == nullptr) continue;
    const bool is_one_job = tally_key(other->addresses()) == tally_key(member.addresses());
    const bool is_certain = is_one_job || !member.is_local;
    member.findings->add(
        is_certain ? Severity::error : Severity::warning, Code::visible_chips, member.selection.where,
        {member.selection.name, " is ", Quoted{member.visible}},
        {other->label, " has ", Quoted{other->visible}, ", and only one process can open a chip"},
        {"give each process chips of its own", is_certain ? "" : ", if these run on one host"});
  }
}

/// The jobs of members that each keep to some chips of their host, by their addresses. A job may stand
/// several times, once for each host of a pod. It is empty unless there are several and all are complete.
inline std::vector<Members> jobs_within_hosts(const Members& members) {
  std::vector<Members> jobs;
  Tally
      latest;  // For the address of a kept list plus an id, the job that the next such member joins, from 1.
  Tally successors;
  Tally firsts;
  for (const Member* member : members) {
    const int id = member->ids == 1 ? 0 : member->id.value.value_or(-1);
    if (!member->is_local || member->visible.empty() || !member->addresses() || member->slices ||
        !in_range(id, member->ids.value_or(0)) || id >= maxima.devices_per_host)
      return {};
    int& last = latest[tally_key(member->addresses()) + id];
    int& next = last == 0 ? firsts[tally_key(member->addresses())] : successors[last];
    if (next == 0) jobs.emplace_back();
    if (next == 0) next = static_cast<int>(jobs.size());
    last = next;
    jobs[static_cast<std::size_t>(next) - 1].push_back(member);
  }
  for (const Members& job : jobs) {
    if (job.front()->ids != static_cast<int>(job.size())) return {};
  }
  // Lone processes that are all alike are more likely the hosts of one job that have lost their bounds.
  const bool are_alike = firsts.size() == 1 && members.front()->ids == 1;
  return jobs.size() > 1 && !are_alike ? jobs : std::vector<Members>{};
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
