// The rules that several kinds of Kubernetes workload share.
#pragma once

#include <optional>

#include "check/pod.hpp"

namespace tputopo::detail {

/// A count that Kubernetes takes as 1 when it is left out.
inline StatedNumber one_by_default(const StatedNumber& count, std::string_view unset_name) {
  return count.absent() ? StatedNumber{1, unset_name, count.where} : count;
}

/// Multislice variables in a template that `replicas` slices share.
inline void check_slice_variables(const Pod& pod, const StatedNumber& replicas, Findings& findings) {
  if (!replicas) return;
  for (const Container& container : pod.containers) {
    const StatedText slices = DumpAccess::find(container.variables, "MEGASCALE_NUM_SLICES");
    if (slices && read_natural(*slices) != *replicas) {
      findings.warning(Code::slice_count, slices.where, {said(slices)}, {said(replicas)},
                       {"make them equal, unless the autoscaler or other groups add the slices"});
    }
    const StatedText id = DumpAccess::find(container.variables, "MEGASCALE_SLICE_ID");
    if (id && *replicas > 1 && !(slices && *slices == "1")) {
      findings.error(Code::slice_id, id.where, {said(id), " in every slice"},
                     {"each of the ", *replicas, " needs its own"},
                     {"leave it to GKE, or take it from the job's index with valueFrom"});
    }
  }
}

/// Pods that fill any whole number of slices.
inline void check_whole_slices(const StatedNumber& pods, const KnownSlice& known, Findings& findings) {
  if (pods && *pods % known.slice.hosts() != 0)
    check_host_count(pods, known, findings, "or a multiple of that");
}

/// A leader or head that should be a host of its workers' slice, but selects another.
inline void report_other_shapes(Position where, std::string_view who, const KnownSlice& own,
                                const KnownSlice& workers, Findings& findings) {
  const bool spans_hosts = own.slice.hosts() > 1 || workers.slice.hosts() > 1;
  findings.add(spans_hosts ? Severity::error : Severity::warning, Code::group_shapes, where,
               {who, " selects ", own.text()}, {"the workers select ", workers.text()},
               {"give both the same selectors"});
}

/// Ray's count of a host's TPUs, in an autoscaler config or in rayStartParams.
inline void check_ray_resources(const StatedNumber& tpus, const KnownSlice& known, Findings& findings) {
  const int chips = known.slice.chips_per_host();
  if (!tpus) return;
  if (*tpus == chips) return findings.judged();
  // Ray's own older example gives each host one token, and some count devices.
  const bool idiom = *tpus == 1 || (known.generation_known && *tpus == known.slice.devices_per_host());
  findings.add(idiom ? Severity::warning : Severity::error, Code::ray_resources, tpus.where,
               {"Ray's TPU resource is ", *tpus},
               {"a host of ", known.text(), " has ", Counted{chips, "chip"}},
               {"make it ", chips, idiom ? ", unless your tasks count the same way" : ""});
}

/// Pathways' --instance_type must name the slice that its workers select.
inline void check_pathways_instance(const StatedText& instance, const std::vector<KnownSlice>& workers,
                                    Findings& findings) {
  const MaybeSlice named = resolve(SliceClaims::named(instance), findings);
  if (!named || workers.empty()) return;
  for (const KnownSlice& worker : workers) {
    if (is_same_shape(worker, *named)) return;
  }
  findings.error(Code::topology_mismatch, instance.where, {said(instance)},
                 {"the workers select ", workers.front().text()}, {"make them agree"});
}

}  // namespace tputopo::detail
