// JobSpec: a job as plain data.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "tputopo/env/plan.hpp"

TPUTOPO_BEGIN_NAMESPACE

/// The settings of a Job, as fields that own their text: for a job that is known only at run
/// time. Each means what the setter of its name does, and an empty one is not set.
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

  /// Validates the job, and builds its plan.
  [[nodiscard]] Result<Plan> plan() const { return make_plan(job()); }

  friend bool operator==(const JobSpec& a, const JobSpec& b) {
    return a.slice == b.slice && a.profile == b.profile && a.hosts == b.hosts &&
           a.service_hosts == b.service_hosts && a.num_slices == b.num_slices &&
           a.coordinator == b.coordinator && a.slice_id == b.slice_id &&
           a.processes_per_host == b.processes_per_host && a.chips_per_job == b.chips_per_job &&
           a.job_bounds == b.job_bounds && a.chips == b.chips && a.subslice == b.subslice &&
           a.worker_map == b.worker_map && a.ports == b.ports && a.extra_variables == b.extra_variables &&
           a.unset == b.unset && a.no_metadata == b.no_metadata;
  }
  friend bool operator!=(const JobSpec& a, const JobSpec& b) { return !(a == b); }

  /// Each field that is set, as key=value words.
  template <class Out>
  friend detail::Printed<Out> operator<<(Out& out, const JobSpec& spec) {
    const auto print_if_set = [&out](const char* key, const auto& value) {
      if (value) out << key << *value;
    };
    const auto print_list = [&out](const char* key, const auto& list) {
      for (const auto& item : list) out << (&item == list.data() ? key : ",") << item;
    };
    const auto print_numbers = [&](const char* key, const std::optional<std::vector<int>>& numbers) {
      if (numbers) out << key;
      if (numbers) print_list("", *numbers);
    };
    out << "slice=" << spec.slice << " profile=" << spec.profile;
    print_list(" hosts=", spec.hosts);
    print_list(" service_hosts=", spec.service_hosts);
    print_if_set(" num_slices=", spec.num_slices);
    if (!spec.coordinator.empty()) out << " coordinator=" << spec.coordinator;
    if (!spec.coordinator.empty() || spec.slice_id != 0) out << " slice_id=" << spec.slice_id;
    print_if_set(" processes_per_host=", spec.processes_per_host);
    print_if_set(" chips_per_job=", spec.chips_per_job);
    print_if_set(" job_bounds=", spec.job_bounds);
    print_numbers(" chips=", spec.chips);
    if (!spec.subslice.empty()) out << " subslice=" << spec.subslice;
    print_numbers(" worker_map=", spec.worker_map);
    for (const auto& [kind, number] : spec.ports) out << " ports[" << kind << "]=" << number;
    for (const auto& [name, value] : spec.extra_variables)
      out << " extra_variables[" << name << "]=" << value;
    print_list(" unset=", spec.unset);
    return out << (spec.no_metadata ? " no_metadata=true" : "");
  }
};

/// Whether each host runs the job apart from the others, so that it needs no hosts and no worker id.
inline bool keeps_to_its_host(const JobSpec& job) { return runs_independent_jobs(job.profile) || job.chips; }

TPUTOPO_END_NAMESPACE
