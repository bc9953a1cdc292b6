// gcloud's commands for TPU VMs, node pools and Compute Engine, on any release track.
#include <algorithm>

#include "check/read/shell/script.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

/// The name of the resource, which may stand after flags; empty if it is not known.
std::string resource_name(const Invocation& call, std::size_t after_verb) {
  const Argument* name = call.operand_from(after_verb);
  return name != nullptr && name->is_known() ? name->text() : "";
}

bool is_same_order(const TpuVm& a, const TpuVm& b) {
  return a.name.value == b.name.value && a.generation.value == b.generation.value &&
         a.topology.value == b.topology.value && a.slices.value == b.slices.value;
}

void read_tpu_vm(const Invocation& call, std::size_t after_verb) {
  TpuVm tpu;
  tpu.name = unknown_if_placeholder(call.flag("--accelerator-type"));
  tpu.generation = unknown_if_placeholder(call.flag("--type"));
  tpu.topology = unknown_if_placeholder(call.flag("--topology"));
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
  pool.machine_type = unknown_if_placeholder(call.flag("--machine-type").otherwise(call.flag("-m")));
  pool.topology = unknown_if_placeholder(call.flag("--tpu-topology"));
  pool.nodes = count_of(call.flag("--num-nodes"));
  pool.max_nodes = count_of(call.flag("--max-nodes"));
  pool.total_max_nodes = count_of(call.flag("--total-max-nodes"));
  if (const StatedText zones = call.flag("--node-locations"))
    pool.zones = zones.as<int>(static_cast<int>(std::count(zones->begin(), zones->end(), ',')) + 1);
  pool.policy_name = call.name_in_flag("--placement-policy");
  pool.name = call.name_in_operand(after_verb);
  pool.cluster = call.name_in_flag("--cluster");
  pool.gke_version = call.flag("--node-version");
  const AllWordsKnown is_whole = call.is_whole(after_verb + 1);
  pool.open = !is_whole;
  pool.is_on_demand = is_whole && is_whole.certainty == Certainty::certain && !call.has_flag("--spot") &&
                      std::all_of(call.words.begin(), call.words.end(), [](const Argument& word) {
                        return !word.may_be_several || word.is_known_at(0);
                      });
  add_node_pool(pool, call.file);
}

void read_cluster(const Invocation& call, std::size_t after_verb) {
  add_named_value(NamedValue::Kind::gke_version, call.name_in_operand(after_verb),
                  call.flag("--cluster-version"), call.file);
}

/// What an upgrade leaves is no longer what was created.
void read_upgrade(const Invocation& call, std::size_t after_verb) {
  add_named_value(NamedValue::Kind::gke_version, call.name_in_operand(after_verb),
                  {std::nullopt, {}, {}, true}, call.file);
}

void read_policy(const Invocation& call, std::size_t after_verb) {
  add_policy(call.name_in_operand(after_verb), unknown_if_placeholder(call.flag("--accelerator-topology")),
             call.file);
}

Instances instance_of(const Invocation& call) {
  return {unknown_if_placeholder(call.flag("--machine-type")),
          call.flag("--image-family").otherwise(call.flag("--image"))};
}

void read_instance(const Invocation& call, std::size_t /*after_verb*/) {
  add_instances(instance_of(call), call.file);
}

void read_template(const Invocation& call, std::size_t after_verb) {
  const Instances instance = instance_of(call);
  const StatedText name = call.name_in_operand(after_verb);
  add_instances(instance, call.file);
  add_named_value(NamedValue::Kind::template_machine, name, instance.machine_type, call.file);
}

void read_group(const Invocation& call, std::size_t /*after_verb*/) {
  Instances group;
  group.template_name = call.name_in_flag("--template");
  group.policy_name = call.name_in_flag("--workload-policy");
  group.size = count_of(call.flag("--size"));
  if (const StatedText policy = call.flag("--workload-policy"); policy && !contains(*policy, '/'))
    group.bare_policy = policy;
  group.size_mode = call.flag("--target-size-policy-mode");
  group.action_on_failure = call.flag("--default-action-on-vm-failure");
  group.distribution_shape = call.flag("--target-distribution-shape");

  add_instances(group, call.file);
}

void read_ssh(const Invocation& call, std::size_t after_verb) {
  ScriptContext setting;
  const auto tpu = call.file.tpu_vms.find(resource_name(call, after_verb));
  if (tpu != call.file.tpu_vms.end() && tpu->second != npos)
    setting.hardware.statement = call.file.facts.tpu_vms[tpu->second].id;
  setting.hardware.is_one_worker = !equal_ignoring_case(call.flag("--worker").value.value_or(""), "all");
  setting.workers = {setting.hardware.is_one_worker ? Workers::Which::one : Workers::Which::all,
                     setting.hardware.statement};
  if (const std::optional<MappedText> command = call.flag_text("--command"))
    return read_quoted_script(*command, setting, call.file);
  // What follows "--" goes to ssh.
  read_joined_words(call.words, scan_options(call.words, call.scanned.end, ssh_options).end, setting,
                    call.file);
}

}  // namespace

bool read_gcloud(const Invocation& call) {
  const auto on = [&](std::initializer_list<std::string_view> phrase,
                      void (*read)(const Invocation&, std::size_t)) {
    // After another program's "--", it has options of its own.
    if (const std::size_t next = call.after(phrase))
      read(next > call.scanned.end ? call.from(call.scanned.end) : call, next);
  };
  for (const std::string_view resource : {"tpu-vm", "queued-resources"}) {
    on({"tpus", resource, "create"}, read_tpu_vm);
    on({"tpus", resource, "ssh"}, read_ssh);
  }
  on({"compute", "tpus", "create"}, read_tpu_vm);
  on({"container", "node-pools", "create"}, read_node_pool);
  on({"container", "clusters", "create"}, read_cluster);
  on({"container", "clusters", "upgrade"}, read_upgrade);
  on({"resource-policies", "create", "workload-policy"}, read_policy);
  on({"compute", "instances", "create"}, read_instance);
  on({"compute", "instance-templates", "create"}, read_template);
  on({"instance-groups", "managed", "create"}, read_group);
  return ends_with(call.words[0].text(), "gcloud") || call.after({"compute", "tpus"}) != 0;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
