// accelerate's config file, which names no slice.
#include "check/rules/rules.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

void check_accelerate(const AccelerateConfig& config, RuleContext& context) {
  DiagnosticWriter findings = context.about(config.id);
  const std::optional<Slice>& slice = context.supplied;
  const StatedNumber& rank = config.machine_rank;
  if (rank && config.machines && (*rank < 0 || *rank >= *config.machines)) {
    findings.error(Code::machine_rank, rank.where, {describe(rank)},
                   {describe(config.machines), ", and ranks start at 0"}, {"number the machines from 0"});
  }
  const StatedText& type = config.distributed_type;
  if (type && *type == "TPU") {
    findings.warning(Code::accelerate_advice, type.where, {describe(type)},
                     {"accelerate has called it XLA since 0.28"}, {"write XLA"});
  }
  if (!slice) {
    findings.incomplete(type.where, {"this is an accelerate config for TPUs"}, {"it names no slice"},
                        {findings.how_to_supply()});
    return;
  }
  ResolvedSlice& statement = *context.slice_under({config.id, /*is_supplied=*/true});
  statement.compare(Aspect::hosts, type.where);
  const StatedNumber& processes = config.processes;
  if (processes && *processes != slice->devices_per_host() && *processes != 1) {
    findings.warning(
        Code::accelerate_advice, processes.where, {describe(processes)},
        {"it counts the devices of one host, and ", slice->name(), " has ", slice->devices_per_host()},
        {"make it ", slice->devices_per_host(),
         "; accelerate 1.3 to 1.7 fails otherwise, and older ones do with torch_xla 2.6"});
  }
  expect_per_host(processes, Usually::devices, statement, findings);
  if (config.machines && *config.machines != 1 && *config.machines != slice->hosts()) {
    findings.warning(Code::accelerate_advice, config.machines.where, {describe(config.machines)},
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

void check_accelerate_configs(const Facts& facts, RuleContext& context) {
  for (const AccelerateConfig& config : facts.accelerate_configs) check_accelerate(config, context);
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
