// How a plan stores its blocks: one list of entries that all processes share, as offsets into one text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tputopo/core/fixed_list.hpp"
#include "tputopo/env/job.hpp"

namespace tputopo {

/// One process of a job. A worker is a host's index in its slice, and says nothing of the host's position.
struct Process {
  int slice = 0;
  int worker = 0;
  int local_rank = 0;

  friend constexpr bool operator==(Process a, Process b) {
    return a.slice == b.slice && a.worker == b.worker && a.local_rank == b.local_rank;
  }
  friend constexpr bool operator!=(Process a, Process b) { return !(a == b); }
};

/// Where a plan rests on weak evidence, or a known consumer will trip on it. Its text is static.
struct Note {
  std::string_view code;      ///< Stable, for programs.
  std::string_view variable;  ///< The variable that it is about, or empty.
  std::string_view message;
};

namespace detail {

/// Linux's MAX_ARG_STRLEN: the most bytes of "NAME=value" with its terminator that execve accepts.
inline constexpr std::size_t longest_exec_string = 131072;

/// No profile sets or unsets more names than this.
inline constexpr std::size_t most_profile_names = 40;
inline constexpr std::size_t most_counters = 8;
/// Room for a Counter's prefix and digits: "c_localservice:1023".
inline constexpr std::size_t longest_counted_value = 20;

using Notes = FixedList<Note, most_profile_names + 16>;

struct Span {
  std::uint32_t offset = 0;
  std::uint32_t size = 0;
};

/// A value that is a short literal and then a number, linear in the process.
struct Counter {
  int start = 0;
  int per_slice = 0;
  int per_worker = 0;
  int per_rank = 0;
  std::string_view prefix = {};

  [[nodiscard]] constexpr int at(Process process) const {
    return start + per_slice * process.slice + per_worker * process.worker + per_rank * process.local_rank;
  }
};

constexpr Counter slice_id() { return {0, 1, 0, 0}; }
constexpr Counter worker_id() { return {0, 0, 1, 0}; }
constexpr Counter local_rank_from(int start, int step = 1) { return {start, 0, 0, step}; }
constexpr Counter rank_in_slice(int processes_per_host) { return {0, 0, processes_per_host, 1}; }

enum class Varies : unsigned char { never, by_slice, by_rank, by_counter };

struct Entry {
  Span name;
  std::uint32_t index = 0;  ///< Of its counter, or of its first value.
  Varies varies = Varies::never;
  /// The value needs no quoting in any format, so writing it need not read it.
  bool plain = false;
};

/// The part of a plan whose size does not depend on the job.
struct PlanHead {
  Slice slice;
  Profile profile = Profile::host;
  int slices = 1;
  int processes_per_host = 1;
  /// The entries to set come first; those to unset follow them.
  std::size_t set_count = 0;
  std::size_t unset_count = 0;
  /// The entry that only worker 0 has, or `npos`.
  std::size_t first_worker_only = npos;
  FixedList<Counter, most_counters> counters = {};
  Notes notes = {};
};

struct PlanSizes {
  std::size_t text = 0;
  std::size_t entries = 0;
  std::size_t values = 0;
};

/// The arrays of a plan, wherever they are kept.
struct PlanArrays {
  const char* text = nullptr;
  const Entry* entries = nullptr;
  const Span* values = nullptr;

  [[nodiscard]] constexpr std::string_view view(Span span) const { return {text + span.offset, span.size}; }
};

}  // namespace detail
}  // namespace tputopo
