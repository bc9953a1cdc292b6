#include "check/rules/context.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

void ResolvedSlice::compare(Aspect aspect, Position value) {
  compared |= 1U << static_cast<unsigned>(aspect);
  is_listed = true;
  if (where.line == 0) where = value;
}

SliceStatement ResolvedSlice::summary() const {
  const bool has_name = known && known->generation_known;
  SliceStatement all{has_name ? known->slice.name() : ShortText{},
                     known ? known->slice.topology() : ShortText{}, where.line};
  for (std::size_t aspect = 0; aspect < std::size(slice_aspects); ++aspect) {
    // An environment is compared only if all of it is known.
    const bool is_partly_known =
        aspect == static_cast<std::size_t>(Aspect::environment) && (unknown >> aspect & 1U) != 0;
    if ((compared >> aspect & 1U) != 0 && !is_partly_known) all.compared.push_back(slice_aspects[aspect]);
    if ((unknown >> aspect & 1U) != 0) all.unknown.push_back(slice_aspects[aspect]);
  }
  return all;
}

ResolvedSlice& RuleContext::resolve(DiagnosticWriter& own, const SliceClaims& claims,
                                    const std::optional<Slice>& stand_in) {
  ResolvedSlice& statement = statements[own.about()];
  statement.known = detail::resolve(claims, stand_in, own);
  statement.is_listed = true;
  statement.hosts = find_gke_name(claims.machine_type.otherwise(claims.gke_accelerator).value.value_or(""));
  statement.where = claims.accelerator.otherwise(claims.topology)
                        .otherwise(claims.machine_type)
                        .otherwise(claims.gke_accelerator)
                        .where;
  statement.certainty = std::max(claims.accelerator.certainty, claims.topology.certainty);
  if (const MaybeSlice& known = statement.known) {
    const Slice& slice = known->slice;
    // A 2x4 is one host of eight chips or two of four. Where the two counts point different ways, either may
    // be the slip.
    const bool has_layout =
        !has_two_layouts(slice) || claims.accelerator ||
        (claims.chips_per_host.value == usual_chips_per_host(row_of(slice))) == (claims.hosts == 2);
    if (claims.machine_type ? !statement.hosts || statement.hosts->chips_per_host != slice.chips_per_host()
                            : !has_layout)
      statement.doubt = "the slice could be laid out on its hosts in another way";
  }
  statement.note(Aspect::name, claims.accelerator.otherwise(claims.gke_accelerator));
  statement.note(Aspect::topology, claims.topology);
  statement.note(Aspect::machine_type, claims.machine_type);
  statement.note(Aspect::chips, claims.chips_per_host);
  return statement;
}

ResolvedSlice* RuleContext::slice_under(const Hardware& hardware) {
  if (hardware.statement == npos) return nullptr;
  ResolvedSlice& statement = statements[hardware.statement];
  if (hardware.is_supplied && supplied) statement.known = KnownSlice{*supplied};
  const bool is_whole = statement.known && (!hardware.is_one_worker || statement.known->slice.hosts() == 1);
  return is_whole ? &statement : nullptr;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
