// Reading a Kubernetes pod template, and the rules that hold for it under every kind of workload.
#pragma once

#include <optional>

#include "check/pod.hpp"
#include "check/read/yaml/document.hpp"

namespace tputopo::detail {

inline constexpr std::string_view chip_resource = "google.com/tpu";
inline constexpr std::string_view accelerator_label = "cloud.google.com/gke-tpu-accelerator";
inline constexpr std::string_view topology_label = "cloud.google.com/gke-tpu-topology";

/// `pod_template` has `metadata` and `spec`.
Pod read_pod(const Node& pod_template, Document& document);
Pod read_pod(const Node& metadata, const Node& spec, Document& document);

/// Checks the pod and its commands, and gives its slice if it takes chips. `pods` is how many the workload
/// starts for each slice, and `slices` how many of those work as one job.
MaybeSlice slice_of(const Pod& pod, const StatedNumber& pods, Document& document,
                    std::optional<int> slices = {});

/// A count of pods or replicas, which Kubernetes wants unquoted. It is read only for a pod that takes chips,
/// so that other workloads stay quiet.
StatedNumber count_at(const Node& parent, std::string_view key, const Pod& pod, Document& document);

/// Adds the items of a container's `env`.
void read_env_list(const Node& list, Dump& variables, Document& document);

/// Checks a container's `command` and `args` against the hardware that it gets.
void check_container_command(const Node& container, const std::optional<Target>& target, FileCheck& file);

}  // namespace tputopo::detail
