// One pod, whatever starts it.
#include "check/rules/rules.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

/// The annotated shape must lie within the selected one.
void check_sub_slice(const Pod& pod, const KnownSlice& inner, Findings& findings) {
  const StatedText& selector = pod.selectors.topology;
  if (!selector || !pod.slice_topology) return;
  SliceClaims claims = pod.selectors;
  claims.machine_type = {};
  const MaybeSlice outer = resolve(claims, findings);
  if (!outer) return;
  const Bounds in = inner.slice.chip_bounds();
  const Bounds out = outer->slice.chip_bounds();
  if (in.x <= out.x && in.y <= out.y && in.z <= out.z) return;
  // Super-slicing joins node pools of one cube each.
  const bool joins_cubes =
      row_of(inner.slice).has(Feature::joins_cubes) && out.product() == cube_chips && is_whole_cubes(in);
  findings.add(joins_cubes ? Severity::warning : Severity::error, Code::topology_mismatch,
               pod.slice_topology.where, {describe(pod.slice_topology)},
               {"that does not fit in the selected ", outer->slice.topology()},
               {"make the selector at least as large, or drop it"});
}

void explain_unknown_shape(const Pod& pod, Findings& findings) {
  const StatedText topology = pod.topology();
  if (topology) return;  // What is wrong with it, or with the label, has been reported.
  if (topology.is_unknown) {
    findings.incomplete(topology.where, {topology.name, " is a placeholder"},
                        {"the check needs the slice's shape"},
                        {"check the rendered file, or ", findings.how_to_supply()});
  } else {
    findings.incomplete(pod.chips() ? pod.chips().where : pod.where, {"this pod takes TPUs"},
                        {"its topology is not in this file"},
                        {"check the rendered manifest, or ", findings.how_to_supply()});
  }
}

void check_selectors(const Pod& pod, Findings& findings) {
  const bool lacks_topology = pod.selectors.topology.absent() && pod.slice_topology.absent();
  if (!pod.chips() || pod.is_patch || pod.has_other_selectors ||
      (!lacks_topology && !pod.selectors.gke_accelerator.absent()))
    return;
  findings.warning(
      Code::missing_selector, pod.chips().where, {"this pod takes TPUs"},
      {"it does not select ", lacks_topology ? "gke-tpu-topology" : "gke-tpu-accelerator",
       ", and GKE is reported to refuse a pod without both labels"},
      {"put cloud.google.com/gke-tpu-accelerator and cloud.google.com/gke-tpu-topology in its nodeSelector"});
}

void check_requests(const Pod& pod, const MaybeSlice& known, DiagnosticWriter& findings) {
  for (const Container& container : pod.containers) {
    if (container.requests && container.limits && *container.requests != *container.limits) {
      findings.error(Code::requests_limits, container.requests.where,
                     {"the request for google.com/tpu is ", *container.requests},
                     {"its limit is ", *container.limits, ", and Kubernetes wants them equal"},
                     {"make them equal"});
      if (known && pod.containers_with_chips() == 1) {
        findings.expect(container.requests, known->slice.chips_per_host());
        findings.expect_too(container.limits, known->slice.chips_per_host());
      }
    }
    if (!container.requests.absent() && container.limits.absent() && !pod.is_patch) {
      findings.error(Code::requests_limits, container.requests.where,
                     {"google.com/tpu has a request and no limit"},
                     {"Kubernetes wants a limit for such a resource"}, {"add the same number under limits"});
    }
  }
}

void follow_pod(const Pod& pod, const SliceClaims& claims, RuleContext& context, DiagnosticWriter& findings) {
  follow_move(claims, {{}, /*is_on_gke=*/true}, context, findings);
  ResolvedSlice& statement = context.statements[pod.id];
  statement.is_loose = pod.is_loose;
  if (!statement.moved_from || !(pod.is_loose || pod.is_patch)) return;
  if (pod.chips().absent() && statement.stated().chips_per_host() != statement.known->slice.chips_per_host())
    statement.unseen = "count of chips";
  if (pod.per_slice.absent() && statement.stated().hosts() != statement.known->slice.hosts())
    statement.unseen = "count of pods";
}

void check_pod(const Pod& pod, RuleContext& context) {
  DiagnosticWriter findings = context.about(pod.id);
  SliceClaims claims = pod.selectors;
  claims.topology = pod.topology().otherwise(pod.given_topology);
  claims.chips_per_host = pod.chips();
  claims.hosts = pod.per_slice.value;
  if (!pod.takes_chips()) {  // A helper that only shares the nodes.
    const MaybeSlice nodes = resolve(claims, context.supplied, findings);
    check_requests(pod, {}, findings);
    if (context.move == nullptr) return;
    context.statements[pod.id].known = nodes;
    return follow_pod(pod, claims, context, findings);
  }
  ResolvedSlice& statement = context.resolve(findings, claims, context.supplied);
  follow_pod(pod, claims, context, findings);
  for (const Container& container : pod.containers) {
    // The request changes with the limit, which was expected last.
    if (statement.known && pod.containers_with_chips() == 1 && container.limits.value.value_or(0) != 0)
      findings.expect_too(container.requests, statement.known->slice.chips_per_host());
  }
  for (const Container& container : pod.containers) follow_variables(container.variables, context, findings);
  check_requests(pod, statement.known, findings);
  if (statement.where.line == 0) statement.where = pod.where;
  const MaybeSlice& known = statement.known;
  if (!known || known->slice.hosts() > 1) statement.note(Aspect::hosts, pod.per_slice);
  if (const StatedNumber chips = pod.chips();
      known && chips && pod.per_slice && *chips != known->slice.chips_per_host() &&
      *pod.per_slice != known->slice.hosts() && is_host_size(row_of(known->slice), *chips) &&
      1LL * *chips * *pod.per_slice != known->slice.chips())
    statement.doubt = "the pods and their chips together make another slice, so the shape may be the slip";
  for (const Container& container : pod.containers) {
    const StatedNumber slices = count_of(DumpAccess::find(container.variables, "MEGASCALE_NUM_SLICES"));
    if (known && slices.value > 1 && pod.slices.value != slices.value &&
        pod.per_slice.value == 1LL * *slices * known->slice.hosts())
      statement.doubt = "the count may be meant for all the slices of MEGASCALE_NUM_SLICES";
  }
  // Replicas of one host are usually as many separate jobs.
  if (known && (known->slice.hosts() > 1 || pod.slices.value == 1)) statement.slices = pod.slices.value;
  if (known && !statement.moved_from && claims.topology && *claims.topology != known->slice.topology()) {
    findings.error(Code::invalid_topology, claims.topology.where, {describe(claims.topology)},
                   {"a node's label must match to the letter"}, {"write ", known->slice.topology()});
    if (context.move == nullptr && equal_ignoring_case(*claims.topology, known->slice.topology()))
      findings.expect(claims.topology, known->slice.topology());
  }
  check_selectors(pod, findings);
  if (known) check_sub_slice(pod, *known, findings);
  if (!known) explain_unknown_shape(pod, findings);
  statement.selects_spot = pod.selects_spot;
}

}  // namespace

void check_patches(const Facts& facts, RuleContext& context) {
  for (const Pod& pod : facts.pods) {
    ResolvedSlice& statement = context.statements[pod.id];
    const bool lacks_count = pod.per_slice.absent() && statement.known && statement.known->slice.hosts() > 1;
    if (!pod.is_patch || !statement.known || (pod.selectors.gke_accelerator && pod.chips() && !lacks_count))
      continue;
    statement.compared = 0;
    context.findings.incomplete(statement.where, {"this is a patch"},
                                {"the rest of its slice is in a base that could not be read"},
                                {"check a folder that has the base too, or the output of `kustomize build`"});
  }
}

void check_pods(const Facts& facts, RuleContext& context) {
  for (const Pod& pod : facts.pods) check_pod(pod, context);
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
