// Kubernetes' pods, and the workloads that start them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <tuple>
#include <vector>

#include "check/facts/processes.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

struct Container {
  StatedNumber requests = {};
  StatedNumber limits = {};
  Dump variables = {};

  [[nodiscard]] StatedNumber chips() const { return limits.otherwise(requests); }
  auto values() { return std::tie(requests, limits, variables); }
};

struct Pod {
  StatementId id = npos;
  Position where;
  SliceClaims selectors;
  /// The annotation gke-tpu-slice-topology. It beats the selector, which may name the larger slice around it.
  StatedText slice_topology;
  StatedText pool;
  StatedText compute_class;
  StatedText given_topology;          ///< That of the pool or the class, where it selects none itself.
  std::vector<Container> containers;  ///< Those with chips or with TPU variables.
  StatedNumber per_slice;             ///< How many of it the workload starts for each slice.
  StatedNumber slices;                ///< How many of those work as one job.
  std::size_t jobset = npos;          ///< A number that the pods of one JobSet share.
  bool selects_spot = false;
  bool replicated = true;            ///< False if only one pod of a slice is made from it.
  bool is_loose = false;             ///< What starts it is of a kind that no reader knows.
  bool is_patch = false;             ///< Of kustomize, so that nothing counts as missing.
  bool has_other_selectors = false;  ///< Something else gives it the labels of a TPU node.
  bool claims_devices = false;       ///< Through dynamic resource allocation.
  bool inherits_chips = false;       ///< From the base of a patch.

  /// Summed over the containers.
  [[nodiscard]] StatedNumber chips() const {
    StatedNumber total;
    for (const Container& container : containers) {
      const StatedNumber own = container.chips();
      if (own.is_unknown) return own;
      if (!own || *own == 0) continue;
      if (!total) {
        total = own;
        continue;
      }
      const long long sum = static_cast<long long>(total.value.value_or(0)) + *own;
      total = total.derived(static_cast<int>(sum < huge_number ? sum : huge_number),
                            "the containers' sum of google.com/tpu");
    }
    return total;
  }

  /// How several share a host is their own affair.
  [[nodiscard]] std::ptrdiff_t containers_with_chips() const {
    return std::count_if(containers.begin(), containers.end(),
                         [](const Container& one) { return one.chips().value.value_or(0) != 0; });
  }

  [[nodiscard]] StatedText topology() const { return slice_topology.otherwise(selectors.topology); }
  [[nodiscard]] bool selects_tpus() const {
    return !selectors.gke_accelerator.absent() || !topology().absent();
  }
  [[nodiscard]] bool takes_chips() const { return !chips().absent() || claims_devices || inherits_chips; }

  auto values() {
    return std::tie(selectors.gke_accelerator, selectors.machine_type, selectors.topology, slice_topology,
                    pool, compute_class, given_topology, containers, per_slice, slices);
  }
};

/// Into Facts::pods. npos is a pod that has nothing to do with TPUs.
using PodIndex = std::size_t;

/// A Job, or one of a JobSet's.
struct BatchJob {
  PodIndex pod = npos;
  StatedNumber parallelism = {};
  StatedNumber completions = {};
  StatedText completion_mode = {};
  StatedText subdomain = {};
  StatedNumber replicas = {};  ///< A JobSet's slices.
  bool in_jobset = false;

  auto values() { return std::tie(parallelism, completions, completion_mode, subdomain, replicas); }
};

/// What a JobSet makes the names of one job's pods from.
struct PodNames {
  StatedText jobset;
  StatedText job;
  StatedNumber replicas;
  StatedNumber completions;
  PodIndex pod;
  StatedText coordinator_subdomain = {};  ///< Only for the job that coordinates.

  auto values() { return std::tie(jobset, job, replicas, completions, coordinator_subdomain); }
};

struct LeaderWorkerGroup {
  PodIndex leader = npos;
  PodIndex worker = npos;  ///< The leader too, unless that has a template of its own.
  StatedNumber size = {};
  StatedNumber subgroup_size = {};
  bool excludes_leader = false;
  StatedText name = {};
  StatedNumber replicas = {};

  auto values() { return std::tie(size, subgroup_size, name, replicas); }
};

struct RayGroup {
  PodIndex pod = npos;
  PodIndex head = npos;
  StatedNumber hosts = {};
  StatedNumber replicas = {};
  StatedNumber max_replicas = {};
  StatedNumber ray_chips = {};
  StatedText name = {};             ///< Of the RayCluster, RayJob or RayService.
  bool has_generated_name = false;  ///< The last two add to theirs for the cluster.

  auto values() { return std::tie(hosts, replicas, max_replicas, ray_chips, name); }
};

/// A Pod or a Deployment, whose pods know nothing of each other, or a StatefulSet.
struct PlainPods {
  PodIndex pod = npos;
  bool is_stateful = false;

  static auto values() { return std::tuple{}; }
};

/// The arguments of a Pathways head, and the pods of its document.
struct PathwaysHead {
  StatedText instance_type = {};
  StatedNumber instance_count = {};
  StatedNumber elastic_slices = {};
  std::vector<PodIndex> workers = {};
  StatementId id = npos;

  auto values() { return std::tie(instance_type, instance_count, elastic_slices); }
};

}  // namespace detail
TPUTOPO_END_NAMESPACE
