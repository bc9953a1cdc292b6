// Every kind of YAML config that `check` knows. A new one is a file in this folder and a line in the table.
#pragma once

#include <string_view>

#include "check/read/yaml/document.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// Reads a mapping, at any depth of a document. False if it is not of this kind, so that the search goes on.
using ConfigReader = bool(const Node& node, Document& document);

ConfigReader read_job, read_jobset, read_stateful_set, read_lone_pods, read_leader_worker_set,
    read_ray_cluster, read_compute_class, read_pathways_job, read_pod_elsewhere, read_selectors_elsewhere,
    read_ray_autoscaler, read_skypilot, read_accelerate, read_tpu_description, read_variables,
    read_resource_flavor, read_cluster_queue, read_blueprint, read_terraform_plan, read_local_queue,
    read_resource_claim, read_workflow;

/// Its values are base64, and none of our business.
inline bool skip_secret(const Node& /*node*/, Document& /*document*/) { return true; }

struct ConfigKind {
  std::string_view kind;  ///< Kubernetes' `kind`, or empty for a reader that goes by the keys that it finds.
  ConfigReader* read;
  bool shows_source = true;  ///< False if a result or a log could hold the same keys.
};

// A List, a RayJob or a RayService needs no line: the search goes on inside it.
inline constexpr ConfigKind config_kinds[] = {
    {"Job", read_job},
    {"CronJob", read_job},
    {"JobSet", read_jobset},
    {"StatefulSet", read_stateful_set},
    {"Pod", read_lone_pods},
    {"Deployment", read_lone_pods},
    {"LeaderWorkerSet", read_leader_worker_set},
    {"ComputeClass", read_compute_class},
    {"PathwaysJob", read_pathways_job},
    {"ResourceFlavor", read_resource_flavor},
    {"ClusterQueue", read_cluster_queue},
    {"LocalQueue", read_local_queue},
    {"ResourceClaim", read_resource_claim},
    {"ResourceClaimTemplate", read_resource_claim},
    {"Secret", skip_secret},
    {"", read_terraform_plan},
    {"", read_blueprint},
    {"", read_workflow},
    {"", read_ray_cluster},
    {"", read_pod_elsewhere},
    {"", read_selectors_elsewhere},
    {"", read_ray_autoscaler},
    {"", read_skypilot},
    {"", read_accelerate},
    {"", read_tpu_description, false},
    {"", read_variables, false},
};

}  // namespace detail
TPUTOPO_END_NAMESPACE
