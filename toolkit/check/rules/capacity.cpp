// Workloads against the hardware that is created for them.
#include "check/rules/rules.hpp"

namespace tputopo::detail {

void check_capacity(const Facts& facts, Judgement& judgement) {
  constexpr std::size_t most_compared = 1000;
  if (facts.offers.size() > most_compared) return;
  const Statement anything;
  const auto statement_of = [&](const Capacity& one) -> const Statement& {
    return one.statement == npos ? anything : judgement.statements[one.statement];
  };
  for (const Capacity& demand : facts.demands) {
    const Statement& wants = statement_of(demand);
    const Statement* other = nullptr;
    long long slices = 0;
    for (const Capacity& offer : facts.offers) {
      if (!wants.known || offer.provider != demand.provider || offer.name.value != demand.name.value ||
          offer.block != demand.block)
        continue;
      other = &statement_of(offer);
      if (!other->known || is_same_shape(*other->known, *wants.known))
        slices += offer.provider == Provider::xpk_cluster ? other->slices.value_or(most_slices) : most_slices;
    }
    if (other == nullptr || slices >= wants.slices.value_or(1) || !other->known) continue;
    judgement.findings.warning(
        Code::no_matching_pool, wants.where,
        {"this workload needs ", Counted{wants.slices.value_or(1), "slice"}, " of ", wants.known->text()},
        {"this file creates ", slices == 0 ? Text<80>{other->known->text()} : Text<80>{"only ", slices}},
        {"make them agree, unless the cluster has other node pools"});
  }
  for (const Quota& quota : facts.quotas) {
    for (const Capacity& offer : facts.offers) {
      const MaybeSlice& flavor = statement_of(offer).known;
      if (offer.provider != Provider::flavor || offer.name.value != quota.flavor.value || !flavor ||
          *quota.chips >= flavor->slice.chips())
        continue;
      judgement.findings.warning(
          Code::quota, quota.chips.where, {"the quota of google.com/tpu is ", *quota.chips},
          {"it counts chips, and the flavor's ", flavor->text(), " has ", flavor->slice.chips()},
          {"make it ", flavor->slice.chips(), " for each slice"});
    }
  }
}

}  // namespace tputopo::detail
