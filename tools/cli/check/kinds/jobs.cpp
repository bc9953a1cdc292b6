// Job, CronJob and JobSet.
#include "check/kinds/kinds.hpp"
#include "check/pod_reader.hpp"

namespace tputopo::cli {
namespace {

/// `replicated_job` is the JobSet's entry that holds `spec`, if any.
void check_job_spec(const Yaml& spec, const Yaml& replicated_job, Document& document) {
  const detail::Pod pod = read_pod(spec["template"], document);
  detail::BatchJob job;
  job.parallelism = count_at(spec, "parallelism", pod, document);
  job.completions = count_at(spec, "completions", pod, document);
  job.completion_mode = text_at(spec, "completionMode");
  job.subdomain = text_at(spec["template"]["spec"], "subdomain");
  job.in_jobset = static_cast<bool>(replicated_job);
  job.replicas = count_at(replicated_job, "replicas", pod, document);
  if (const detail::MaybeSlice known = slice_of(pod, job.parallelism, document)) {
    // Kubernetes requires a Job's restartPolicy, so one that lacks it and every count is a kustomize patch.
    const bool patch = !job.in_jobset && job.parallelism.absent() && job.completions.absent() &&
                       !spec["template"]["spec"]["restartPolicy"];
    if (!patch) detail::check_batch_job(job, *known, document.findings);
    detail::check_slice_variables(pod, job.replicas, document.findings);
  }
}

}  // namespace

bool read_job(const Yaml& node, Document& document) {
  const Yaml scheduled = node["spec"]["jobTemplate"];
  check_job_spec(scheduled ? scheduled["spec"] : node["spec"], {}, document);
  return true;
}

bool read_jobset(const Yaml& node, Document& document) {
  for (const Yaml& job : node["spec"]["replicatedJobs"].items())
    check_job_spec(job["template"]["spec"], job, document);
  return true;
}

}  // namespace tputopo::cli
