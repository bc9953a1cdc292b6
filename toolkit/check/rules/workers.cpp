// An environment that a group of workers receives: does it suit their slice, and does each get ids of its
// own?
#include <algorithm>
#include <map>
#include <set>

#include "check/rules/rules.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

/// What the jobs of one JobSet have together.
struct JobSetSlices {
  std::optional<int> count = 0;
  std::map<long long, StatementId> ids = {};
  std::set<StatementId> lone_pods = {};  ///< The jobs that have one pod in each replica.
};

class WorkerRules {
 public:
  WorkerRules(const ProcessEnvironment& environment, const EnvironmentFacts& variables,
              const ResolvedSlice& statement, JobSetSlices* jobset, Findings& findings)
      : workers_(environment.workers),
        variables_(variables),
        statement_(statement),
        jobset_(jobset),
        findings_(findings) {}

  void run() {
    const std::optional<int> processes = variables_.processes();
    const bool is_alone =
        variables_.grid() ? processes == 1 : variables_.hosts && size_of(variables_.hosts) == 1;
    if (is_alone || variables_.grid().is_unknown) return check_slices();
    check_name();
    if (workers_.which != Workers::Which::all) return;
    // Several processes may share the only host.
    hosts_ = statement_.known   ? statement_.known->slice.hosts()
             : variables_.hosts ? static_cast<int>(host_runs(variables_.hosts).size())
                                : variables_.host_places().value_or(1);
    for (const StatedNumber& id : {variables_.worker, variables_.task}) {
      if (id && hosts_ > 1 && step_of(id.name).per_pod == 0)
        findings_.error(
            Code::same_worker_id, id.where,
            {describe(id), " in every ", noun_, step_of(id.name).per_slice == 0 ? "" : " of the last slice"},
            {"each of the ", hosts_, " hosts needs its own"},
            {workers_.are_pods ? "leave it to GKE, or take it from the pod's index with valueFrom"
                               : "leave it unset, or have each host work it out"});
    }
    check_slices();
    check_jax_processes();
  }

 private:
  [[nodiscard]] Step step_of(std::string_view name) const {
    const auto found = std::find_if(workers_.steps.begin(), workers_.steps.end(),
                                    [&](const Step& one) { return one.variable == name; });
    return found == workers_.steps.end() ? Step{name, 0, 0} : *found;
  }

  void check_name() const {
    const MaybeSlice& known = statement_.known;
    if (!known || !known->generation_known || !variables_.accelerator || !variables_.known ||
        variables_.within_parent || variables_.known->slice.name() == known->slice.name())
      return;
    findings_.error(Code::topology_mismatch, variables_.accelerator.where, {describe(variables_.accelerator)},
                    {workers_.are_pods ? "the pod selects " : "the hosts are those of ", known->text()},
                    {"write ", known->slice.name(), ", or leave the variable to ",
                     workers_.are_pods ? "GKE" : "the TPU VM"});
  }

  void check_slices() const {
    const StatedNumber& count = variables_.slices;
    const StatedNumber& id = variables_.slice_id;
    if (count && (step_of(count.name).per_pod != 0 || step_of(count.name).per_slice != 0))
      return findings_.error(Code::slice_count, count.where, {count.name, " is taken from an index"},
                             {"every pod must have the same number"}, {"write the number of slices"});
    if (id && hosts_ > 1 && step_of(id.name).per_pod != 0)
      return findings_.error(Code::slice_id, id.where, {id.name, " differs between the pods of one slice"},
                             {"they must all have the slice's"},
                             {"take it from the job's index, and not from the pod's"});
    if (!workers_.slices || workers_.which != Workers::Which::all) return;
    const int own = *workers_.slices;
    const std::optional<int> all = jobset_ != nullptr ? jobset_->count : own;
    if (count && all && *count != own && *count != *all) {
      findings_.warning(
          Code::slice_count, count.where, {describe(count)},
          {*all == own ? describe(workers_.slices)
                       : Text<127>{"the jobs with chips have ", *all, " replicas"}},
          {"make it ", *all,
           ", unless something else adds slices; global-replicas counts jobs without chips too"});
    }
    if (!id || count.is_unknown || count.value == 1) return;
    if (own > 1 && step_of(id.name).per_slice == 0)
      return findings_.error(Code::slice_id, id.where, {describe(id), " in every slice"},
                             {"each of the ", own, " needs its own"},
                             {"leave it to GKE, or take it from the job's index with valueFrom"});
    for (int slice = 0; jobset_ != nullptr && count.value == all && slice < std::min(own, most_slices);
         ++slice) {
      const long long value = *id - 1LL * step_of(id.name).per_slice * slice;
      if (jobset_->ids.try_emplace(value, statement_.id).first->second != statement_.id)
        return findings_.error(Code::slice_id, id.where, {id.name, " is ", value, " in a slice of this job"},
                               {"a slice of another job has that id too"},
                               {"take it from job-global-index, because job-index starts again in each job"});
    }
  }

  void check_jax_processes() const {
    const StatedNumber id = count_of(variables_.find("JAX_PROCESS_ID"));
    const StatedNumber count = count_of(variables_.find("JAX_NUM_PROCESSES"));
    if (!id || count.value == 1) return;
    const Step step = step_of(id.name);
    const int slices = workers_.slices.value.value_or(1);
    const bool spans_slices =
        slices > 1 && (count ? *count > hosts_ : variables_.slices.value.value_or(1) > 1);
    const bool slices_overlap =
        step.per_slice < 1LL * hosts_ * step.per_pod && step.per_pod < 1LL * slices * step.per_slice;
    // A JobSet that has its hosts as replicas gives each its own id, and has a finding of its own.
    const bool has_hosts_in_replicas =
        jobset_ != nullptr && jobset_->lone_pods.count(workers_.slice) != 0 && slices == hosts_;
    if (has_hosts_in_replicas && step.per_slice != 0 && count.value == slices) return;
    if (hosts_ > 1 && step.per_pod == 0) {
      findings_.warning(Code::duplicate_process, id.where, {describe(id), " in every ", noun_},
                        {"each of the ", hosts_, " hosts needs its own"},
                        {"call jax.distributed.initialize() with no arguments, or give each its own id"});
    } else if (spans_slices && (step.per_slice == 0 || slices_overlap)) {
      findings_.warning(Code::duplicate_process, id.where,
                        {id.name, " has the same values in several slices"},
                        {"the processes of all ", slices, " slices need ids of their own"},
                        {"make it the job's index times ", hosts_, ", plus the pod's index"});
    } else if (count && step.per_pod == 1 && workers_.slices &&
               *count > 1LL * hosts_ *
                            std::max(slices, jobset_ != nullptr ? jobset_->count.value_or(huge_number) : 0)) {
      findings_.warning(Code::world_size, count.where, {describe(count)},
                        {"there is one id for each pod, and fewer pods than that"},
                        {"make it ", hosts_, " for each slice"});
    }
  }

  const Workers& workers_;
  const EnvironmentFacts& variables_;
  const ResolvedSlice& statement_;
  JobSetSlices* jobset_;
  Findings& findings_;
  const char* noun_ = workers_.are_pods ? "pod" : "worker";
  int hosts_ = 1;
};

}  // namespace

void check_workers(const Facts& facts, RuleContext& context) {
  std::map<std::size_t, JobSetSlices> jobsets;
  for (const Pod& pod : facts.pods) {
    if (pod.jobset == npos || !pod.takes_chips() || facts.environments.empty()) continue;
    if (pod.per_slice.absent() || pod.per_slice.value == 1) jobsets[pod.jobset].lone_pods.insert(pod.id);
    std::optional<int>& count = jobsets[pod.jobset].count;
    count = count && pod.slices ? std::optional{std::min(*count + *pod.slices, huge_number)} : std::nullopt;
  }
  for (const ProcessEnvironment& environment : facts.environments) {
    if (!environment.workers) continue;
    DiagnosticWriter findings = context.about(environment.id);
    ResolvedSlice& statement = context.statements[environment.id];
    if (context.move != nullptr) {
      if (environment.workers.slice != npos) follow_variables(environment.variables, context, findings);
      continue;
    }
    const bool has_slice = statement.known && statement.known->generation_known;
    const EnvironmentFacts variables =
        check_variables(environment, has_slice ? statement.known->slice : context.supplied, findings);
    const auto jobset = jobsets.find(environment.workers.jobset);
    WorkerRules{environment, variables, statement, jobset == jobsets.end() ? nullptr : &jobset->second,
                findings}
        .run();
    note_unknown_variables(environment, statement);
    if (variables.about_tpus() && (statement.known || findings.judged_since({0})))
      statement.compare(Aspect::environment);
  }
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
