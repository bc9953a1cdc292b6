// A target of `config` is a file in this folder that defines a Target, and its name in the list.
#pragma once

#include "config/common.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

enum class Route { tpu_api, compute_engine, gke };

struct Target {
  std::string_view name;
  Route route;
  std::string_view summary;
  /// The names of its settings, comma separated, with "set" for variables and "--" for a command.
  std::string_view settings;
  std::string_view examples;
  /// Appends to a Config that already has the notices about the slice.
  void (*write)(const Slice&, const ConfigOptions&, Config&);
};

extern const Target gcloud_target, gce_target, node_pool_target, jobset_target, lws_target, raycluster_target,
    pathways_target;

/// In the order of the help.
inline constexpr const Target* all_targets[] = {&gcloud_target,  &gce_target, &node_pool_target,
                                                &jobset_target,  &lws_target, &raycluster_target,
                                                &pathways_target};

enum class Purchase { on_demand, spot, flex_start, reservation };

/// Fails if the options ask for two kinds of capacity.
Purchase purchase_of(const ConfigOptions& options);

/// The options that `require_route` refuses on every slice.
std::vector<std::string_view> options_refused_by(Route route);

/// Fails, and names the routes that have them, unless this one offers so many such slices as one job.
void require_route(Route route, const Slice& slice, int slices);

}  // namespace detail
TPUTOPO_END_NAMESPACE
