// From a job to a ValidJob: its lists are read into scratch arrays, validated, and put in order.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tputopo/env/validate.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// Offsets are 32 bits wide, and no real job comes near this.
inline constexpr std::size_t largest_plan = std::size_t{1} << 30U;

constexpr Error plan_too_large() {
  return {ErrorCode::capacity,
          {"the job's address lists are past the limit of 1 GiB; use fewer slices or shorter host names"}};
}

/// How much scratch a job needs.
struct ScratchSizes {
  std::size_t hosts = 0;
  std::size_t variables = 0;
  std::size_t places = 0;

  static constexpr ScratchSizes of(const JobSettings& job) {
    return {job.hosts.size() + job.service_hosts.size(), job.extras.size() + job.unset.size(),
            job.worker_map ? static_cast<std::size_t>(job.slice.hosts()) : 0};
  }

  [[nodiscard]] constexpr std::size_t strings() const { return hosts + places + 2 * variables + 1; }
  [[nodiscard]] constexpr std::size_t slot_count() const { return hash_slots(hosts) + hash_slots(variables); }
};

/// Arrays of zeros, as large as ScratchSizes says. The plan keeps `places`.
struct Scratch {
  std::string_view* strings;
  std::uint32_t* table;
  std::uint32_t* places;
};

/// Keeps the last of each name, in order. `names` has `set_count` to set, and then those to unset.
constexpr Result<OwnVariables> without_repeats(std::string_view* names, std::string_view* values,
                                               std::size_t set_count, std::size_t count,
                                               std::uint32_t* table) {
  for (std::size_t i = count; i-- > 0;) {
    const std::size_t later = find_or_add(names, i, LetterCase::matters, table, hash_slots(count));
    if (later == i) continue;
    if (i < set_count && later >= set_count)
      return Error{ErrorCode::invalid_variable, {Quoted{names[i]}, " is both set and unset; keep one"}};
    names[i] = {};
  }
  OwnVariables kept{names, values};
  for (std::size_t i = 0; i < count; ++i) {
    if (names[i].empty()) continue;
    names[kept.count] = names[i];
    values[kept.count++] = values[i];
    if (i < set_count) ++kept.set_count;
  }
  return kept;
}

/// `names` has room for the names, and then as much for the values.
constexpr Result<OwnVariables> prepare_variables(const JobSettings& job, std::string_view* names,
                                                 std::uint32_t* table) {
  const std::size_t count = ScratchSizes::of(job).variables;
  std::string_view* values = names + count;
  job.extras.copy_to(job.copies, names, values);
  job.unset.copy_to(job.copies, names + job.extras.size());
  const ProfileSpec& spec = spec_of(job.profile);
  for (std::size_t i = 0; i < count; ++i) {
    if (const MaybeError error = validate_variable({names[i], values[i]})) return *error;
    for (Fields reserved{spec.reserved_names, ','}; !reserved.done();) {
      if (names[i] != reserved.next()) continue;
      return Error{ErrorCode::invalid_variable,
                   {names[i], " is reserved by the ", spec.name, " profile; leave it to that"}};
    }
  }
  return without_repeats(names, values, job.extras.size(), count, table);
}

/// A quick lower bound, so that a job far past the limit is refused before it is measured.
constexpr bool is_surely_too_large(const ValidJob& job) {
  constexpr std::size_t shortest_port = 2;
  std::size_t bytes = 0;
  for (std::size_t i = 0; i < job.settings->hosts.size(); ++i) bytes += job.hosts[i].size() + shortest_port;
  return !job.spec->independent_jobs && !job.settings->is_part() &&
         bytes * static_cast<std::size_t>(job.processes_per_host) > largest_plan;
}

/// `job` must have passed validate_job(), which gave `valid`.
constexpr Result<ValidJob> prepare(ValidJob valid, const Scratch& scratch) {
  const JobSettings& job = *valid.settings;
  const ScratchSizes sizes = ScratchSizes::of(job);
  std::string_view* const hosts = scratch.strings;
  std::string_view* const by_place = hosts + sizes.hosts;
  std::string_view* const names = by_place + sizes.places;
  job.hosts.copy_to(job.copies, hosts);
  job.service_hosts.copy_to(job.copies, hosts + job.hosts.size());
  valid.hosts = hosts;
  valid.service_hosts = hosts + job.hosts.size();
  if (is_surely_too_large(valid)) return plan_too_large();

  const Result<OwnVariables> variables =
      prepare_variables(job, names, scratch.table + hash_slots(sizes.hosts));
  if (!variables) return variables.error();
  valid.variables = *variables;
  if (const MaybeError error = validate_hosts(hosts, sizes.hosts, scratch.table)) return *error;
  valid.doubts = doubts_about(hosts, job.hosts.size());
  if (job.own_slice) {
    job.coordinator.copy_to(job.copies, &valid.coordinator);
    if (const MaybeError error = validate_coordinator(valid)) return *error;
    // It stands before the hosts of any other slice.
    const std::string_view pair[] = {valid.coordinator, job.hosts.size() == 0 ? valid.coordinator : hosts[0]};
    if (*job.own_slice != 0 && valid.doubts.empty()) valid.doubts = doubts_about(pair, 2);
  }
  if (!job.worker_map) return valid;

  if (const MaybeError error = validate_worker_map(job, scratch.places)) return *error;
  valid.has_places = valid.tiling || (valid.spec->ranks_by_position && !job.is_part());
  if (!valid.has_places) return valid;
  for (int worker = 0; worker < job.slice.hosts(); ++worker) {
    const int process = job.process_index_of(worker);
    const int place = !valid.tiling ? process
                                    : valid.tiling->tile_of(process) * valid.tiling->tile().hosts() +
                                          valid.tiling->index_in_tile(process);
    scratch.places[worker] = static_cast<std::uint32_t>(place);
    if (job.hosts.size() != 0) by_place[place] = hosts[worker];
  }
  valid.hosts = by_place;
  return valid;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
