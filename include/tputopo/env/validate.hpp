// Everything that makes a job impossible, found once, before any block exists.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "tputopo/core/hosts.hpp"
#include "tputopo/env/profiles.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

constexpr bool is_variable_name(std::string_view name) {
  bool valid = !name.empty() && !is_digit(name.front());
  for (const char c : name) valid = valid && is_word_char(c);
  return valid;
}

constexpr MaybeError validate_variable(const Variable& variable) {
  if (!is_variable_name(variable.name)) {
    return Error{
        ErrorCode::invalid_variable,
        {Quoted{variable.name}, " is not a variable name; use letters, digits and '_', with no digit first"}};
  }
  if (contains(variable.value, '\0')) {
    return Error{ErrorCode::invalid_variable,
                 {"the value of ", Quoted{variable.name}, " has a NUL byte, which no environment can hold"}};
  }
  return std::nullopt;
}

constexpr MaybeError validate_slice_count(int slices) {
  if (is_slice_count(slices)) return std::nullopt;
  return Error{ErrorCode::out_of_range, {"a job has 1 to ", most_slices, " slices, not ", slices}};
}

/// Refuses a setting that only profiles with `trait` take.
constexpr MaybeError require_trait(const JobSettings& job, bool ProfileSpec::*trait, std::string_view lack) {
  const ProfileSpec& spec = spec_of(job.profile);
  if (spec.*trait) return std::nullopt;
  return Error{ErrorCode::unsupported,
               {"the ", spec.name, " profile has no ", lack, "; use ", profiles_with(trait)}};
}

constexpr MaybeError validate_traits(const JobSettings& job) {
  if (const MaybeError error =
          job.num_slices ? require_trait(job, &ProfileSpec::multislice, "multislice") : std::nullopt)
    return error;
  if (const MaybeError error =
          job.subslice ? require_trait(job, &ProfileSpec::subslices, "sub-slices") : std::nullopt)
    return error;
  const ProfileSpec& spec = spec_of(job.profile);
  if (const MaybeError error =
          job.chips ? require_trait(job, &ProfileSpec::parts, "choice of chips") : std::nullopt)
    return error;
  if ((job.chips_per_job || (job.job_bounds && !job.chips)) && !spec.independent_jobs) {
    return Error{ErrorCode::unsupported,
                 {"chips per job, and job bounds with no chips, need the ",
                  profiles_with(&ProfileSpec::independent_jobs), " profile, not ", spec.name}};
  }
  if (job.is_part() && (job.num_slices || job.subslice)) {
    return Error{ErrorCode::unsupported,
                 {"a job on chosen chips keeps to its host, so it has no multislice and no sub-slices; leave "
                  "one of them out"}};
  }
  if (job.service_hosts.size() != 0 && !spec.service_hosts) {
    return Error{
        ErrorCode::unsupported,
        {"service hosts need the ", profiles_with(&ProfileSpec::service_hosts), " profile, not ", spec.name}};
  }
  return std::nullopt;
}

constexpr MaybeError validate_slices(const JobSettings& job) {
  if (const MaybeError error = validate_slice_count(job.slices())) return error;
  if (job.own_slice && !job.num_slices)
    return Error{ErrorCode::invalid_option, {"a coordinator needs the number of slices too"}};
  if (job.own_slice && !in_range(*job.own_slice, job.slices()))
    return out_of_range("slice id", *job.own_slice, job.slices());
  if (job.own_slice && job.coordinator.size() != 1)
    return Error{ErrorCode::invalid_host, {"the coordinator is a list; give one host, worker 0 of slice 0"}};
  if (job.subslice && job.num_slices) {
    return Error{
        ErrorCode::invalid_option,
        {"each sub-slice is a job of its own, so there is no multislice; leave the number of slices out"}};
  }
  if (job.worker_map && job.slices() > 1)
    return Error{ErrorCode::invalid_option,
                 {"a worker map describes one slice; leave it out of a multislice job"}};
  return std::nullopt;
}

constexpr MaybeError validate_settings(const JobSettings& job) {
  if (!all_profiles.contains(job.profile) || job.has_unknown_port)
    return Error{ErrorCode::unsupported,
                 {"this release has no such profile or port; use a value of the enum"}};
  if (job.copies.overflowed()) {
    return Error{ErrorCode::capacity,
                 {"a job copies up to ", Copies::capacity,
                  " bytes of braced lists; keep a longer list in a container"}};
  }
  if (const MaybeError error = validate_traits(job)) return error;
  if (const MaybeError error = validate_slices(job)) return error;
  for (const Port kind : all_ports) {
    if (const std::optional<int> port = job.port(kind); port && !is_port(*port)) {
      return Error{ErrorCode::invalid_port,
                   {"the ", in_prose(kind), " must be 1 to ", highest_port, ", not ", *port}};
    }
  }
  return std::nullopt;
}

/// Why the host cannot have `wanted` processes under a profile that has `actual`, and what can be done.
constexpr Error wrong_process_count(const JobSettings& job, int wanted, int actual) {
  const Slice& slice = job.slice;
  const GenerationRow& row = row_of(slice);
  const int most = most_processes(job);
  if (wanted == job.chip_count() * slice.cores_per_chip() && wanted > most) {
    const char* reason =
        slice.devices_per_chip() == 1
            ? "a chip's two cores work as one device (megacore), and no public launcher gives "
              "them to two processes"
            : "only one process can open a chip, and torch_xla runs a thread for each of its "
              "two cores";
    return {ErrorCode::unsupported,
            {"one process per core cannot work on ", row.name, ": ", reason,
             ". Use one process per chip: the pjrt profile for one job, or split for independent jobs"}};
  }
  Text<200> remedy{"under host and pjrt, ", Counted{job.chip_count(), "chip"}, " of ", row.name,
                   " can have 1"};
  for (int choice = 2; choice <= job.chip_count(); choice *= 2)
    remedy.write({choice == job.chip_count() ? " or " : ", ", choice});
  if (most > job.chip_count()) remedy.write({", and with a device each, ", most, " (pjrt, torch-tpu)"});
  return {ErrorCode::unsupported,
          {"the ", spec_of(job.profile).name, " profile has ", Counted{actual, "process"},
           " on each host here, not ", wanted, "; ", remedy,
           "; split runs independent jobs, counted by its chips per job"}};
}

constexpr MaybeError validate_host_counts(const JobSettings& job) {
  const ProfileSpec& spec = spec_of(job.profile);
  const auto needed = static_cast<std::size_t>(job.listed_hosts());
  const bool optional = spec.independent_jobs || job.is_part() ||
                        (job.slices() * job.slice.hosts() == 1 && !spec.needs_lone_host);
  const std::size_t given = job.hosts.size();
  if (given != needed && (given != 0 || !optional)) {
    Text<80> subject{job.slice.name(), " needs "};
    if (job.listed_slices() > 1) subject = {job.slices(), " slices of ", job.slice.name(), " need "};
    Text<120> hint{"list them in worker order", job.listed_slices() > 1 ? ", slice after slice" : ""};
    if (needed == 1 && given == 0)
      hint = {"the ", spec.name, " profile uses a host's address even when it is alone"};
    if (has_two_layouts(job.slice) && job.slice.hosts() == 1 && given == 2 * needed) {
      hint = {"for the layout with two hosts, give ", usual_chips_per_host(row_of(job.slice)),
              " chips per host"};
    }
    return Error{ErrorCode::host_count,
                 {subject, Counted{job.listed_hosts(), "host"}, ", but ", given,
                  given == 1 ? " was" : " were", " given; ", hint}};
  }
  if (spec.service_hosts && job.service_hosts.size() != needed) {
    return Error{ErrorCode::host_count,
                 {job.slice.name(), " needs ", Counted{job.listed_hosts(), "service host"}, " under ",
                  spec.name, ", one for each client, not ", job.service_hosts.size()}};
  }
  return std::nullopt;
}

/// Everything but the contents of its lists, and the ports that the profile claims.
constexpr Result<ValidJob> validate_job(const JobSettings& job) {
  if (const MaybeError error = validate_settings(job)) return *error;
  ValidJob valid{&job, &spec_of(job.profile)};
  const Result<int> processes = valid.spec->processes_per_host(job);
  if (!processes) return processes.error();
  valid.processes_per_host = *processes;
  if (job.processes_per_host && *job.processes_per_host != *processes) {
    return wrong_process_count(job, *job.processes_per_host, *processes);
  }
  if (job.subslice) {
    const Result<Tiling> tiling = make_tiling(job.slice, *job.subslice);
    if (!tiling) return tiling.error();
    valid.tiling = std::optional<Tiling>{*tiling};
    if (!job.worker_map) {
      return Error{ErrorCode::invalid_worker_map,
                   {"sub-slices need a worker map, because a worker id says nothing of where a host is"}};
    }
  }
  if (const MaybeError error = validate_host_counts(job)) return *error;
  return valid;
}

/// `holders` is a zero for each host.
constexpr MaybeError validate_worker_map(const JobSettings& job, std::uint32_t* holders) {
  const int hosts = job.slice.hosts();
  if (job.worker_map->size() != static_cast<std::size_t>(hosts)) {
    return Error{
        ErrorCode::invalid_worker_map,
        {"the worker map has ", Counted{static_cast<long long>(job.worker_map->size()), "worker"}, ", but ",
         job.slice.name(), " has ", hosts, "; make the map again, on every worker at once"}};
  }
  for (int worker = 0; worker < hosts; ++worker) {
    const int process = job.process_index_of(worker);
    if (!in_range(process, hosts)) {
      return Error{ErrorCode::invalid_worker_map,
                   {"the worker map gives worker ", worker, " the process index ", process, ", but ",
                    job.slice.name(), " has 0 to ", hosts - 1, "; make the map on this slice"}};
    }
    if (holders[process] != 0) {
      return Error{
          ErrorCode::invalid_worker_map,
          {"the worker map is no permutation: workers ", static_cast<int>(holders[process] - 1), " and ",
           worker, " both have the process index ", process, "; make it again, with all hosts in one job"}};
    }
    holders[process] = static_cast<std::uint32_t>(worker + 1);
  }
  return std::nullopt;
}

constexpr MaybeError validate_coordinator(const ValidJob& job) {
  const std::string_view fault = host_fault(job.coordinator);
  if (!fault.empty())
    return Error{ErrorCode::invalid_host, {"the coordinator ", Quoted{job.coordinator}, " ", fault}};
  const int own_slice = *job.settings->own_slice;
  for (std::size_t i = own_slice == 0 ? 1 : 0; i < job.settings->hosts.size(); ++i) {
    if (!equal_ignoring_case(job.hosts[i], job.coordinator)) continue;
    return Error{ErrorCode::invalid_option,
                 {"the coordinator ", Quoted{job.coordinator}, " is worker ", static_cast<int>(i),
                  " of slice ", own_slice, "; give worker 0 of slice 0"}};
  }
  return std::nullopt;
}

/// `table` is hash_slots(count) zeros.
constexpr MaybeError validate_hosts(const std::string_view* hosts, std::size_t count, std::uint32_t* table) {
  for (std::size_t i = 0; i < count; ++i) {
    const std::string_view fault = host_fault(hosts[i]);
    if (!fault.empty()) return Error{ErrorCode::invalid_host, {"host ", Quoted{hosts[i]}, " ", fault}};
  }
  const std::size_t duplicate = first_duplicate(hosts, count, table);
  if (duplicate == npos) return std::nullopt;
  return Error{ErrorCode::duplicate_host,
               {"host ", Quoted{hosts[duplicate]}, " is listed twice; list each host once"}};
}

constexpr MaybeError validate_ports(const JobSettings& job, const PortClaims& claims) {
  for (const Port kind : all_ports) {
    if (job.port(kind) && !claims.has(kind)) {
      return Error{ErrorCode::unsupported,
                   {"nothing in this job uses the ", in_prose(kind), " under the ", spec_of(job.profile).name,
                    " profile; leave it out"}};
    }
  }
  return claims.validate();
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
