// accelerate's config file.
#include "check/read/yaml/kinds.hpp"

namespace tputopo::detail {
namespace {

struct AccelerateConfig {
  StatedText distributed_type;
  StatedNumber processes;
  StatedNumber machines;
  StatedNumber machine_rank;
  StatedText use_cluster;
};

void check_accelerate(const AccelerateConfig& config, const std::optional<Slice>& slice, Findings& findings) {
  const StatedNumber& rank = config.machine_rank;
  if (rank && config.machines && (*rank < 0 || *rank >= *config.machines)) {
    findings.error(Code::machine_rank, rank.where, {said(rank)},
                   {said(config.machines), ", and ranks start at 0"}, {"number the machines from 0"});
  }
  const StatedText& type = config.distributed_type;
  if (type && *type == "TPU") {
    findings.warning(Code::accelerate_advice, type.where, {said(type)},
                     {"accelerate has called it XLA since 0.28"}, {"write XLA"});
  }
  if (!slice) {
    findings.incomplete(type.where, {"this is an accelerate config for TPUs"}, {"it names no slice"},
                        {findings.how_to_supply()});
    return;
  }
  findings.judged();
  const StatedNumber& processes = config.processes;
  if (processes && *processes != slice->devices_per_host() && *processes != 1) {
    findings.warning(
        Code::accelerate_advice, processes.where, {said(processes)},
        {"it counts the devices of one host, and ", slice->name(), " has ", slice->devices_per_host()},
        {"make it ", slice->devices_per_host(),
         "; accelerate 1.3 to 1.7 fails otherwise, and older ones do with torch_xla 2.6"});
  }
  if (config.machines && *config.machines != 1 && *config.machines != slice->hosts()) {
    findings.warning(Code::accelerate_advice, config.machines.where, {said(config.machines)},
                     {slice->name(), " has ", Counted{slice->hosts(), "host"}},
                     {"make it 1: each host runs its own launcher"});
  }
  if (config.use_cluster && equal_ignoring_case(*config.use_cluster, "true") &&
      !row_of(*slice).has(Feature::xrt_on_vm)) {
    findings.warning(Code::accelerate_advice, config.use_cluster.where,
                     {"tpu_use_cluster launches through xla_dist"},
                     {"that knows only ", generations_with(Feature::xrt_on_vm)},
                     {"set it to false, and launch on every worker"});
  }
}

}  // namespace

bool read_accelerate(const Node& node, Document& document) {
  const std::string_view type = node["distributed_type"].text();
  if (type != "XLA" && type != "TPU") return false;
  document.about_tpus = true;
  check_accelerate({{type, "distributed_type", node["distributed_type"].where()},
                    number_at(node, "num_processes", document),
                    number_at(node, "num_machines", document),
                    number_at(node, "machine_rank", document),
                    text_at(node, "tpu_use_cluster")},
                   document.supplied, document.findings);
  return true;
}

}  // namespace tputopo::detail
