// The parts of a manifest that all workloads share. Each is YAML, with no indentation of its own.
#pragma once

#include <vector>

#include "config/target.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

struct ContainerSpec {
  std::string_view name;
  std::string image;
  std::vector<std::string> command = {};
  std::string env = {};  ///< The items of the list.
  std::vector<int> ports = {};
  int chips = 0;
  std::string more = {};  ///< Any further keys.
  bool has_shared_memory =
      false;  ///< A container's own /dev/shm has 64 MiB, which data loaders and Ray overrun.
};

/// An item of a list of containers.
std::string container_text(const ContainerSpec& container);

/// Items of `env`.
std::string env_text(const ExtraVariables& variables);

/// A word of a command as a YAML string, in which Kubernetes expands nothing.
std::string container_argument(std::string_view word);

/// The user's image, command and variables. With no command, it runs `shell_line`.
ContainerSpec program_of(const ConfigOptions& options, const std::string& shell_line = {});

/// Warns that the usual image has none of the user's code.
void warn_unless_image(const ConfigOptions& options, Config& config);

/// The selectors and the container of a pod that takes one host of the slice.
std::string tpu_pod_text(const Slice& slice, const ConfigOptions& options, ContainerSpec container,
                         Config& config);

/// The keys of a workload up to its `spec`. An `exclusive` annotation keeps each slice to a pool of its own.
std::string workload_head(std::string_view api_version, std::string_view kind, const ConfigOptions& options,
                          std::string_view exclusive = {});

// JobSet.

inline constexpr std::string_view jobset_api = "jobset.x-k8s.io/v1alpha2";
inline constexpr std::string_view jobset_exclusive = "alpha.jobset.sigs.k8s.io/exclusive-topology";
inline constexpr std::string_view pool_label = "cloud.google.com/gke-nodepool";

/// The `spec` of an Indexed Job of that many pods.
std::string indexed_job_text(int pods, int backoff_limit, const std::string& pod);

/// Refuses names that make a JobSet's pod names too long, and warns of those that do so to its address list.
void check_jobset_names(const Slice& slice, const ConfigOptions& options, std::string_view job,
                        Config& config);

}  // namespace detail
TPUTOPO_END_NAMESPACE
