// Plan: a validated job, holding once what its processes share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "tputopo/env/block.hpp"
#include "tputopo/env/validate.hpp"
#include "tputopo/slice/devices.hpp"

namespace tputopo {
namespace detail {

/// Offsets are 32 bits wide, and no real job comes near this.
inline constexpr std::size_t largest_plan = std::size_t{1} << 30U;

struct HeapStorage {
  std::vector<char> text;
  std::vector<Entry> entries;
  std::vector<Span> values;

  [[nodiscard]] PlanArrays arrays() const { return {text.data(), entries.data(), values.data()}; }
};

template <std::size_t Capacity>
struct FixedStorage {
  // Room for any profile's entries and values, and more for extra variables and slices as the capacity grows.
  static constexpr std::size_t base_slots = 2 * most_profile_names;
  static constexpr std::size_t bytes_per_slot = 64;
  static constexpr std::size_t slots = base_slots + Capacity / bytes_per_slot;

  static constexpr std::size_t capacity_for(PlanSizes sizes) {
    const std::size_t needed = sizes.entries > sizes.values ? sizes.entries : sizes.values;
    const std::size_t for_slots = needed > base_slots ? (needed - base_slots) * bytes_per_slot : 0;
    return sizes.text > for_slots ? sizes.text : for_slots;
  }

  char text[Capacity] = {};
  Entry entries[slots] = {};
  Span values[slots] = {};

  [[nodiscard]] constexpr PlanArrays arrays() const { return {text, entries, values}; }
};

/// Consecutive processes of a plan.
class BlockRange {
 public:
  constexpr BlockRange(const PlanHead& head, PlanArrays arrays, int first, int count)
      : head_(&head), arrays_(arrays), first_(first), count_(static_cast<std::size_t>(count)) {}

  [[nodiscard]] constexpr std::size_t size() const { return count_; }
  [[nodiscard]] constexpr IndexIterator<BlockRange> begin() const { return {this, 0}; }
  [[nodiscard]] constexpr IndexIterator<BlockRange> end() const { return {this, count_}; }

 private:
  friend class IndexIterator<BlockRange>;

  [[nodiscard]] constexpr Block at(std::size_t index) const {
    const int number = first_ + static_cast<int>(index);
    const int host = number / head_->processes_per_host;
    const int hosts = head_->slice.hosts();
    return BlockAccess::make(*head_, arrays_,
                             {host / hosts, host % hosts, number % head_->processes_per_host});
  }

  const PlanHead* head_;
  PlanArrays arrays_;
  int first_;
  std::size_t count_;
};

/// Use it as Plan or FixedPlan. It is immutable, so any number of threads may read it.
template <class Storage>
class BasicPlan {
 public:
  constexpr BasicPlan(const PlanHead& head, Storage storage)
      : head_(head), storage_(static_cast<Storage&&>(storage)) {}

  [[nodiscard]] constexpr Slice slice() const { return head_.slice; }
  [[nodiscard]] constexpr Profile profile() const { return head_.profile; }
  [[nodiscard]] constexpr int num_slices() const { return head_.slices; }
  [[nodiscard]] constexpr int processes_per_host() const { return head_.processes_per_host; }
  /// Over all hosts of all slices.
  [[nodiscard]] constexpr int processes() const {
    return num_slices() * slice().hosts() * processes_per_host();
  }
  /// A range of Note.
  [[nodiscard]] constexpr Notes notes() const { return head_.notes; }

  /// The block of a process, or an error if the job has no such process.
  [[nodiscard]] constexpr Result<Block> find_block(Process process) const& {
    if (!in_range(process.slice, num_slices())) return out_of_range("slice id", process.slice, num_slices());
    if (!in_range(process.worker, slice().hosts()))
      return out_of_range("worker", process.worker, slice().hosts());
    if (!in_range(process.local_rank, processes_per_host())) {
      return out_of_range("local rank", process.local_rank, processes_per_host());
    }
    return BlockAccess::make(head_, storage_.arrays(), process);
  }

  /// The block of a process that is known to exist; it aborts otherwise.
  [[nodiscard]] constexpr Block block(int worker, int local_rank = 0, int slice_id = 0) const& {
    return *find_block({slice_id, worker, local_rank});
  }

  /// The blocks of one host, by local rank. It aborts if the job has no such host.
  [[nodiscard]] constexpr BlockRange blocks_of_worker(int worker, int slice_id = 0) const& {
    const Process first = block(worker, 0, slice_id).process();
    const int host = first.slice * slice().hosts() + first.worker;
    return {head_, storage_.arrays(), host * processes_per_host(), processes_per_host()};
  }

  /// Every block, by slice, worker and local rank.
  [[nodiscard]] constexpr BlockRange blocks() const& { return {head_, storage_.arrays(), 0, processes()}; }

  // A block views its plan, so a temporary plan has none to give.
  void find_block(Process) const&& = delete;
  void block(int, int = 0, int = 0) const&& = delete;
  void blocks_of_worker(int, int = 0) const&& = delete;
  void blocks() const&& = delete;

 private:
  PlanHead head_;
  Storage storage_;
};

template <>
struct Holder<BasicPlan<HeapStorage>> {
  using Type = std::optional<BasicPlan<HeapStorage>>;
};

template <class Storage>
inline constexpr bool lends_views<BasicPlan<Storage>> = true;

/// Lists the job's hosts, then its service hosts, in `hosts` and validates them.
constexpr Result<ValidJob> with_hosts(const JobSettings& job, int processes, std::string_view* hosts,
                                      std::uint32_t* slots) {
  job.hosts.copy_to(hosts);
  job.service_hosts.copy_to(hosts + job.hosts.size());
  if (const MaybeError error = validate_hosts(hosts, job.hosts.size() + job.service_hosts.size(), slots)) {
    return *error;
  }
  return ValidJob{&job, processes, hosts, hosts + job.hosts.size()};
}

constexpr PlanBuilder build(const ValidJob& job, const PlanBuffers& buffers) {
  PlanBuilder builder{job, buffers};
  spec_of(job.settings->profile).write(builder);
  builder.finish();
  return builder;
}

}  // namespace detail

/// A plan on the heap.
using Plan = detail::BasicPlan<detail::HeapStorage>;

/// A plan in place, with `Capacity` bytes for its names and values.
template <std::size_t Capacity>
using FixedPlan = detail::BasicPlan<detail::FixedStorage<Capacity>>;

/// Validates a job and builds its Plan, with a fixed number of allocations.
template <class Storage = detail::HeapStorage>
Result<detail::BasicPlan<Storage>> make_plan(const Job& job) {
  const detail::JobSettings& settings = detail::settings_of(job);
  const Result<int> processes = detail::validate_job(settings);
  if (!processes) return processes.error();
  std::vector<std::string_view> hosts(settings.hosts.size() + settings.service_hosts.size());
  std::vector<std::uint32_t> slots(detail::hash_slots(hosts.size()));
  const Result<detail::ValidJob> valid = detail::with_hosts(settings, *processes, hosts.data(), slots.data());
  if (!valid) return valid.error();

  const detail::PlanBuilder measured = detail::build(*valid, {});
  if (const detail::MaybeError error = detail::validate_ports(settings, measured.ports())) return *error;
  const detail::PlanSizes sizes = measured.sizes();
  if (sizes.text > detail::largest_plan) {
    return Error{
        ErrorCode::capacity,
        {"the job's address lists are past the limit of 1 GiB; use fewer slices or shorter host names"}};
  }
  Storage storage{std::vector<char>(sizes.text), std::vector<detail::Entry>(sizes.entries),
                  std::vector<detail::Span>(sizes.values)};
  const detail::PlanBuffers buffers{storage.text.data(), storage.entries.data(), storage.values.data(),
                                    sizes};
  return detail::BasicPlan<Storage>{detail::build(*valid, buffers).head(), std::move(storage)};
}

/// As make_plan(), at compile time or without allocation. If `Capacity` is too small, the error says what to
/// use.
template <std::size_t Capacity>
constexpr Result<FixedPlan<Capacity>> make_fixed_plan(const Job& job) {
  using Storage = detail::FixedStorage<Capacity>;
  constexpr std::size_t bytes_per_host = 8;
  constexpr std::size_t most_hosts = Capacity / bytes_per_host + 1;
  const detail::JobSettings& settings = detail::settings_of(job);
  const Result<int> processes = detail::validate_job(settings);
  if (!processes) return processes.error();
  const std::size_t host_count = settings.hosts.size() + settings.service_hosts.size();
  if (host_count > most_hosts) {
    return Error{
        ErrorCode::capacity,
        {host_count, " hosts need a capacity of at least ", host_count * bytes_per_host, ", not ", Capacity}};
  }
  std::string_view hosts[most_hosts] = {};
  std::uint32_t slots[detail::hash_slots(most_hosts)] = {};
  const Result<detail::ValidJob> valid = detail::with_hosts(settings, *processes, hosts, slots);
  if (!valid) return valid.error();

  Storage storage;
  const detail::PlanBuilder builder = detail::build(
      *valid, {storage.text, storage.entries, storage.values, {Capacity, Storage::slots, Storage::slots}});
  if (const detail::MaybeError error = detail::validate_ports(settings, builder.ports())) return *error;
  const std::size_t needed = Storage::capacity_for(builder.sizes());
  if (needed > Capacity) {
    return Error{ErrorCode::capacity, {"this plan needs a capacity of ", needed, ", not ", Capacity}};
  }
  return FixedPlan<Capacity>{builder.head(), storage};
}

}  // namespace tputopo
