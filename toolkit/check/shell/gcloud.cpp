// gcloud's commands for TPU VMs and node pools, on any release track.
#include <algorithm>

#include "check/rules/hardware.hpp"
#include "check/shell/script.hpp"

namespace tputopo::detail {
namespace {

std::string name_at(const Invocation& call, std::size_t index) {
  const bool named = index < call.words.size() && call.words[index].is_known() &&
                     !starts_with(call.words[index].text(), "-");
  return named ? call.words[index].text() : "";
}

void read_tpu_vm(const Invocation& call, std::size_t name_index) {
  TpuVm tpu;
  const StatedText named = unless_stand_in(call.flag("--accelerator-type"));
  tpu.accelerator = named.otherwise(unless_stand_in(call.flag("--type")));
  tpu.topology = unless_stand_in(call.flag("--topology"));
  tpu.runtime_version = call.flag("--version").otherwise(call.flag("--runtime-version"));
  tpu.slices = count_of(call.flag("--node-count"));
  const MaybeSlice known = check_tpu_vm(tpu, call.file);
  check_platform_spelling(named, known, call.file.findings);
  const std::optional<int> slices = tpu.slices.absent() ? 1 : tpu.slices.value;
  const auto [entry, is_new] = call.file.inventory.tpu_vms.try_emplace(name_at(call, name_index));
  entry->second =
      is_new && known && !entry->first.empty() ? std::optional{Target{*known, slices}} : std::nullopt;
}

void read_node_pool(const Invocation& call, std::size_t name_index) {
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
  pool.open = call.is_open(name_index + 1);
  check_node_pool(pool, call.file);
}

void read_ssh(const Invocation& call, std::size_t name_index) {
  const std::optional<Mapped> command = call.flag_text("--command");
  if (!command) return;
  Setting setting;
  const auto tpu = call.file.inventory.tpu_vms.find(name_at(call, name_index));
  if (tpu != call.file.inventory.tpu_vms.end() && tpu->second &&
      (call.flag("--worker").value == "all" || tpu->second->known.slice.hosts() == 1))
    setting.target = tpu->second;
  check_quoted_script(*command, setting, call.file);
}

}  // namespace

bool check_gcloud(const Invocation& call) {
  for (const std::string_view resource : {"tpu-vm", "queued-resources"}) {
    if (const std::size_t name = call.after({"tpus", resource, "create"})) read_tpu_vm(call, name);
    if (const std::size_t name = call.after({"tpus", resource, "ssh"})) read_ssh(call, name);
  }
  if (const std::size_t name = call.after({"compute", "tpus", "create"})) read_tpu_vm(call, name);
  if (const std::size_t name = call.after({"container", "node-pools", "create"})) read_node_pool(call, name);
  return ends_with(call.words[0].text(), "gcloud") || call.after({"compute", "tpus"}) != 0;
}

}  // namespace tputopo::detail
