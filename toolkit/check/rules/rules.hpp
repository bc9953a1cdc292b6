// Every rule on one file. A new one is a function in this folder and its name in the list.
#pragma once

#include "check/rules/context.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

using Rule = void(const Facts& facts, RuleContext& context);

Rule check_node_pools, check_tpu_vms, check_node_requests, check_instances, check_pods, check_pathways_heads,
    check_environments, check_format_problems, check_jobs, check_pod_names, check_leader_worker_groups,
    check_ray_groups, check_plain_pods, check_maxtext_runs, check_vllm_runs, check_torchruns,
    check_accelerate_configs, check_narrowed_chips, check_container_runs;

inline constexpr Rule* file_rules[] = {
    // These find the slice of each statement.
    check_node_pools, check_tpu_vms, check_node_requests, check_instances, check_pods, check_pathways_heads,
    check_environments,
    // These hold other facts to those slices, in any order.
    check_format_problems, check_jobs, check_pod_names, check_leader_worker_groups, check_ray_groups,
    check_plain_pods, check_maxtext_runs, check_vllm_runs, check_torchruns, check_accelerate_configs,
    check_narrowed_chips, check_container_runs};

/// Runs them all, and weighs each error by how certain its values are.
void run_rules(const Facts& facts, RuleContext& context);

// What several rules share.

/// The slice that a name stands for to one tool. If the tool lacks the name, it warns and gives `known`.
KnownSlice in_dialect(const StatedText& name, const KnownSlice& known, Dialect dialect, Findings& findings);

/// Warns of an image or a runtime version that is named for other generations. `right` is one for this.
void check_image(const StatedText& image, const GenerationRow& row, std::string_view right,
                 Findings& findings);

void check_runtime_version(const StatedText& version, const GenerationRow& row, Findings& findings);

void explain_unknown_topology(const StatedText& topology, Findings& findings);

/// Ray's count of a host's TPUs, in an autoscaler config or in rayStartParams.
void check_ray_chips(const StatedNumber& stated, ResolvedSlice& statement, Findings& findings);

}  // namespace detail
TPUTOPO_END_NAMESPACE
