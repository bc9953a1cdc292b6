// A Pathways head, against its workers.
#include <algorithm>

#include "check/rules/rules.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

void check_instance_count(const PathwaysHead& head, std::optional<int> slices, Findings& findings) {
  const StatedNumber& count = head.instance_count;
  if (count && slices && *count != *slices) {
    // With fewer, the other slices are spares or are wasted.
    findings.add(*count > *slices ? Severity::error : Severity::warning, Code::slice_count, count.where,
                 {describe(count)}, {"the workers' replicas are ", *slices}, {"make them equal"});
  }
  if (count && head.elastic_slices && *head.elastic_slices > *count) {
    findings.error(Code::slice_count, head.elastic_slices.where, {describe(head.elastic_slices)},
                   {describe(count), ", and no more slices than that can be missing"},
                   {"make it ", *count, " or less"});
  }
}

void check_pathways_head(const PathwaysHead& head, const Facts& facts, RuleContext& context) {
  DiagnosticWriter own = context.about(head.id);
  ResolvedSlice& statement = context.resolve(own, SliceClaims::named(head.instance_type));
  follow_move(SliceClaims::named(head.instance_type), {Dialect::pathways}, context, own);
  statement.note(Aspect::slices, head.instance_count);
  if (head.elastic_slices.value.value_or(0) == 0) statement.slices = head.instance_count.value;
  if (!statement.known) return;
  MaybeSlice other;
  bool has_match = false;
  std::optional<int> slices = 0;
  for (const PodIndex index : head.workers) {
    const Pod& pod = facts.pods[index];
    if (!pod.takes_chips()) continue;
    const MaybeSlice& worker = context.statements[pod.id].known;
    const bool may_match = !worker || is_same_shape(*worker, *statement.known);
    has_match = has_match || may_match;
    if (!may_match && !other) other = worker;
    if (may_match)
      slices = slices && pod.slices && worker ? std::optional{std::min(*slices + *pod.slices, huge_number)}
                                              : std::nullopt;
  }
  check_instance_count(head, has_match ? slices : std::nullopt, context.findings);
  if (!other || has_match) return;
  context.findings.error(Code::topology_mismatch, head.instance_type.where, {describe(head.instance_type)},
                         {"the workers select ", other->text()}, {"make them agree"});
}

}  // namespace

void check_pathways_heads(const Facts& facts, RuleContext& context) {
  for (const PathwaysHead& head : facts.pathways_heads) check_pathways_head(head, facts, context);
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
