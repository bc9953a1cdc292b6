// The node pools that a workload needs, for gcloud or for Terraform.
#include "config/script.hpp"
#include "tputopo/dialects/routes.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

/// A pool of several hosts is exactly one slice. One of single hosts has a node for each.
struct Pools {
  Pools(const Slice& slice, const ConfigOptions& options)
      : count(slice.hosts() > 1 ? options.num_slices : 1),
        nodes(slice.hosts() > 1 ? slice.hosts() : options.num_slices),
        purchase(purchase_of(options)) {
    if (slice.needs_workload_policy())
      policy = options.placement_policy.empty() ? options.name : options.placement_policy;
  }

  int count;
  int nodes;
  Purchase purchase;
  std::string policy;  ///< Empty where the pool has the shape itself.
};

std::string_view disk_type_of(const Slice& slice) {
  return row_of(slice).has(Feature::workload_policy) ? "hyperdisk-balanced" : "";
}

std::string pool_capacity_flags(const Pools& pools, const ConfigOptions& options) {
  if (pools.purchase == Purchase::flex_start) {
    return concat({"--flex-start --num-nodes=0 --enable-autoscaling --max-nodes=", pools.nodes,
                   " \\\n    --location-policy=ANY --reservation-affinity=none --no-enable-autorepair"});
  }
  return concat(
      {"--num-nodes=", pools.nodes, pools.purchase == Purchase::spot ? " --spot" : "",
       pools.purchase == Purchase::reservation ? " --reservation-affinity=specific --reservation=" : "",
       options.reservation});
}

void write_pool_script(const Slice& slice, const Pools& pools, const ConfigOptions& options, Config& config) {
  Script script{options, config};
  script.append({options.cluster.empty() ? ": \"${CLUSTER:?set CLUSTER to the name of the cluster}\"\n" : "",
                 "# For a zonal cluster, set LOCATION to its zone.\nLOCATION=${LOCATION:-", script.region(),
                 "}\n"});
  std::vector<Resource> all;
  all.reserve(static_cast<std::size_t>(pools.count) + 1);
  for (int i = 0; i < pools.count; ++i)
    all.push_back({concat({"pool_", i}), "container node-pools",
                   pools.count == 1 ? options.name : concat({options.name, "-", i}), Scope::cluster,
                   "config.resourceLabels.tputopo"});
  std::string shape = slice.hosts() > 1 ? concat({" --tpu-topology=", slice.topology()}) : "";
  if (!pools.policy.empty()) {
    all.push_back(workload_policy_named(pools.policy));
    shape = " --placement-policy=" + pools.policy;
  }
  script.claim(slice, all);
  if (!pools.policy.empty()) script.create_workload_policy(all.back(), slice);
  script.append({"# Billing starts when a pool has nodes.\n"});
  all.resize(static_cast<std::size_t>(pools.count));
  std::string functions;
  for (const Resource& pool : all) {
    script.create(pool, script.command(pool, "create"),
                  {concat({"--node-locations=", script.zone(), " --machine-type=", slice.machine_type(),
                           shape, disk_type_of(slice).empty() ? "" : " --disk-type=", disk_type_of(slice)}),
                   pool_capacity_flags(pools, options), "--scopes=gke-default,storage-rw"});
    functions += " " + pool.function;
  }
  script.append({"# A pool that an earlier run asked for may not be ready, or may have failed.\nfor pool in",
                 functions, R"sh(; do
  while :; do
    state=$($pool show 'value(status)')
    case $state in
      PROVISIONING | RECONCILING) pause ;;
      *ERROR | STOPPING) fail "the pool $($pool show 'value(name)') is $state: $($pool show 'value(statusMessage)')" \
        'Delete it as shown below, and run the script again.' ;;
      *) break ;;
    esac
  done
done
)sh"});
}

std::string hcl_string(std::string_view text) {
  if (!is_utf8(text))
    fail(ErrorCode::unrepresentable,
         {"Terraform cannot carry bytes that are not UTF-8; change ", Quoted{text}});
  std::string quoted = "\"";
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    constexpr std::string_view digits = "0123456789abcdef";
    // With an escape, no dollar or percent sign can start a template.
    if (byte < ' ' || contains("\"\\$%", c)) {
      quoted.append("\\u00").append({digits[byte >> 4U], digits[byte & 15U]});
    } else {
      quoted += c;
    }
  }
  return quoted + "\"";
}

std::string node_config_of(const Slice& slice, const Pools& pools, const ConfigOptions& options) {
  std::string text = concat({"machine_type = \"", slice.machine_type(), "\"\n"});
  if (!disk_type_of(slice).empty()) text += concat({"disk_type    = \"", disk_type_of(slice), "\"\n"});
  if (pools.purchase == Purchase::spot) text += "spot         = true\n";
  if (pools.purchase == Purchase::flex_start)
    text +=
        "flex_start   = true\nreservation_affinity {\n  consume_reservation_type = \"NO_RESERVATION\"\n}\n";
  if (pools.purchase == Purchase::reservation) {
    text +=
        concat({"reservation_affinity {\n  consume_reservation_type = \"SPECIFIC_RESERVATION\"\n"
                "  key                      = \"compute.googleapis.com/reservation-name\"\n"
                "  values                   = [\"",
                options.reservation, "\"]\n}\n"});
  }
  // What gcloud calls gke-default and storage-rw. By default a node may only read buckets.
  text += "oauth_scopes = [\n";
  for (const char* scope : {"devstorage.read_write", "logging.write", "monitoring",
                            "service.management.readonly", "servicecontrol", "trace.append"})
    text += concat({"  \"https://www.googleapis.com/auth/", scope, "\",\n"});
  return text + "]\n";
}

void write_pool_terraform(const Slice& slice, const Pools& pools, const ConfigOptions& options,
                          std::string& text) {
  const auto given_or_variable = [&](const std::string& given, std::string_view name) {
    if (given.empty()) text += concat({"variable \"", name, "\" {\n  type = string\n}\n\n"});
    return given.empty() ? concat({"var.", name}) : hcl_string(given);
  };
  const std::string cluster = given_or_variable(options.cluster, "cluster");
  const std::string zone = given_or_variable(options.zone, "zone");
  const std::string region =
      options.zone.empty() ? R"(replace(var.zone, "/-[^-]*$/", ""))" : hcl_string(region_of(options.zone));
  const std::string project =
      options.project.empty() ? "" : "  project = " + hcl_string(options.project) + "\n\n";
  std::string placement = concat({"tpu_topology = \"", slice.topology(), "\"\ntype         = \"COMPACT\""});
  if (!pools.policy.empty()) {
    text += concat({"resource \"google_compute_resource_policy\" \"", options.name, "\" {\n", project,
                    "  name   = \"", pools.policy, "\"\n  region = ", region,
                    "\n  workload_policy {\n    type                 = \"HIGH_THROUGHPUT\"\n"
                    "    accelerator_topology = \"",
                    slice.topology(), "\"\n  }\n}\n\n"});
    placement = concat(
        {"policy_name = google_compute_resource_policy.", options.name, ".name\ntype        = \"COMPACT\""});
  }
  const bool is_flex = pools.purchase == Purchase::flex_start;
  text +=
      concat({"# For a zonal cluster, the location is its zone.\nresource \"google_container_node_pool\" \"",
              options.name, "\" {\n", pools.count == 1 ? "" : concat({"  count = ", pools.count, "\n\n"}),
              project, "  name               = \"", options.name, pools.count == 1 ? "" : "-${count.index}",
              "\"\n  cluster            = ", cluster, "\n  location           = ", region,
              "\n  node_locations     = [", zone, "]\n  initial_node_count = ", is_flex ? 0 : pools.nodes,
              "\n  node_config {\n", indented(node_config_of(slice, pools, options), 4), "  }\n"});
  if (slice.hosts() > 1) text += "  placement_policy {\n" + indented(placement, 4) + "  }\n";
  if (is_flex) {
    text += concat({"  autoscaling {\n    max_node_count  = ", pools.nodes,
                    "\n    location_policy = \"ANY\"\n  }\n  management {\n    auto_repair = false\n  }\n"});
  }
  text += "}\n";
}

void write_node_pools(const Slice& slice, const ConfigOptions& options, Config& config) {
  // Several pools need not be one job.
  require_route(Route::gke, slice, 1);
  const Pools pools{slice, options};
  constexpr std::size_t longest_name = 40;
  require_label(options.name, "the name of a pool",
                longest_name - (pools.count == 1 ? 0 : 1 + ShortText{pools.count - 1}.size()));
  if (!options.cluster.empty()) require_label(options.cluster, "the cluster", longest_name);
  if (pools.policy.empty() && !options.placement_policy.empty())
    fail(ErrorCode::invalid_option,
         {"a pool of ", slice.name(), " has no workload policy; leave the placement policy out"});
  if (const std::string_view oldest = routes_of(slice.generation()).oldest_gke; !oldest.empty())
    add_note(config, {"a ", row_of(slice).name, " pool needs GKE ", oldest, " or later"});
  if (options.format == "gcloud") return write_pool_script(slice, pools, options, config);
  if (options.format != "terraform")
    fail(ErrorCode::invalid_option,
         {"there is no format ", Quoted{options.format}, "; choose from gcloud, terraform"});
  write_pool_terraform(slice, pools, options, config.text);
}

}  // namespace

const Target node_pool_target{
    "node-pool",
    Route::gke,
    "The GKE node pools that a workload of the slice needs",
    "name,cluster,zone,project,format,num-slices,spot,flex-start,reservation,placement-policy",
    "tputopo config node-pool v6e-16 --cluster lab --zone us-east5-b --spot\n"
    "tputopo config node-pool tpu7x-128 --num-slices 2 --format terraform",
    write_node_pools};

}  // namespace detail
TPUTOPO_END_NAMESPACE
