// gcloud's commands for TPU VMs and node pools, on any release track.
#include <algorithm>

#include "check/read/shell/script.hpp"

namespace tputopo::detail {
namespace {

/// The name of the resource, which may stand after flags; empty if it is not known.
std::string resource_name(const Invocation& call, std::size_t after_verb) {
  const std::size_t index = call.operand_from(after_verb);
  return index < call.words.size() && call.words[index].is_known() ? call.words[index].text() : "";
}

bool is_same_order(const TpuVm& a, const TpuVm& b) {
  return a.name.value == b.name.value && a.generation.value == b.generation.value &&
         a.topology.value == b.topology.value && a.slices.value == b.slices.value;
}

void read_tpu_vm(const Invocation& call, std::size_t after_verb) {
  TpuVm tpu;
  tpu.name = unless_prose(call.flag("--accelerator-type"));
  tpu.generation = unless_prose(call.flag("--type"));
  tpu.topology = unless_prose(call.flag("--topology"));
  tpu.runtime_version = call.flag("--version").otherwise(call.flag("--runtime-version"));
  tpu.slices = count_of(call.flag("--node-count"));
  tpu.implied_slices = {1};
  const bool may_be_alpha =
      call.after({"alpha"}) != 0 || !call.words[0].is_known() || !call.words[1].is_known();
  tpu.tool = may_be_alpha ? TpuVm::Tool::gcloud_alpha : TpuVm::Tool::gcloud;
  add_tpu_vm(tpu, call.file);
  const std::vector<TpuVm>& all = call.file.facts.tpu_vms;
  // ssh reaches a queued node by the name of its request, and by its own.
  for (const std::string& name :
       {resource_name(call, after_verb), std::string{call.flag("--node-id").value.value_or("")}}) {
    std::size_t& created = call.file.tpu_vms.try_emplace(name, all.size() - 1).first->second;
    if (name.empty() || (created != npos && !is_same_order(all[created], tpu))) created = npos;
  }
}

void read_node_pool(const Invocation& call, std::size_t after_verb) {
  NodePool pool;
  pool.machine_type = unless_prose(call.flag("--machine-type").otherwise(call.flag("-m")));
  pool.topology = unless_prose(call.flag("--tpu-topology"));
  pool.nodes = count_of(call.flag("--num-nodes"));
  pool.max_nodes = count_of(call.flag("--max-nodes"));
  pool.total_max_nodes = count_of(call.flag("--total-max-nodes"));
  if (const StatedText zones = call.flag("--node-locations"))
    pool.zones = zones.as<int>(static_cast<int>(std::count(zones->begin(), zones->end(), ',')) + 1);
  pool.placement_type = call.flag("--placement-type");
  pool.policy_name = call.flag("--placement-policy");
  pool.open = !call.is_whole(after_verb + 1);
  add_node_pool(pool, call.file);
}

void read_ssh(const Invocation& call, std::size_t after_verb) {
  const std::optional<Mapped> command = call.flag_text("--command");
  if (!command) return;
  Setting setting;
  const auto tpu = call.file.tpu_vms.find(resource_name(call, after_verb));
  if (tpu != call.file.tpu_vms.end() && tpu->second != npos)
    setting.hardware.statement = call.file.facts.tpu_vms[tpu->second].id;
  setting.hardware.is_one_worker = !equal_ignoring_case(call.flag("--worker").value.value_or(""), "all");
  read_quoted_script(*command, setting, call.file);
}

}  // namespace

bool read_gcloud(const Invocation& call) {
  for (const std::string_view resource : {"tpu-vm", "queued-resources"}) {
    if (const std::size_t next = call.after({"tpus", resource, "create"})) read_tpu_vm(call, next);
    if (const std::size_t next = call.after({"tpus", resource, "ssh"})) read_ssh(call, next);
  }
  if (const std::size_t next = call.after({"compute", "tpus", "create"})) read_tpu_vm(call, next);
  if (const std::size_t next = call.after({"container", "node-pools", "create"})) read_node_pool(call, next);
  return ends_with(call.words[0].text(), "gcloud") || call.after({"compute", "tpus"}) != 0;
}

}  // namespace tputopo::detail
