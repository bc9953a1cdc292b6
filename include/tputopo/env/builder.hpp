// What a profile writes its block with. The same calls serve compile time and run time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string_view>

#include "tputopo/env/layout.hpp"
#include "tputopo/env/ports.hpp"
#include "tputopo/env/quoting.hpp"

namespace tputopo::detail {

/// Where a builder writes. With no room it only measures.
struct PlanBuffers {
  char* text = nullptr;
  Entry* entries = nullptr;
  Span* values = nullptr;
  PlanSizes room = {};
};

/// A job that has passed validation, with its hosts at hand.
struct ValidJob {
  const JobSettings* settings;
  int processes_per_host;
  const std::string_view* hosts;
  const std::string_view* service_hosts;
};

/// Names given to a builder must be literals, and values must be plain unless the call says otherwise.
class PlanBuilder {
  // Ahead of its callers, or clang cannot evaluate it at compile time.
  template <class Write>
  constexpr void set_each(std::string_view name, Varies varies, int values, bool plain, Write write) {
    if (overridden(name)) return;
    add_entry(name, sizes_.values, varies, plain);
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
        head_{settings().slice, settings().profile, settings().slices(), job.processes_per_host} {}

  [[nodiscard]] constexpr const JobSettings& settings() const { return *job_.settings; }
  [[nodiscard]] constexpr const Slice& slice() const { return settings().slice; }
  [[nodiscard]] constexpr int processes_per_host() const { return job_.processes_per_host; }
  [[nodiscard]] constexpr std::string_view host(int slice_index, int worker) const {
    return settings().hosts.size() == 0 ? "localhost" : job_.hosts[slice_index * slice().hosts() + worker];
  }
  [[nodiscard]] constexpr std::string_view service_host(int worker) const {
    return job_.service_hosts[worker];
  }

  /// Claims `count` consecutive ports on each host, and returns the first.
  constexpr int port(Port kind, int fallback, int count = 1, bool on_the_hosts = true) {
    const int first = settings().port(kind).value_or(fallback);
    ports_.claim(kind, first, count, on_the_hosts);
    return first;
  }

  constexpr void set(std::string_view name, Pieces value) {
    set_each(name, Varies::never, 1, true, [&](TextWriter& out, int) { out.write(value); });
  }

  constexpr void count(std::string_view name, const Counter& counter) {
    if (overridden(name)) return;
    add_entry(name, head_.counters.size(), Varies::by_counter, true);
    head_.counters.push_back(counter);
  }

  /// `write(out, slice)` gives the value in each slice.
  template <class Write>
  constexpr void set_by_slice(std::string_view name, Write write) {
    set_each(name, Varies::by_slice, head_.slices, true, write);
  }

  /// `write(out, local_rank)` gives the value for each rank.
  template <class Write>
  constexpr void set_by_rank(std::string_view name, Write write) {
    set_each(name, Varies::by_rank, processes_per_host(), true, write);
  }

  /// A variable that only worker 0 has. Its value need not be plain.
  template <class Write>
  constexpr void set_on_first_worker(std::string_view name, Write write) {
    head_.first_worker_only = sizes_.entries;
    set_each(name, Varies::never, 1, false, write);
  }

  /// A name that ends up set is not unset.
  constexpr void unset(std::initializer_list<std::string_view> names) {
    for (const std::string_view name : names) {
      if (!unset_.contains(name)) unset_.push_back(name);
    }
  }

  constexpr void note(std::string_view code, std::string_view message, std::string_view variable = {}) {
    head_.notes.push_back({code, variable, message});
  }

  /// Adds the job's extra variables and the names to unset. Nothing may be set after it.
  constexpr void finish() {
    for (std::size_t i = 0; i < settings().extra_count; ++i) {
      const Variable& extra = settings().extras[i];
      if (find_extra(extra.name) == i && !set_.contains(extra.name)) add_extra(extra, {});
    }
    head_.set_count = sizes_.entries;
    for (const std::string_view name : unset_) {
      if (set_.contains(name)) continue;
      if (find_extra(name) == npos) {
        add_entry(name, 0, Varies::never, true);
      } else {
        note("overridden", "the profile unsets it, but an extra variable sets it", name);
      }
    }
    head_.unset_count = sizes_.entries - head_.set_count;
  }

  [[nodiscard]] constexpr const PlanHead& head() const { return head_; }
  [[nodiscard]] constexpr const PortClaims& ports() const { return ports_; }
  [[nodiscard]] constexpr PlanSizes sizes() const { return {text_.size(), sizes_.entries, sizes_.values}; }

 private:
  using NameList = FixedList<std::string_view, most_profile_names>;

  [[nodiscard]] constexpr std::size_t find_extra(std::string_view name) const {
    for (std::size_t i = settings().extra_count; i-- > 0;) {
      if (settings().extras[i].name == name) return i;
    }
    return npos;
  }

  /// Records that the profile has `name`, and writes the job's value in its place if there is one.
  constexpr bool overridden(std::string_view name) {
    set_.push_back(name);
    const std::size_t extra = find_extra(name);
    if (extra == npos) return false;
    note("overridden", "an extra variable overrides the profile's value, in every block", name);
    add_extra(settings().extras[extra], name);
    return true;
  }

  constexpr void add_extra(const Variable& extra, std::string_view static_name) {
    add_entry(extra.name, sizes_.values, Varies::never, is_plain(extra.value));
    const std::size_t start = text_.size();
    text_.append(extra.value);
    end_value(start, extra.name, static_name);
  }

  constexpr void add_entry(std::string_view name, std::size_t index, Varies varies, bool plain) {
    const std::size_t start = text_.size();
    text_.append(name);
    if (sizes_.entries < buffers_.room.entries) {
      buffers_.entries[sizes_.entries] = {span_from(start), static_cast<std::uint32_t>(index), varies, plain};
    }
    ++sizes_.entries;
  }

  constexpr void end_value(std::size_t start, std::string_view name, std::string_view static_name) {
    if (sizes_.values < buffers_.room.values) buffers_.values[sizes_.values] = span_from(start);
    ++sizes_.values;
    if (noted_length_ || name.size() + (text_.size() - start) + 2 <= longest_exec_string) return;
    noted_length_ = true;
    note("too-long-for-exec",
         "a value is past the 128 KiB that Linux passes to a new program; shorten it (shorter host names "
         "help), "
         "or set it inside the process",
         static_name);
  }

  [[nodiscard]] constexpr Span span_from(std::size_t start) const {
    return {static_cast<std::uint32_t>(start), static_cast<std::uint32_t>(text_.size() - start)};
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

/// One profile. The table of them is in profiles.hpp.
struct ProfileSpec {
  Profile id;
  std::string_view name;
  bool multislice;
  /// Refuses what the profile cannot do; otherwise the processes on each host.
  Result<int> (*processes_per_host)(const JobSettings&);
  void (*write)(PlanBuilder&);
};

}  // namespace tputopo::detail
