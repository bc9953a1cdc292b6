// JobSpec: a job as plain data.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "tputopo/env/profiles.hpp"

TPUTOPO_BEGIN_NAMESPACE

/// The settings of a Job, as fields that own their text: for a job that is put together from options or
/// files. Each means what the setter of its name does, and an empty one is not set.
struct JobSpec {
  Slice slice;
  Profile profile = Profile::host;
  std::vector<std::string> hosts = {};
  std::vector<std::string> service_hosts = {};
  std::optional<int> num_slices = {};
  std::string coordinator = {};
  int slice_id = 0;  ///< With a coordinator, the slice whose hosts these are.
  std::optional<int> processes_per_host = {};
  std::optional<int> chips_per_job = {};
  std::optional<Bounds> job_bounds = {};
  std::optional<std::vector<int>> chips = {};
  std::string subslice = {};
  std::optional<std::vector<int>> worker_map = {};
  std::map<Port, int> ports = {};
  std::vector<std::pair<std::string, std::string>> extra_variables = {};
  std::vector<std::string> unset = {};
  bool no_metadata = false;

  /// A Job that views this, for make_plan().
  [[nodiscard]] Job job() const& TPUTOPO_LIFETIMEBOUND {
    Job job = Job{slice}
                  .profile(profile)
                  .hosts(hosts)
                  .service_hosts(service_hosts)
                  .extra_variables(extra_variables)
                  .unset(unset)
                  .no_metadata(no_metadata);
    if (num_slices) job = job.num_slices(*num_slices);
    if (!coordinator.empty()) job = job.coordinator(coordinator, slice_id);
    if (processes_per_host) job = job.processes_per_host(*processes_per_host);
    if (chips_per_job) job = job.chips_per_job(*chips_per_job);
    if (job_bounds) job = job.job_bounds(*job_bounds);
    if (chips) job = job.chips(*chips);
    if (!subslice.empty()) job = job.subslice(subslice);
    if (worker_map) job = job.worker_map(*worker_map);
    for (const auto& [kind, number] : ports) job = job.port(kind, number);
    return job;
  }
  void job() const&& = delete;

  template <class Traits>
  friend detail::Stream<Traits>& operator<<(detail::Stream<Traits>& out, const JobSpec& spec) {
    return out << spec.job();
  }
};

TPUTOPO_END_NAMESPACE
