// The ways to order each generation: the Cloud TPU API, Compute Engine and GKE. docs/recipes.md has the
// sources.
#pragma once

#include <string_view>

#include "tputopo/slice/generations.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

struct Routes {
  Generation generation;
  bool is_on_tpu_api = true;
  std::string_view image_family = {};  ///< Compute Engine's; empty if that does not offer it.
  std::string_view oldest_gke = {};    ///< Empty if every supported release has it.
};

inline constexpr std::string_view image_project = "ubuntu-os-accelerator-images";
inline constexpr std::string_view image_of_v5_and_v6 = "ubuntu-accel-2204-amd64-tpu-v5e-v5p-v6e";

/// The others are on the Cloud TPU API, and on GKE if they have a label.
inline constexpr Routes newer_routes[] = {
    {Generation::v5p, true, image_of_v5_and_v6},
    {Generation::v6e, true, image_of_v5_and_v6},
    {Generation::tpu7x, false, "ubuntu-accel-2404-amd64-tpu-tpu7x", "1.34.0-gke.2201000"},
    {Generation::tpu7, false},
};

constexpr Routes routes_of(Generation generation) {
  for (const Routes& routes : newer_routes) {
    if (routes.generation == generation) return routes;
  }
  return {generation};
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
