// Every rule on one file. A new one is a function in this folder and its name in the list.
#pragma once

#include "check/rules/context.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

using Rule = void(const Facts& facts, RuleContext& context);

Rule check_node_pools, check_tpu_vms, check_node_requests, check_instances, check_pods, check_pathways_heads,
    check_environments, check_format_problems, check_jobs, check_workload_names, check_leader_worker_groups,
    check_ray_groups, check_plain_pods, check_maxtext_runs, check_vllm_runs, check_torchruns,
    check_smoke_tests, check_accelerate_configs, check_narrowed_chips, check_container_runs, check_workers,
    check_patches;

inline constexpr Rule* file_rules[] = {
    // These find the slice of each statement.
    check_node_pools, check_tpu_vms, check_node_requests, check_instances, check_pods, check_pathways_heads,
    check_environments,
    // These hold other facts to those slices, in any order.
    check_format_problems, check_jobs, check_workload_names, check_leader_worker_groups, check_ray_groups,
    check_plain_pods, check_maxtext_runs, check_vllm_runs, check_torchruns, check_smoke_tests,
    check_accelerate_configs, check_narrowed_chips, check_container_runs, check_workers,
    // This takes back what was compared of a slice that is stated only in part.
    check_patches};

void run_each_rule(const Facts& facts, RuleContext& context);

/// The same, and then it weighs each error by how certain its values are.
void run_rules(const Facts& facts, RuleContext& context);

// What several rules share.

/// The slice that a name stands for to one tool. If the tool lacks the name, it warns and gives `known`.
KnownSlice in_dialect(const StatedText& name, const KnownSlice& known, Dialect dialect, Findings& findings);

/// Warns of an image or a runtime version that is named for other generations.
void check_image(const StatedText& image, const GenerationRow& row, const ResolvedSlice& statement,
                 DiagnosticWriter& findings);
void check_runtime_version(const StatedText& version, const ResolvedSlice& statement,
                           DiagnosticWriter& findings);

/// The rules on one process's variables. `slice` stands in if they name none.
EnvironmentFacts check_variables(const ProcessEnvironment& environment, const std::optional<Slice>& slice,
                                 Findings& findings);
void note_unknown_variables(const ProcessEnvironment& environment, ResolvedSlice& statement);

/// None for a pod that takes no chips.
MaybeSlice slice_of(PodIndex pod, const Facts& facts, const RuleContext& context);

void explain_unknown_topology(const StatedText& topology, Findings& findings);

/// Pods or nodes of which each is a host of one slice. On a slice of one host, any number are as many slices.
bool check_hosts_of_slice(const StatedNumber& count, const KnownSlice& known, Findings& findings,
                          std::string_view advice);

/// Pods or nodes that fill any whole number of slices, with `spare` more that have no chips.
void check_whole_slices(const StatedNumber& count, const ResolvedSlice& statement, DiagnosticWriter& findings,
                        int spare = 0);
/// Only what that expects.
void expect_whole_slices(const StatedNumber& count, const ResolvedSlice& statement,
                         DiagnosticWriter& findings, int spare = 0);

/// A count for one host, which may be of its chips or of its devices. A 1 may stand for the whole host.
enum class Usually { chips, devices };
void expect_per_host(const StatedNumber& count, Usually counts, const ResolvedSlice& statement,
                     DiagnosticWriter& findings);

/// Ray's count of a host's TPUs, in an autoscaler config or in rayStartParams.
void check_ray_chips(const StatedNumber& stated, ResolvedSlice& statement, DiagnosticWriter& findings);

// For a move. Each does nothing in a plain check.

/// How a statement writes its slice.
struct SliceWording {
  std::optional<Dialect> dialect = {};
  bool is_on_gke = false;
};

/// Puts the other slice in place of a statement's own, if the move is about that, and expects its claims to
/// say so.
void follow_move(const SliceClaims& claims, SliceWording wording, RuleContext& context,
                 DiagnosticWriter& findings);
/// For a second shape of a statement whose slice is known.
void expect_topology(const StatedText& topology, ResolvedSlice& statement, DiagnosticWriter& findings);
/// For the variables that name the statement's slice. A process may be told of a part of it instead.
void follow_variables(const Dump& variables, RuleContext& context, DiagnosticWriter& findings);
/// For a machine type that stands with no shape: such a host is a slice of its own.
void assume_lone_host(ResolvedSlice& statement, const RuleContext& context);

}  // namespace detail
TPUTOPO_END_NAMESPACE
