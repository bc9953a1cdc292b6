// Plan: a validated job, holding once what its processes share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "tputopo/core/owning_result.hpp"
#include "tputopo/env/block.hpp"
#include "tputopo/env/prepare.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

struct HeapStorage {
  std::vector<char> text;
  std::vector<Entry> entries;
  std::vector<StoredText> values;
  std::vector<std::uint32_t> places;

  [[nodiscard]] PlanView view(const PlanShape& shape) const {
    return {text.data(), entries.data(), values.data(), places.data(), shape};
  }
};

/// What a fixed capacity has room for. The capacity counts the bytes of the names, and of the values that are
/// not numbers; the rest of a plan has allowances that grow with it.
struct FixedRoom {
  static constexpr std::size_t base_slots = 2 * most_profile_names;
  static constexpr std::size_t bytes_per_slot = 64;
  static constexpr std::size_t bytes_per_host = 8;

  std::size_t capacity;

  /// For entries, and as many for values.
  [[nodiscard]] constexpr std::size_t slot_count() const { return base_slots + capacity / bytes_per_slot; }
  [[nodiscard]] constexpr std::size_t hosts() const { return capacity / bytes_per_host + 1; }
  /// Hosts and numbers take less than twice the address lists. Where a job overrides those, the numbers of
  /// one slice still fit: two for each process.
  [[nodiscard]] constexpr std::size_t text() const {
    constexpr std::size_t numbers_of_largest_slice = std::size_t{256} * 1024;
    return 3 * capacity +
           (8 * capacity < numbers_of_largest_slice ? 8 * capacity : numbers_of_largest_slice) + 1024;
  }

  [[nodiscard]] constexpr bool holds(PlanSizes sizes) const {
    return sizes.text - sizes.overhead <= capacity && sizes.text <= text() && sizes.entries <= slot_count() &&
           sizes.values <= slot_count();
  }

  static constexpr std::size_t least_capacity(PlanSizes sizes) {
    std::size_t too_small = 0;
    for (std::size_t step = largest_plan; step > 0; step /= 2) {
      if (!FixedRoom{too_small + step}.holds(sizes)) too_small += step;
    }
    return too_small + 1;
  }
};

template <std::size_t Capacity>
struct FixedStorage {
  static constexpr FixedRoom room{Capacity};

  char text[room.text()] = {};
  Entry entries[room.slot_count()] = {};
  StoredText values[room.slot_count()] = {};
  std::uint32_t places[room.hosts()] = {};

  [[nodiscard]] constexpr PlanView view(const PlanShape& shape) const {
    return {text, entries, values, places, shape};
  }
};

/// A function of its own, because a compiler shows its name and not the message.
[[noreturn]] inline void multislice_needs_a_slice_id() {
  abort_with("this plan has the blocks of several slices; give the slice id, or use blocks_of_host()");
}

/// Use it as Plan or FixedPlan. It is immutable, so any number of threads may read it.
template <class Storage>
class BasicPlan {
 public:
  constexpr BasicPlan(const PlanHead& head, Storage&& storage)
      : head_(head), storage_(static_cast<Storage&&>(storage)) {}

  /// With sub-slices, the parent.
  [[nodiscard]] constexpr Slice slice() const { return head_.slice; }
  [[nodiscard]] constexpr Profile profile() const { return head_.profile; }
  [[nodiscard]] constexpr int num_slices() const { return head_.slices; }
  [[nodiscard]] constexpr int processes_per_host() const { return head_.shape.processes_per_host; }
  /// How many blocks it has: those of all slices, or with a coordinator those of one.
  [[nodiscard]] constexpr int processes() const {
    return head_.listed_slices * slice().hosts() * processes_per_host();
  }
  /// A range of Note.
  [[nodiscard]] constexpr const Notes& notes() const& TPUTOPO_LIFETIMEBOUND { return head_.notes; }
  [[nodiscard]] constexpr Notes notes() const&& { return head_.notes; }

  /// The block of a process, or an error if the plan has no such process.
  [[nodiscard]] constexpr Result<Block> find_block(Process process) const& TPUTOPO_LIFETIMEBOUND {
    if (!in_range(process.slice, num_slices())) return out_of_range("slice id", process.slice, num_slices());
    if (!in_range(process.slice - first_slice(), head_.listed_slices)) {
      return Error{ErrorCode::out_of_range,
                   {"this plan knows only the hosts of slice ", first_slice(), ", not ", process.slice}};
    }
    if (!in_range(process.worker, slice().hosts()))
      return out_of_range("worker", process.worker, slice().hosts());
    if (!in_range(process.local_rank, processes_per_host())) {
      return out_of_range("local rank", process.local_rank, processes_per_host());
    }
    return BlockAccess::make(storage_.view(head_.shape), process);
  }

  /// The block of a process that is known to exist; it aborts otherwise. The slice id may be left out only if
  /// the plan has the blocks of one slice.
  [[nodiscard]] constexpr Block block(int worker, int local_rank = 0,
                                      std::optional<int> slice_id = {}) const& TPUTOPO_LIFETIMEBOUND {
    if (!slice_id && head_.listed_slices > 1) multislice_needs_a_slice_id();
    return *find_block({slice_id.value_or(first_slice()), worker, local_rank});
  }

  /// The blocks of one host, by local rank. It aborts where block() would.
  [[nodiscard]] constexpr IndexRange<PlanBlocks> blocks_of_worker(
      int worker, std::optional<int> slice_id = {}) const& TPUTOPO_LIFETIMEBOUND {
    const int host = (block(worker, 0, slice_id).process().slice - first_slice()) * slice().hosts() + worker;
    return {{storage_.view(head_.shape), host * processes_per_host()},
            static_cast<std::size_t>(processes_per_host())};
  }

  /// The blocks of the host that the job lists under this name or address, in any letter case.
  [[nodiscard]] constexpr Result<IndexRange<PlanBlocks>> blocks_of_host(
      std::string_view host) const& TPUTOPO_LIFETIMEBOUND {
    const int hosts = processes() / processes_per_host();
    if (head_.shape.hosts.width == 0 && hosts > 1)
      return Error{ErrorCode::out_of_range,
                   {"this job lists no hosts; give them, or ask for a worker's blocks"}};
    for (int index = 0; index < hosts; ++index) {
      const auto own = blocks_of_worker(index % slice().hosts(), first_slice() + index / slice().hosts());
      if (equal_ignoring_case(own[0].host(), host)) return own;
    }
    return Error{ErrorCode::out_of_range,
                 {"the job has no host ", Quoted{host}, "; write it as the job lists it, as in ",
                  Quoted{blocks()[0].host()}}};
  }

  /// Every block, by slice, worker and local rank.
  [[nodiscard]] constexpr IndexRange<PlanBlocks> blocks() const& TPUTOPO_LIFETIMEBOUND {
    return {{storage_.view(head_.shape), 0}, static_cast<std::size_t>(processes())};
  }

  template <class Out>
  friend Printed<Out> operator<<(Out& out, const BasicPlan& plan) {
    return out << Text<80>{plan.slice().name(), ", ", name_of(plan.profile()), ": ",
                           Counted{plan.processes(), "process"}};
  }

  // A block views its plan, so a temporary plan has none to give.
  void find_block(Process) const&& = delete;
  void block(int, int = 0, std::optional<int> = {}) const&& = delete;
  void blocks_of_worker(int, std::optional<int> = {}) const&& = delete;
  void blocks_of_host(std::string_view) const&& = delete;
  void blocks() const&& = delete;

 private:
  [[nodiscard]] constexpr int first_slice() const { return head_.shape.first_slice; }

  PlanHead head_;
  Storage storage_;
};

template <class Storage>
inline constexpr bool lends_views<BasicPlan<Storage>> = true;

constexpr PlanBuilder run_profile(const ValidJob& job, const PlanBuffers& buffers) {
  PlanBuilder builder{job, buffers};
  job.spec->write(builder);
  note_what_metadata_knows(builder);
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
inline Result<Plan> make_plan(const Job& job) {
  const detail::JobSettings settings = detail::settings_of(job);
  const Result<detail::ValidJob> checked = detail::validate_job(settings);
  if (!checked) return checked.error();
  const auto scratch = detail::ScratchSizes::of(settings);
  std::vector<std::string_view> strings(scratch.strings());
  std::vector<std::uint32_t> table(scratch.slot_count());
  std::vector<std::uint32_t> places(scratch.places);
  const Result<detail::ValidJob> valid =
      detail::prepare(*checked, {strings.data(), table.data(), places.data()});
  if (!valid) return valid.error();

  const detail::PlanBuilder measured = detail::run_profile(*valid, {});
  if (const detail::MaybeError error = detail::validate_ports(settings, measured.ports())) return *error;
  const detail::PlanSizes sizes = measured.sizes();
  if (sizes.text > detail::largest_plan) return detail::plan_too_large();
  detail::HeapStorage storage{std::vector<char>(sizes.text), std::vector<detail::Entry>(sizes.entries),
                              std::vector<detail::StoredText>(sizes.values), std::move(places)};
  const detail::PlanBuffers buffers{storage.text.data(), storage.entries.data(), storage.values.data(),
                                    sizes};
  return Plan{detail::run_profile(*valid, buffers).head(), std::move(storage)};
}

/// As make_plan(), at compile time or without allocation. If `Capacity` is too small, the error says what to
/// use.
template <std::size_t Capacity>
constexpr Result<FixedPlan<Capacity>> make_fixed_plan(const Job& job) {
  using Room = detail::FixedRoom;
  constexpr Room room{Capacity};
  const detail::JobSettings settings = detail::settings_of(job);
  const Result<detail::ValidJob> checked = detail::validate_job(settings);
  if (!checked) return checked.error();
  const auto scratch = detail::ScratchSizes::of(settings);
  if (scratch.hosts > room.hosts() || scratch.places > room.hosts()) {
    const std::size_t hosts = scratch.hosts > scratch.places ? scratch.hosts : scratch.places;
    return Error{
        ErrorCode::capacity,
        {hosts, " hosts need a capacity of at least ", hosts * Room::bytes_per_host, ", not ", Capacity}};
  }
  if (scratch.variables > room.slot_count()) {
    return Error{ErrorCode::capacity,
                 {scratch.variables, " variables need a capacity of at least ",
                  scratch.variables * Room::bytes_per_slot, ", not ", Capacity}};
  }
  constexpr detail::ScratchSizes most{room.hosts(), room.slot_count(), room.hosts()};
  std::string_view strings[most.strings()] = {};
  std::uint32_t table[most.slot_count()] = {};
  detail::FixedStorage<Capacity> storage;
  const Result<detail::ValidJob> valid = detail::prepare(*checked, {strings, table, storage.places});
  if (!valid) return valid.error();

  const detail::PlanBuilder builder = detail::run_profile(
      *valid,
      {storage.text, storage.entries, storage.values, {room.text(), room.slot_count(), room.slot_count()}});
  if (const detail::MaybeError error = detail::validate_ports(settings, builder.ports())) return *error;
  if (!room.holds(builder.sizes())) {
    return Error{
        ErrorCode::capacity,
        {"this plan needs a capacity of ", Room::least_capacity(builder.sizes()), ", not ", Capacity}};
  }
  return FixedPlan<Capacity>{builder.head(), std::move(storage)};
}

TPUTOPO_END_NAMESPACE
