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

/// A number that a workload gives each of its pods, as a label, an annotation or a variable.
struct PodNumber {
  std::string_view name;
  std::optional<int> first;  ///< That of the first pod of the first copy; none if it is not known.
  int per_pod = 0;
  int per_copy = 0;
};

/// A pod, with the containers whose commands are yet to be read.
struct PodTemplate : Pod {
  std::vector<Node> with_chips;
  std::vector<Node> helpers;
  StatedText queue;
  StatedText policy;
  Node metadata;
  StatedNumber pods;              ///< That are made from it, in each copy.
  StatedNumber copies;            ///< The replicas of its job or group.
  bool copies_are_slices = true;  ///< A LeaderWorkerSet's group may hold several.
  std::vector<PodNumber> numbers;
  bool has_coordinator = false;  ///< Its JobSet labels it with an address.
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

/// Reads the command and the variables of a container that has the pod's chips.
void read_container(const Node& container, const PodTemplate& pod, FileReading& file);

/// Reads only the command of one that has none.
void read_helper(const Node& container, const Hardware& hardware, FileReading& file);

}  // namespace detail
TPUTOPO_END_NAMESPACE
