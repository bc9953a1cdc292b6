// Job, CronJob and JobSet.
#include <utility>

#include "check/read/yaml/kinds.hpp"
#include "check/read/yaml/pod.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

constexpr PodNumber completion_indexes[] = {{"batch.kubernetes.io/job-completion-index", 0, 1},
                                            {"JOB_COMPLETION_INDEX", 0, 1}};

/// `pod` was read from `spec`. `replicated_job` is the JobSet's entry that holds that, if any, and `is_alone`
/// says that it has no other.
PodIndex add_job(PodTemplate pod, const Node& spec, const Node& replicated_job, bool is_alone,
                 Document& document) {
  // Kubernetes requires a Job's restartPolicy, so one that lacks it is a kustomize patch. A JobSet adds it.
  const bool may_be_patch = !spec["template"]["spec"]["restartPolicy"];
  pod.inherits_chips =
      (document.is_patch || may_be_patch) && is_alone && pod.topology() && !pod.takes_chips();
  if (pod.inherits_chips && pod.helpers.size() == 1) std::swap(pod.with_chips, pod.helpers);
  BatchJob job;
  job.parallelism = count_at(spec, "parallelism", pod, document);
  job.completions = count_at(spec, "completions", pod, document);
  job.completion_mode = text_at(spec, "completionMode");
  job.subdomain = text_at(spec["template"]["spec"], "subdomain");
  job.in_jobset = static_cast<bool>(replicated_job);
  job.replicas = count_at(replicated_job, "replicas", pod, document);
  pod.is_patch = pod.is_patch || pod.inherits_chips || (may_be_patch && !job.in_jobset);
  pod.per_slice = job.parallelism;
  if (job.in_jobset) pod.slices = pod.is_patch ? job.replicas : one_by_default(job.replicas, "replicas");
  pod.pods = one_by_default(job.parallelism, {});
  pod.copies = pod.slices;
  if (job.in_jobset || job.completion_mode.value == "Indexed")
    pod.numbers.insert(pod.numbers.end(), std::begin(completion_indexes), std::end(completion_indexes));
  job.pod = add_pod(pod, document);
  if (job.pod != npos) document.facts.add(document.facts.jobs, job);
  return job.pod;
}

/// The replicas of a JobSet's jobs so far, with chips or without.
struct ReplicaCount {
  std::optional<int> sum = 0;

  void add(const Node& job) {
    const StatedNumber replicas = one_by_default(count_of(text_at(job, "replicas")), {});
    sum = sum && replicas ? std::optional{std::min(*sum + std::min(*replicas, most_slices), huge_number)}
                          : std::nullopt;
  }
};

}  // namespace

bool read_job(const Node& node, Document& document) {
  const Node scheduled = node["spec"]["jobTemplate"];
  const Node spec = scheduled ? scheduled["spec"] : node["spec"];
  add_job(read_pod(spec["template"], document), spec, {}, /*is_alone=*/true, document);
  return true;
}

bool read_jobset(const Node& node, Document& document) {
  const std::vector<Node> jobs = node["spec"]["replicatedJobs"].items();
  const auto group_of = [](const Node& job) {
    return job["groupName"] ? job["groupName"].text() : "default";
  };
  // By their groups. The empty name is for all of them.
  std::map<std::string_view, ReplicaCount> all;
  std::map<std::string_view, ReplicaCount> earlier;
  for (const Node& job : jobs) {
    for (const std::string_view group : {std::string_view{}, group_of(job)}) all[group].add(job);
  }
  const std::size_t id = document.facts.statements();
  std::vector<PodNames> names;
  for (const Node& job : jobs) {
    const Node spec = job["template"]["spec"];
    PodTemplate pod = read_pod(spec["template"], document);
    pod.jobset = id;
    pod.has_coordinator = static_cast<bool>(node["spec"]["coordinator"]);
    pod.numbers = {{"jobset.sigs.k8s.io/replicatedjob-replicas",
                    one_by_default(count_of(text_at(job, "replicas")), {}).value},
                   {"jobset.sigs.k8s.io/global-replicas", all[{}].sum},
                   {"jobset.sigs.k8s.io/group-replicas", all[group_of(job)].sum},
                   {"jobset.sigs.k8s.io/job-index", 0, 0, 1},
                   {"jobset.sigs.k8s.io/job-global-index", earlier[{}].sum, 0, 1},
                   {"jobset.sigs.k8s.io/job-group-index", earlier[group_of(job)].sum, 0, 1}};
    for (const std::string_view group : {std::string_view{}, group_of(job)}) earlier[group].add(job);
    names.push_back({text_at(node["metadata"], "name"), text_at(job, "name"),
                     count_of(text_at(job, "replicas")), count_of(text_at(spec, "completions")),
                     add_job(std::move(pod), spec, job, jobs.size() == 1, document)});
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
