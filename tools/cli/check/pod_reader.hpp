// Reading a Kubernetes pod template.
#pragma once

#include "check/document.hpp"
#include "tputopo/check/workloads.hpp"

namespace tputopo::cli {

/// `pod_template` has `metadata` and `spec`.
detail::Pod read_pod(const Yaml& pod_template, Document& document);
detail::Pod read_pod(const Yaml& metadata, const Yaml& spec, Document& document);

/// Checks the pod, and gives its slice if it takes chips. `pods` is how many the workload starts for each
/// slice.
detail::MaybeSlice slice_of(const detail::Pod& pod, const detail::StatedNumber& pods, Document& document);

/// A count of pods or replicas, which Kubernetes wants unquoted. It is read only for a pod that takes chips,
/// so that other workloads stay quiet.
detail::StatedNumber count_at(const Yaml& parent, std::string_view key, const detail::Pod& pod,
                              Document& document);

/// Adds the items of a container's `env`.
void read_env_list(const Yaml& list, Dump& variables, Document& document);

}  // namespace tputopo::cli
