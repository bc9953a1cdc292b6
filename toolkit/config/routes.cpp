// Which route offers a slice.
#include "tputopo/dialects/routes.hpp"

#include "config/target.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

/// Why a route lacks the slice; empty if it has it.
std::string lack_of(Route route, const Slice& slice, int slices) {
  const GenerationRow& row = row_of(slice);
  if (route == Route::tpu_api) {
    if (!routes_of(row.id).is_on_tpu_api) return concat({"the Cloud TPU API does not offer ", row.name});
    if (slice.chips_per_host() != default_chips_per_host(row, slice.chips()))
      return concat({"the Cloud TPU API creates ", slice.name(), " as one host"});
    if (row.api_type.empty() && (!slice.has_default_topology() || twist_of(slice) != Twist::no))
      return concat({"no release track of gcloud takes a topology for ", row.name});
    return {};
  }
  if (route == Route::gke && slice.gke_accelerator().empty())
    return concat({"GKE has no ", row.name, " nodes"});
  if (route == Route::compute_engine && routes_of(row.id).image_family.empty())
    return concat({"Compute Engine does not offer ", row.name});
  if (slice.twisted()) return "only the Cloud TPU API offers twisted tori";
  return route == Route::compute_engine && slices > 1 ? "Compute Engine has no multislice" : "";
}

}  // namespace

std::vector<std::string_view> options_refused_by(Route route) {
  if (route == Route::tpu_api) return {};
  if (route == Route::gke) return {"twisted"};
  return {"twisted", "num-slices"};
}

void require_route(Route route, const Slice& slice, int slices) {
  require_orderable(slice, slices);
  const GenerationRow& row = row_of(slice);
  // A holder of a whole pod can still describe it to GKE.
  if (route != Route::gke && !slice.on_sale()) {
    fail(ErrorCode::unsupported, {"Google offers at most ", size_name(row, row.cubes_on_sale * cube_chips),
                                  "; ask for several smaller slices, as multislice"});
  }
  const std::string lack = lack_of(route, slice, slices);
  if (lack.empty()) return;
  std::string others;
  for (const auto& [other, targets] :
       {std::pair{Route::tpu_api, "`tputopo config gcloud`"},
        {Route::compute_engine, "`tputopo config gce`"},
        {Route::gke, "GKE with `tputopo config node-pool` and `tputopo config jobset`"}}) {
    if (lack_of(other, slice, slices).empty()) others += concat({others.empty() ? "" : ", or ", targets});
  }
  fail(ErrorCode::unsupported, {lack, "; use ", others.empty() ? "the default shape" : others});
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
