// The config file of `accelerate launch`.
#include "config/common.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

void add_pod_keys(const Slice& slice, const AccelerateOptions& options, Config& config) {
  if (!row_of(slice).has(Feature::xrt_on_vm)) {
    fail(ErrorCode::unsupported, {"tpu_use_cluster launches through xla_dist, which knows only ",
                                  generations_with(Feature::xrt_on_vm),
                                  "; leave it out and run `accelerate launch` on every worker"});
  }
  if (options.name.empty() || options.zone.empty())
    fail(ErrorCode::invalid_option, {"tpu_use_cluster needs the TPU's name and zone (--name, --zone)"});
  require_label(options.name);
  std::vector<std::string> vms;
  vms.reserve(options.vms.size());
  for (const std::string& vm : options.vms) vms.push_back(yaml_string(vm));
  std::vector<std::string> variables;
  for (const auto& [name, value] : distinct_variables(options.extra_variables))
    variables.push_back(yaml_string(concat({name, "=", value})));
  config.text += concat({"tpu_use_cluster: true\ntpu_use_sudo: false\ntpu_name: ", yaml_string(options.name),
                         "\ntpu_zone: ", yaml_string(options.zone), "\ntpu_vm: [", listed(vms),
                         "]\ntpu_env: [", listed(variables), "]\n"});
  add_note(config, {"accelerate's multi-host launcher imports xla_dist, so it needs torch_xla 2.0 or older"});
  if (!variables.empty())
    add_note(config, {"current accelerate stores tpu_env but does not pass it to the workers"});
}

Config write_accelerate(const Slice& slice, const AccelerateOptions& options) {
  Config config{
      concat({"# accelerate on a ", slice.name(),
              ". num_processes counts the devices of one host, and num_machines\n",
              "# stays 1: each host runs its own launcher, and the TPU runtime joins them.\n",
              "compute_environment: LOCAL_MACHINE\ndistributed_type: XLA\nnum_processes: ",
              slice.devices_per_host(),
              "\nnum_machines: 1\nmachine_rank: 0\nmain_training_function: main\nmixed_precision: \"no\"\n",
              "downcast_bf16: \"no\"\nuse_cpu: false\n"}),
      notices_about(slice)};
  if (options.tpu_use_cluster) {
    add_pod_keys(slice, options, config);
    return config;
  }
  if (!options.name.empty() || !options.zone.empty() || !options.vms.empty() ||
      !options.extra_variables.empty())
    fail(ErrorCode::invalid_option,
         {"a name, a zone, VMs and variables are for the multi-host launcher; turn it on "
          "(--tpu-use-cluster), or leave them out"});
  config.text += "tpu_use_cluster: false\n";
  if (slice.hosts() > 1)
    add_note(config, {"run `accelerate launch` with this file on each of the ", slice.hosts(), " hosts"});
  return config;
}

}  // namespace
}  // namespace detail
TPUTOPO_END_NAMESPACE

tputopo::Result<tputopo::Config> tputopo::accelerate_config(const Slice& slice,
                                                            const AccelerateOptions& options) {
  return detail::guarded([&] { return detail::write_accelerate(slice, options); });
}
