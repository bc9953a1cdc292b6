// How a plan stores its blocks: one list of entries that all processes share, as offsets into one text in
// which every name and value ends in a NUL.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tputopo/core/fixed_list.hpp"
#include "tputopo/env/job.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// No profile sets or unsets more names than this.
inline constexpr std::size_t most_profile_names = 48;

using Notes = FixedList<Note, most_profile_names + 20>;

struct StoredText {
  std::uint32_t offset = 0;
  std::uint32_t size = 0;
};

/// Strings of one width, side by side in the text. They need no StoredText each.
struct Cells {
  std::uint32_t offset = 0;
  std::uint32_t width = 0;  ///< 0 if there are none.
};

/// A process as its variables see it. A group is what runs as one slice: a slice, or a sub-slice.
struct Seat {
  int group = 0;
  int worker = 0;
  int rank = 0;
};

/// A number that is linear in the seat.
struct Steps {
  int per_group = 0;
  int per_worker = 0;
  int per_rank = 0;

  [[nodiscard]] constexpr int at(Seat seat) const {
    return per_group * seat.group + per_worker * seat.worker + per_rank * seat.rank;
  }
};

/// A variable. `steps` picks one of its values, which are in `cells` or else from `first_value` on.
struct Entry {
  StoredText name;
  Steps steps;
  Cells cells;
  std::uint32_t first_value = 0;
  /// The value needs no quoting in any format, so writing it need not read it.
  bool plain = false;
};

/// What a block needs to know of its plan, beside the arrays.
struct PlanShape {
  int first_slice = 0;
  int hosts_per_slice = 1;
  int hosts_per_group = 1;
  int processes_per_host = 1;
  bool has_subslices = false;
  bool has_places = false;
  Cells hosts = {};  ///< Group after group; none if the job names none.
  /// The entries to set come first; those to unset follow them.
  std::uint32_t set_count = 0;
  std::uint32_t unset_count = 0;
  /// The entry that only worker 0 has, or `npos`.
  std::size_t first_worker_only = npos;
};

/// The part of a plan whose size does not depend on the job.
struct PlanHead {
  Slice slice;
  Profile profile = Profile::host;
  int slices = 1;
  int listed_slices = 1;
  PlanShape shape = {};
  Notes notes = {};
};

struct PlanSizes {
  std::size_t text = 0;
  std::size_t entries = 0;
  std::size_t values = 0;
  /// The part of `text` that a fixed capacity does not count: terminators, numbers and the list of hosts.
  std::size_t overhead = 0;
};

/// A plan, wherever its arrays are kept.
struct PlanView {
  const char* text = nullptr;
  const Entry* entries = nullptr;
  const StoredText* values = nullptr;
  /// Where a worker map orders the hosts, each worker's place among the hosts of all groups.
  const std::uint32_t* places = nullptr;
  PlanShape shape = {};

  [[nodiscard]] constexpr std::string_view view(StoredText span) const {
    return {text + span.offset, span.size};
  }
  [[nodiscard]] constexpr std::string_view view(Cells cells, int index) const {
    return text + cells.offset + std::size_t{cells.width} * static_cast<std::size_t>(index);
  }
};

}  // namespace detail
TPUTOPO_END_NAMESPACE
