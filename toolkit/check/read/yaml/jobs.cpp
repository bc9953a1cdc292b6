// Job, CronJob and JobSet.
#include <utility>

#include "check/read/yaml/kinds.hpp"
#include "check/read/yaml/pod.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

/// `replicated_job` is the JobSet's entry that holds `spec`, if any, and `is_alone` says that it has no
/// other.
PodIndex read_job_spec(const Node& spec, const Node& replicated_job, bool is_alone, Document& document) {
  PodTemplate pod = read_pod(spec["template"], document);
  // Kubernetes requires a Job's restartPolicy, so one that lacks it, and its chips or every count too, is a
  // kustomize patch.
  const bool may_be_patch = !spec["template"]["spec"]["restartPolicy"];
  pod.inherits_chips = may_be_patch && is_alone && pod.topology() && !pod.takes_chips();
  if (pod.inherits_chips && pod.helpers.size() == 1) std::swap(pod.with_chips, pod.helpers);
  BatchJob job;
  job.parallelism = count_at(spec, "parallelism", pod, document);
  job.completions = count_at(spec, "completions", pod, document);
  job.completion_mode = text_at(spec, "completionMode");
  job.subdomain = text_at(spec["template"]["spec"], "subdomain");
  job.in_jobset = static_cast<bool>(replicated_job);
  job.replicas = count_at(replicated_job, "replicas", pod, document);
  job.is_patch = pod.inherits_chips ||
                 (may_be_patch && !job.in_jobset && job.parallelism.absent() && job.completions.absent());
  pod.is_patch = pod.is_patch || job.is_patch;
  pod.per_slice = job.parallelism;
  if (job.in_jobset) pod.slices = job.is_patch ? job.replicas : one_by_default(job.replicas, {});
  job.pod = add_pod(pod, document);
  if (job.pod != npos) document.facts.add(document.facts.jobs, job);
  return job.pod;
}

}  // namespace

bool read_job(const Node& node, Document& document) {
  const Node scheduled = node["spec"]["jobTemplate"];
  read_job_spec(scheduled ? scheduled["spec"] : node["spec"], {}, /*is_alone=*/true, document);
  return true;
}

bool read_jobset(const Node& node, Document& document) {
  const std::vector<Node> jobs = node["spec"]["replicatedJobs"].items();
  std::vector<PodNames> names;
  for (const Node& job : jobs) {
    const Node spec = job["template"]["spec"];
    names.push_back({text_at(node["metadata"], "name"), text_at(job, "name"),
                     count_of(text_at(job, "replicas")), count_of(text_at(spec, "completions")),
                     read_job_spec(spec, job, jobs.size() == 1, document)});
    if (const Node leader = node["spec"]["coordinator"]["replicatedJob"];
        leader && leader.text() == job["name"].text())
      names.back().coordinator_subdomain =
          text_at(node["spec"]["network"], "subdomain").otherwise(names.back().jobset);
  }
  for (std::size_t i = 0; document.about_tpus && i < names.size(); ++i)
    document.facts.add(document.facts.pod_names, names[i]);
  return true;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
