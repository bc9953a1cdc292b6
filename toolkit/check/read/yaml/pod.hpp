// Reading a Kubernetes pod template.
#pragma once

#include <vector>

#include "check/read/yaml/document.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

inline constexpr std::string_view chip_resource = "google.com/tpu";
inline constexpr std::string_view accelerator_label = "cloud.google.com/gke-tpu-accelerator";
inline constexpr std::string_view topology_label = "cloud.google.com/gke-tpu-topology";

inline constexpr std::string_view queue_label = "kueue.x-k8s.io/queue-name";

/// A pod, with the containers whose commands are yet to be read.
struct PodTemplate : Pod {
  std::vector<Node> with_chips;
  std::vector<Node> helpers;
  StatedText queue;
  StatedText policy;
};

/// `pod_template` has `metadata` and `spec`.
PodTemplate read_pod(const Node& pod_template, Document& document);
PodTemplate read_pod(const Node& metadata, const Node& spec, Document& document);

/// Adds the pod, if it has to do with TPUs, and what its commands state.
PodIndex add_pod(PodTemplate pod, Document& document);

/// A count of pods or replicas, which Kubernetes wants unquoted. It is read only for a pod that takes chips,
/// so that other workloads stay quiet.
StatedNumber count_at(const Node& parent, std::string_view key, const Pod& pod, Document& document);

/// Adds the items of a container's `env`.
void read_env_list(const Node& list, Dump& variables, Document& document);

/// Reads a container's `command` and `args`.
void read_container_command(const Node& container, const Hardware& hardware, FileReading& file);

}  // namespace detail
TPUTOPO_END_NAMESPACE
