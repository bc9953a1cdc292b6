// gcloud's commands for TPU VMs and node pools, on any release track.
#include <algorithm>

#include "check/read/shell/script.hpp"
#include "check/rules/hardware.hpp"

namespace tputopo::detail {
namespace {

/// The name of the resource, which may stand after flags; empty if it is not known.
std::string resource_name(const Invocation& call, std::size_t after_verb) {
  const std::size_t index = call.operand_from(after_verb);
  return index < call.words.size() && call.words[index].is_known() ? call.words[index].text() : "";
}

void check_shape_flags(const Invocation& call, const TpuVm& tpu) {
  Findings& findings = call.file.findings;
  if (call.has_flag("--accelerator-type") && tpu.topology) {
    findings.error(Code::invalid_topology, tpu.topology.where,
                   {said(tpu.topology), ", beside --accelerator-type"},
                   {"gcloud takes a topology only with --type"},
                   {"drop one of the two, or give the generation as --type"});
  }
  const StatedText type = call.flag("--type");
  const bool may_be_alpha =
      call.after({"alpha"}) != 0 || !call.words[0].is_known() || !call.words[1].is_known();
  if (type && parse_generation(*type) && !is_among(*type, "v2,v3,v4") && !may_be_alpha) {
    findings.warning(Code::invalid_accelerator, type.where, {said(type)},
                     {"outside its alpha track, gcloud takes only v2, v3 and v4 here"},
                     {"write `gcloud alpha compute`"});
  }
}

void read_tpu_vm(const Invocation& call, std::size_t after_verb) {
  TpuVm tpu;
  const StatedText named = unless_stand_in(call.flag("--accelerator-type"));
  tpu.accelerator = named.otherwise(unless_stand_in(call.flag("--type")));
  tpu.topology = unless_stand_in(call.flag("--topology"));
  tpu.runtime_version = call.flag("--version").otherwise(call.flag("--runtime-version"));
  tpu.slices = count_of(call.flag("--node-count"));
  std::optional<Target> target = check_tpu_vm(tpu, call.file);
  check_platform_spelling(named, target, call.file.findings);
  check_shape_flags(call, tpu);
  if (target && tpu.slices.absent()) target->slices = 1;
  // ssh reaches a queued node by the name of its request, and by its own.
  for (const std::string& name :
       {resource_name(call, after_verb), std::string{call.flag("--node-id").value.value_or("")}}) {
    std::optional<Target>& created = call.file.inventory.tpu_vms.try_emplace(name, target).first->second;
    if (name.empty() || !target ||
        (created && (created->known.slice != target->known.slice || created->slices != target->slices)))
      created.reset();
  }
}

void read_node_pool(const Invocation& call, std::size_t after_verb) {
  NodePool pool;
  pool.machine_type = unless_stand_in(call.flag("--machine-type").otherwise(call.flag("-m")));
  pool.topology = unless_stand_in(call.flag("--tpu-topology"));
  pool.nodes = count_of(call.flag("--num-nodes"));
  pool.max_nodes = count_of(call.flag("--max-nodes"));
  pool.total_max_nodes = count_of(call.flag("--total-max-nodes"));
  if (const StatedText zones = call.flag("--node-locations"))
    pool.zones = zones.as<int>(static_cast<int>(std::count(zones->begin(), zones->end(), ',')) + 1);
  pool.placement_type = call.flag("--placement-type");
  pool.policy_name = call.flag("--placement-policy");
  pool.open = call.is_open(after_verb + 1);
  check_node_pool(pool, call.file);
}

void read_ssh(const Invocation& call, std::size_t after_verb) {
  const std::optional<Mapped> command = call.flag_text("--command");
  if (!command) return;
  Setting setting;
  const auto tpu = call.file.inventory.tpu_vms.find(resource_name(call, after_verb));
  if (tpu != call.file.inventory.tpu_vms.end() && tpu->second &&
      (equal_ignoring_case(call.flag("--worker").value.value_or(""), "all") ||
       tpu->second->known.slice.hosts() == 1))
    setting.target = tpu->second;
  check_quoted_script(*command, setting, call.file);
}

}  // namespace

bool check_gcloud(const Invocation& call) {
  for (const std::string_view resource : {"tpu-vm", "queued-resources"}) {
    if (const std::size_t next = call.after({"tpus", resource, "create"})) read_tpu_vm(call, next);
    if (const std::size_t next = call.after({"tpus", resource, "ssh"})) read_ssh(call, next);
  }
  if (const std::size_t next = call.after({"compute", "tpus", "create"})) read_tpu_vm(call, next);
  if (const std::size_t next = call.after({"container", "node-pools", "create"})) read_node_pool(call, next);
  return ends_with(call.words[0].text(), "gcloud") || call.after({"compute", "tpus"}) != 0;
}

}  // namespace tputopo::detail
