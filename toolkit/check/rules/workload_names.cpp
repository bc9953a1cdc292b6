// The names of workloads: do those that their operators make from them still work?
#include <algorithm>

#include "check/rules/rules.hpp"
#include "hosts/pod_names.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

void check_address_size(const StatedText& jobset, std::string_view job, const StatedNumber& replicas,
                        const Pod& pod, const Slice& slice, Findings& findings) {
  const auto containers = std::count_if(pod.containers.begin(), pod.containers.end(),
                                        [](const Container& one) { return !one.chips().absent(); });
  const std::optional<Finding> fault = address_size_fault(
      slice, *jobset, job, std::max(replicas.value.value_or(1), 1), static_cast<std::size_t>(containers));
  if (fault)
    findings.add({fault->code, fault->severity, jobset.where, fault->found, fault->expected, fault->fix});
}

/// JobSet's webhook holds the names that it would make to the rules of DNS.
void check_jobset_name(const PodNames& names, Findings& findings) {
  const StatedText& name = names.jobset;
  const auto last = [](const StatedNumber& count) { return std::max(count.value.value_or(1), 1) - 1; };
  const std::size_t pod =
      names.completions.absent()
          ? 0
          : jobset_pod_name_size(*name, *names.job, last(names.replicas), last(names.completions));
  const std::size_t label = names.coordinator_subdomain
                                ? jobset_coordinator_size(*name, *names.job, *names.coordinator_subdomain)
                                : 0;
  if (pod > longest_host_label) {
    findings.error(Code::invalid_value, name.where, {"this name makes pod names of ", pod, " characters"},
                   {"Kubernetes allows ", longest_host_label}, {"shorten it by ", pod - longest_host_label});
  } else if (label > longest_host_label) {
    findings.error(Code::invalid_value, name.where,
                   {"this name makes the coordinator's address ", label, " characters"},
                   {"JobSet puts that into a label, which may have ", longest_host_label},
                   {"shorten the name, or set a short network.subdomain"});
  }
}

void warn_of_long_name(const StatedText& name, std::size_t longest, std::string_view consequence,
                       Findings& findings) {
  if (!name || name->size() <= longest) return;
  findings.warning(Code::invalid_value, name.where, {"this name has ", name->size(), " characters"},
                   {"past ", longest, ", ", consequence}, {"shorten it by ", name->size() - longest});
}

}  // namespace

void check_workload_names(const Facts& facts, RuleContext& context) {
  for (const PodNames& names : facts.pod_names) {
    const StatedText& name = names.jobset;
    if (!name || !names.job || name->empty()) continue;
    if (is_digit(name->front())) {
      context.findings.error(Code::invalid_value, name.where, {describe(name)},
                             {"JobSet takes only a name that starts with a letter"},
                             {"put a letter before it"});
      continue;
    }
    if (const MaybeSlice known = slice_of(names.pod, facts, context); known && known->generation_known)
      check_address_size(name, *names.job, names.replicas, facts.pods[names.pod], known->slice,
                         context.findings);
    check_jobset_name(names, context.findings);
  }
  for (const LeaderWorkerGroup& group : facts.leader_worker_groups) {
    if (group.size.value.value_or(1) > 1)
      warn_of_long_name(group.name, longest_lws_name(std::max(group.replicas.value.value_or(1), 1)),
                        "the workers of a LeaderWorkerSet do not start", context.findings);
  }
  constexpr std::size_t generated_suffix = 6;
  for (const RayGroup& group : facts.ray_groups) {
    if (group.hosts.value.value_or(1) > 1 && facts.pods[group.pod].takes_chips())
      warn_of_long_name(
          group.name, longest_multi_host_ray_name - (group.has_generated_name ? generated_suffix : 0),
          "the host names that KubeRay's TPU webhook gives out do not resolve", context.findings);
  }
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
