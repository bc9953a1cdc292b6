// What a profile writes its block with. The same calls serve compile time and run time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string_view>

#include "tputopo/core/host_doubts.hpp"
#include "tputopo/core/quoting.hpp"
#include "tputopo/env/layout.hpp"
#include "tputopo/env/part.hpp"
#include "tputopo/env/profile_spec.hpp"
#include "tputopo/env/tiling.hpp"

TPUTOPO_BEGIN_NAMESPACE

/// Linux's MAX_ARG_STRLEN: the most bytes of "NAME=value" with its terminator that execve accepts.
inline constexpr std::size_t longest_exec_string = 131072;

namespace detail {

/// Where a builder writes; the text starts as zeros. With no room it only measures.
struct PlanBuffers {
  char* text = nullptr;
  Entry* entries = nullptr;
  StoredText* values = nullptr;
  PlanSizes room = {};
};

/// The job's own variables, each name once: those to set, then those to unset.
struct OwnVariables {
  const std::string_view* names = nullptr;
  const std::string_view* values = nullptr;
  std::size_t set_count = 0;
  std::size_t count = 0;

  [[nodiscard]] constexpr std::size_t find(std::string_view name) const {
    for (std::size_t i = 0; i < count; ++i) {
      if (names[i] == name) return i;
    }
    return npos;
  }
};

/// A job that has passed validation, with its lists at hand.
struct ValidJob {
  const JobSettings* settings = nullptr;
  const ProfileSpec* spec = nullptr;
  int processes_per_host = 1;
  std::optional<Tiling> tiling = {};
  const std::string_view* hosts = nullptr;  ///< Group after group.
  const std::string_view* service_hosts = nullptr;
  std::string_view coordinator = {};
  OwnVariables variables = {};
  HostDoubts doubts = {};
  bool has_places = false;  ///< The hosts are in the order of their positions, and not of their workers.
};

/// A value that is a short literal and then a number, linear in the seat.
struct Counter {
  int start = 0;
  Steps steps = {};
  std::string_view prefix = {};

  [[nodiscard]] constexpr Counter per_slice(int step) const {
    return {start, {step, steps.per_worker, steps.per_rank}, prefix};
  }
  [[nodiscard]] constexpr Counter per_worker(int step) const {
    return {start, {steps.per_group, step, steps.per_rank}, prefix};
  }
  [[nodiscard]] constexpr Counter per_rank(int step) const {
    return {start, {steps.per_group, steps.per_worker, step}, prefix};
  }
  [[nodiscard]] constexpr Counter after(std::string_view text) const { return {start, steps, text}; }
};

/// Names given to a builder must be literals, and values must be plain unless the call says otherwise.
class PlanBuilder {
  enum class Quoting { plain, needed };

  // Ahead of its callers, or clang cannot evaluate it at compile time.
  template <class Write>
  constexpr void set_each(std::string_view name, Steps steps, int values, Quoting quoting, Write write) {
    if (is_taken(name)) return;
    add_entry(name, steps, {}, quoting);
    for (int i = 0; i < values; ++i) {
      const std::size_t start = text_.size();
      write(text_, i);
      end_value(start, name, name);
    }
  }

 public:
  constexpr PlanBuilder(const ValidJob& job, const PlanBuffers& buffers)
      : job_(job),
        buffers_(buffers),
        text_(buffers.text, buffers.room.text),
        head_{settings().slice, settings().profile, settings().slices(), settings().listed_slices()} {
    head_.shape.first_slice = settings().own_slice.value_or(0);
    head_.shape.hosts_per_slice = settings().slice.hosts();
    head_.shape.hosts_per_group = slice().hosts();
    head_.shape.processes_per_host = job.processes_per_host;
    head_.shape.has_subslices = static_cast<bool>(job.tiling);
    head_.shape.has_places = job.has_places;
    for (const HostDoubt& doubt : job.doubts) note(doubt.code, doubt.message);
  }

  [[nodiscard]] constexpr const JobSettings& settings() const { return *job_.settings; }
  [[nodiscard]] constexpr const ProfileSpec& spec() const { return *job_.spec; }
  [[nodiscard]] constexpr const std::optional<Tiling>& tiling() const { return job_.tiling; }
  /// What each group runs as: with sub-slices, one tile, and on chosen chips, their host.
  [[nodiscard]] constexpr Slice slice() const {
    if (tiling()) return tiling()->tile();
    return settings().is_part() ? one_host_of(settings().slice) : settings().slice;
  }
  [[nodiscard]] constexpr Part part() const { return {settings(), slice(), processes_per_host()}; }
  [[nodiscard]] constexpr int groups() const {
    return tiling() ? tiling()->size() : settings().listed_slices();
  }
  [[nodiscard]] constexpr int processes_per_host() const { return job_.processes_per_host; }
  [[nodiscard]] constexpr std::string_view host(int group, int worker) const {
    return settings().hosts.size() == 0 || settings().is_part()
               ? "localhost"
               : job_.hosts[group * head_.shape.hosts_per_group + worker];
  }
  /// Worker 0 of slice 0, or of a group's own sub-slice.
  [[nodiscard]] constexpr std::string_view first_host(int group) const {
    return job_.coordinator.empty() ? host(tiling() ? group : 0, 0) : job_.coordinator;
  }
  [[nodiscard]] constexpr std::string_view service_host(int worker) const {
    return job_.service_hosts[worker];
  }

  /// Claims `count` consecutive ports on each host, and returns the first.
  constexpr int port(Port kind, int count = 1, Listener listener = Listener::each_host) {
    return port_or(spec().default_port(kind), kind, count, listener);
  }

  /// The same with another default than the profile's.
  constexpr int port_or(int by_default, Port kind, int count = 1, Listener listener = Listener::each_host) {
    const int first = settings().port(kind).value_or(by_default);
    ports_.claim(kind, first, count, listener);
    return first;
  }

  constexpr void set(std::string_view name, Pieces value) {
    set_each(name, {}, 1, Quoting::plain, [&](TextWriter& out, int) { out.write(value); });
  }

  constexpr void set_counter(std::string_view name, Counter counter) {
    if (is_taken(name)) return;
    // Sub-slices are separate jobs, so nothing counts on from one to the next.
    if (tiling()) counter.steps.per_group = 0;
    const Steps steps = counter.steps;
    const int start = counter.start + steps.per_group * head_.shape.first_slice;
    const Seat counts{steps.per_group != 0 ? groups() : 1,
                      steps.per_worker != 0 ? head_.shape.hosts_per_group : 1,
                      steps.per_rank != 0 ? processes_per_host() : 1};
    TextWriter widest{nullptr, 0};
    widest.write({counter.prefix, start + steps.at({counts.group - 1, counts.worker - 1, counts.rank - 1})});
    const std::size_t count =
        static_cast<std::size_t>(counts.group) * static_cast<std::size_t>(counts.worker * counts.rank);
    const Cells cells = reserve_cells(count, widest.size());
    add_entry(name,
              {counts.group > 1 ? counts.worker * counts.rank : 0, counts.worker > 1 ? counts.rank : 0,
               counts.rank > 1 ? 1 : 0},
              cells, Quoting::plain);
    if (text_.size() > buffers_.room.text) return;
    char* cell = buffers_.text + cells.offset;
    for (Seat seat; seat.group < counts.group; ++seat.group) {
      for (seat.worker = 0; seat.worker < counts.worker; ++seat.worker) {
        for (seat.rank = 0; seat.rank < counts.rank; ++seat.rank, cell += cells.width) {
          TextWriter out{cell, cells.width};
          if (!counter.prefix.empty()) out.append(counter.prefix);
          out.put_number(start + steps.at(seat));
        }
      }
    }
  }

  /// `write(out, group)` gives the value in each slice or sub-slice.
  template <class Write>
  constexpr void set_by_group(std::string_view name, Write write) {
    set_each(name, {1, 0, 0}, groups(), Quoting::plain, write);
  }

  /// `write(out, local_rank)` gives the value for each rank.
  template <class Write>
  constexpr void set_by_rank(std::string_view name, Write write) {
    set_each(name, {0, 0, 1}, processes_per_host(), Quoting::plain, write);
  }

  /// As set_by_group(), for a value that is the same in every slice but not in every sub-slice.
  template <class Write>
  constexpr void set_by_job(std::string_view name, Write write) {
    set_each(name, {tiling() ? 1 : 0, 0, 0}, tiling() ? groups() : 1, Quoting::plain, write);
  }

  /// A variable that only worker 0 has. Its value need not be plain.
  template <class Write>
  constexpr void set_on_first_worker(std::string_view name, Write write) {
    const std::size_t entry = sizes_.entries;
    set_each(name, {}, 1, Quoting::needed, write);
    if (sizes_.entries != entry) head_.shape.first_worker_only = entry;
  }

  /// A name that ends up set is not unset.
  constexpr void unset(std::initializer_list<std::string_view> names) {
    for (const std::string_view name : names) {
      if (!unset_.contains(name)) unset_.push_back(name);
    }
  }

  /// Whether the job has its own say on `name`.
  [[nodiscard]] constexpr bool job_has(std::string_view name) const {
    return job_.variables.find(name) != npos;
  }

  [[nodiscard]] constexpr bool job_unsets(std::string_view name) const {
    return job_has(name) && job_.variables.find(name) >= job_.variables.set_count;
  }

  constexpr void note(std::string_view code, std::string_view message, std::string_view variable = {}) {
    head_.notes.push_back({code, variable, message});
  }

  /// Adds the job's own variables, the names to unset and the hosts. Nothing may be set after it.
  constexpr void finish() {
    const OwnVariables& own = job_.variables;
    for (std::size_t i = 0; i < own.set_count; ++i) {
      if (!set_.contains(own.names[i])) add_own(i, {});
    }
    head_.shape.set_count = static_cast<std::uint32_t>(sizes_.entries);
    for (const std::string_view name : unset_) {
      if (set_.contains(name)) continue;
      const std::size_t index = own.find(name);
      if (index == npos) add_entry(name, {}, {}, Quoting::plain);
      if (index < own.set_count && !stands_for_unset_list(name))
        note("overridden", "the profile unsets it, but an extra variable sets it", name);
    }
    for (std::size_t i = own.set_count; i < own.count; ++i) add_entry(own.names[i], {}, {}, Quoting::plain);
    head_.shape.unset_count = static_cast<std::uint32_t>(sizes_.entries) - head_.shape.set_count;
    add_hosts();
  }

  [[nodiscard]] constexpr const PlanHead& head() const { return head_; }
  [[nodiscard]] constexpr const PortClaims& ports() const { return ports_; }
  [[nodiscard]] constexpr PlanSizes sizes() const {
    return {text_.size(), sizes_.entries, sizes_.values, sizes_.overhead};
  }

 private:
  using NameList = FixedList<std::string_view, most_profile_names>;

  /// Records that the profile has `name`. True if it had it already, or the job unsets it, or has a value
  /// that now stands in its place.
  constexpr bool is_taken(std::string_view name) {
    if (set_.contains(name)) return true;
    set_.push_back(name);
    const std::size_t index = job_.variables.find(name);
    if (index < job_.variables.set_count) {
      note("overridden",
           "a value that you gave, or that `auto` found, replaces the profile's in every process", name);
      add_own(index, name);
    }
    return index != npos;
  }

  /// That is how a list that is too long for a variable is given.
  [[nodiscard]] constexpr bool stands_for_unset_list(std::string_view name) const {
    return name == "TPU_PROCESS_ADDRESSES_PATH" &&
           (job_unsets("TPU_PROCESS_ADDRESSES") || job_unsets("TPU_WORKER_HOSTNAMES"));
  }

  constexpr void add_own(std::size_t index, std::string_view static_name) {
    const Variable own{job_.variables.names[index], job_.variables.values[index]};
    add_entry(own.name, {}, {}, is_plain(own.value) ? Quoting::plain : Quoting::needed);
    const std::size_t start = text_.size();
    text_.append(own.value);
    end_value(start, own.name, static_name);
  }

  constexpr void add_entry(std::string_view name, Steps steps, Cells cells, Quoting quoting) {
    const std::size_t start = text_.size();
    text_.append(name);
    const Entry entry{end_string(start), steps, cells, static_cast<std::uint32_t>(sizes_.values),
                      quoting == Quoting::plain};
    if (sizes_.entries < buffers_.room.entries) buffers_.entries[sizes_.entries] = entry;
    ++sizes_.entries;
  }

  constexpr void end_value(std::size_t start, std::string_view name, std::string_view static_name) {
    const std::size_t size = text_.size() - start;
    const StoredText value = end_string(start);
    if (sizes_.values < buffers_.room.values) buffers_.values[sizes_.values] = value;
    ++sizes_.values;
    if (noted_length_ || name.size() + size + 2 <= longest_exec_string) return;
    noted_length_ = true;
    note("too-long-for-exec",
         "a value is past the 128 KiB that Linux passes to a new program; shorten it, or set it inside the "
         "process. For a "
         "list of hosts or addresses, unset it and name a file of addresses in TPU_PROCESS_ADDRESSES_PATH",
         static_name);
  }

  constexpr StoredText end_string(std::size_t start) {
    const StoredText span{static_cast<std::uint32_t>(start),
                          static_cast<std::uint32_t>(text_.size() - start)};
    reserve_cells(1, 0);
    return span;
  }

  /// Room for `count` strings of up to `longest` bytes.
  constexpr Cells reserve_cells(std::size_t count, std::size_t longest) {
    const Cells cells{static_cast<std::uint32_t>(text_.size()), static_cast<std::uint32_t>(longest + 1)};
    text_.skip(count * cells.width);
    sizes_.overhead += count * cells.width;
    return cells;
  }

  constexpr void add_hosts() {
    const std::size_t count = settings().hosts.size();
    if (count == 0) return;
    std::size_t longest = 0;
    for (std::size_t i = 0; i < count; ++i)
      longest = job_.hosts[i].size() > longest ? job_.hosts[i].size() : longest;
    const Cells cells = head_.shape.hosts = reserve_cells(count, longest);
    for (std::size_t i = 0; i < count && text_.size() <= buffers_.room.text; ++i)
      TextWriter{buffers_.text + cells.offset + i * cells.width, longest}.append(job_.hosts[i]);
  }

  ValidJob job_;
  PlanBuffers buffers_;
  TextWriter text_;
  PlanHead head_;
  PlanSizes sizes_;
  PortClaims ports_;
  NameList set_;
  NameList unset_;
  bool noted_length_ = false;
};

}  // namespace detail
TPUTOPO_END_NAMESPACE
