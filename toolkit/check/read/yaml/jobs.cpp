// Job, CronJob and JobSet.
#include <algorithm>

#include "check/read/yaml/kinds.hpp"
#include "check/read/yaml/pod.hpp"
#include "check/workloads.hpp"
#include "hosts/pod_names.hpp"

namespace tputopo::detail {
namespace {

struct BatchJob {
  StatedNumber parallelism;
  StatedNumber completions;
  StatedText completion_mode;
  StatedText subdomain;
  bool in_jobset = false;
  StatedNumber replicas;  ///< A JobSet's slices.
};

void check_batch_job(const BatchJob& job, const KnownSlice& known, Findings& findings) {
  const int hosts = known.slice.hosts();
  if (hosts == 1) return;  // Any number of pods are as many slices.
  const StatedNumber pods = one_by_default(job.parallelism, "parallelism, being unset,");
  if (job.in_jobset && pods.value == 1 && job.replicas.value == hosts) {
    findings.warning(Code::hosts_in_replicas, job.replicas.where,
                     {said(job.replicas), " and parallelism is 1"},
                     {"replicas counts slices, and parallelism the ", hosts, " hosts of each"},
                     {"make parallelism and completions ", hosts, ", and replicas 1"});
    return;
  }
  const bool pods_right = check_host_count(pods, known, findings, "completions too");
  if (pods_right && job.completions && *job.completions != hosts) {
    findings.error(Code::completions, job.completions.where, {said(job.completions)},
                   {"all ", hosts, " pods of ", known.text(), " must run at once"}, {"make it ", hosts});
  } else if (pods_right && job.completions.absent() &&
             (job.in_jobset || job.completion_mode.value != "Indexed")) {
    findings.add(job.in_jobset ? Severity::warning : Severity::error, Code::completions, pods.where,
                 {"completions is not set"}, {"an Indexed Job needs it"}, {"add completions: ", hosts});
  }
  const StatedText& mode = job.completion_mode;
  if (mode ? *mode != "Indexed" : mode.absent() && !job.in_jobset) {
    findings.error(Code::not_indexed, mode ? mode.where : pods.where,
                   {mode ? said(mode) : Text<127>{"completionMode is not set"}},
                   {"the pods of a multi-host Job take their worker ids from their indexes"},
                   {"set completionMode: Indexed"});
  }
  if (!job.in_jobset && job.subdomain.absent()) {
    findings.warning(Code::no_subdomain, job.subdomain.where, {"the pod has no subdomain"},
                     {"its ", hosts, " hosts find each other by name"},
                     {"set subdomain to the name of a headless Service"});
  }
}

/// JobSet's webhook holds the names that it would make to the rules of DNS.
void check_pod_names(const Node& jobset, const Node& replicated_job, Document& document) {
  const StatedText name = text_at(jobset["metadata"], "name");
  const StatedText job = text_at(replicated_job, "name");
  if (!name || !job || !document.about_tpus || name->empty()) return;
  if (is_digit(name->front())) {
    return document.findings.error(Code::invalid_value, name.where, {said(name)},
                                   {"JobSet takes only a name that starts with a letter"},
                                   {"put a letter before it"});
  }
  const auto last = [](const Node& count) { return std::max(read_natural(count.text()), 1) - 1; };
  const Node completions = replicated_job["template"]["spec"]["completions"];
  const std::size_t longest =
      jobset_pod_name_size(*name, *job, last(replicated_job["replicas"]), last(completions));
  if (!completions || longest <= longest_host_label) return;
  document.findings.error(
      Code::invalid_value, name.where, {"this name makes pod names of ", longest, " characters"},
      {"Kubernetes allows ", longest_host_label}, {"shorten it by ", longest - longest_host_label});
}

/// `replicated_job` is the JobSet's entry that holds `spec`, if any.
void check_job_spec(const Node& spec, const Node& replicated_job, Document& document) {
  Pod pod = read_pod(spec["template"], document);
  BatchJob job;
  job.parallelism = count_at(spec, "parallelism", pod, document);
  job.completions = count_at(spec, "completions", pod, document);
  job.completion_mode = text_at(spec, "completionMode");
  job.subdomain = text_at(spec["template"]["spec"], "subdomain");
  job.in_jobset = static_cast<bool>(replicated_job);
  job.replicas = count_at(replicated_job, "replicas", pod, document);
  // Kubernetes requires a Job's restartPolicy, so one that lacks it and every count is a kustomize patch.
  const bool is_patch = !job.in_jobset && job.parallelism.absent() && job.completions.absent() &&
                        !spec["template"]["spec"]["restartPolicy"];
  pod.is_patch = pod.is_patch || is_patch;
  const bool needs_completions =
      !job.in_jobset && job.completion_mode.value == "Indexed" && job.parallelism && job.completions.absent();
  if (needs_completions) {
    document.findings.error(Code::completions, job.parallelism.where, {"completions is not set"},
                            {"an Indexed Job needs it"}, {"add completions: ", *job.parallelism});
  }
  if (const MaybeSlice known =
          slice_of(pod, job.parallelism, document,
                   job.in_jobset ? one_by_default(job.replicas, {}).value : std::nullopt)) {
    if (!is_patch) check_batch_job(job, *known, document.findings);
    if (known->slice.hosts() > 1) check_multislice_exists(job.replicas, *known, document.findings);
    check_slice_variables(pod, job.replicas, document.findings);
  }
}

}  // namespace

bool read_job(const Node& node, Document& document) {
  const Node scheduled = node["spec"]["jobTemplate"];
  check_job_spec(scheduled ? scheduled["spec"] : node["spec"], {}, document);
  return true;
}

bool read_jobset(const Node& node, Document& document) {
  for (const Node& job : node["spec"]["replicatedJobs"].items())
    check_job_spec(job["template"]["spec"], job, document);
  for (const Node& job : node["spec"]["replicatedJobs"].items()) check_pod_names(node, job, document);
  return true;
}

}  // namespace tputopo::detail
