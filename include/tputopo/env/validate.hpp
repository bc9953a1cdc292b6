// Everything that makes a job impossible, found once, before any block exists.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tputopo/core/hosts.hpp"
#include "tputopo/env/profiles.hpp"

namespace tputopo::detail {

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
  return none;
}

constexpr MaybeError validate_slice_count(int slices) {
  if (is_slice_count(slices)) return none;
  return Error{ErrorCode::out_of_range, {"a job has 1 to ", most_slices, " slices, not ", slices}};
}

constexpr MaybeError validate_settings(const JobSettings& job) {
  const ProfileSpec& spec = spec_of(job.profile);
  if (job.num_slices && !spec.multislice) {
    return Error{ErrorCode::unsupported,
                 {"the ", spec.name, " profile has no multislice; use host, pjrt or torch-tpu"}};
  }
  if (const MaybeError error = validate_slice_count(job.slices())) return error;
  if ((job.chips_per_job || job.job_bounds) && job.profile != Profile::split) {
    return Error{ErrorCode::unsupported,
                 {"chips per job and job bounds need the split profile, not ", spec.name}};
  }
  if (job.service_hosts.size() != 0 && job.profile != Profile::xrt_node) {
    return Error{ErrorCode::unsupported, {"service hosts need the xrt-node profile, not ", spec.name}};
  }
  for (std::size_t kind = 0; kind < port_kinds; ++kind) {
    if (job.has_port[kind] && !is_port(job.ports[kind])) {
      return Error{ErrorCode::invalid_port,
                   {"the ", port_names[kind], " must be 1 to ", highest_port, ", not ", job.ports[kind]}};
    }
  }
  for (std::size_t i = 0; i < job.extra_count; ++i) {
    if (const MaybeError error = validate_variable(job.extras[i])) return error;
  }
  return none;
}

/// Why the host cannot have `wanted` processes under a profile that has `actual`, and what can be done.
constexpr Error wrong_process_count(const JobSettings& job, int wanted, int actual) {
  const Slice& slice = job.slice;
  const GenerationRow& row = row_of(slice);
  const int most = most_processes_per_host(slice);
  if (wanted == slice.cores_per_host() && wanted > most) {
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
  Text<200> remedy{"a host of ", slice.name(), " can have 1 (the host profile)"};
  if (row.has(chiplets) && most > 2) remedy.write({", 2 (host)"});
  if (most > 1) remedy.write({" or ", most, " (pjrt", row.has(torch_tpu) ? ", torch-tpu)" : ")"});
  return {ErrorCode::unsupported,
          {"the ", spec_of(job.profile).name, " profile has ", Counted{actual, "process"},
           " on each host here, not ", wanted, "; ", remedy,
           "; split runs independent jobs, counted by its chips per job"}};
}

constexpr MaybeError validate_host_counts(const JobSettings& job) {
  const auto needed = static_cast<std::size_t>(job.total_hosts());
  const bool xrt = job.profile == Profile::xrt || job.profile == Profile::xrt_node;
  const bool optional = job.profile == Profile::split || (needed == 1 && !xrt);
  const std::size_t given = job.hosts.size();
  if (given != needed && (given != 0 || !optional)) {
    Text<80> subject{job.slice.name(), " needs "};
    if (job.slices() > 1) subject = {job.slices(), " slices of ", job.slice.name(), " need "};
    Text<120> hint{"list them in worker order", job.slices() > 1 ? ", slice after slice" : ""};
    if (needed == 1 && given == 0) hint = {"XRT uses a host's address even when it is alone"};
    if (job.slice.chips_per_host() == most_chips_per_host && given == 2 * needed) {
      hint = {"for the layout with two hosts, give 4 chips per host"};
    }
    return Error{ErrorCode::host_count,
                 {subject, Counted{job.total_hosts(), "host"}, ", but ", given, given == 1 ? " was" : " were",
                  " given; ", hint}};
  }
  if (job.profile == Profile::xrt_node && job.service_hosts.size() != needed) {
    return Error{ErrorCode::host_count,
                 {job.slice.name(), " needs ", Counted{job.total_hosts(), "service host"},
                  " under xrt-node, one for each client, not ", job.service_hosts.size()}};
  }
  return none;
}

/// Everything but the hosts' names and the ports that the profile claims. Gives the processes per host.
constexpr Result<int> validate_job(const JobSettings& job) {
  if (const MaybeError error = validate_settings(job)) return *error;
  const Result<int> processes = spec_of(job.profile).processes_per_host(job);
  if (!processes) return processes;
  if (job.processes_per_host && *job.processes_per_host != *processes) {
    return wrong_process_count(job, *job.processes_per_host, *processes);
  }
  if (const MaybeError error = validate_host_counts(job)) return *error;
  return processes;
}

/// `slots` is hash_slots(count) zeros.
constexpr MaybeError validate_hosts(const std::string_view* hosts, std::size_t count, std::uint32_t* slots) {
  for (std::size_t i = 0; i < count; ++i) {
    const std::string_view fault = host_fault(hosts[i]);
    if (!fault.empty()) return Error{ErrorCode::invalid_host, {"host ", Quoted{hosts[i]}, " ", fault}};
  }
  const std::size_t duplicate = first_duplicate(hosts, count, slots);
  if (duplicate == npos) return none;
  return Error{ErrorCode::duplicate_host,
               {"host ", Quoted{hosts[duplicate]}, " is listed twice; list each host once"}};
}

constexpr MaybeError validate_ports(const JobSettings& job, const PortClaims& claims) {
  for (std::size_t kind = 0; kind < port_kinds; ++kind) {
    if (job.has_port[kind] && !claims.has(static_cast<Port>(kind))) {
      return Error{ErrorCode::unsupported,
                   {"nothing in this job uses the ", port_names[kind], " under the ",
                    spec_of(job.profile).name, " profile; leave it out"}};
    }
  }
  return claims.validate();
}

}  // namespace tputopo::detail
