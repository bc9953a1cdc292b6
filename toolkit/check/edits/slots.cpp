// From each kind of fact to its slots.
#include "check/edits/slots.hpp"

#include <algorithm>
#include <map>

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

/// For a machine type that stands with no shape.
MaybeSlice lone_host(const StatedText& machine_type) {
  const std::optional<GkeName> name = find_gke_name(machine_type.value.value_or(""));
  if (!name) return std::nullopt;
  for (const Slice& slice : named_slices(name->row->id)) {
    if (slice.hosts() == 1 && slice.chips() == name->chips_per_host) return KnownSlice{slice};
  }
  return std::nullopt;
}

MaybeSlice resolve_quietly(const SliceClaims& claims) {
  Findings unheard;
  return resolve(claims, unheard);
}

class SlotFinder {
 public:
  explicit SlotFinder(const CheckedFile& file) : file_(file), facts_(file.facts) {}

  std::vector<SliceSlots> find() && {
    for (const NodePool& pool : facts_.pools) add_pool(pool);
    for (const TpuVm& tpu : facts_.tpu_vms) add_tpu_vm(tpu);
    add_instances();
    for (const NodeRequest& request : facts_.node_requests) add_claims(request.id, request.claims);
    for (const Pod& pod : facts_.pods) add_pod(pod);
    add_workloads();
    add_programs();
    for (const ProcessEnvironment& environment : facts_.environments) add_environment(environment);
    std::vector<SliceSlots> all;
    all.reserve(statements_.size());
    for (auto& [id, statement] : statements_) all.push_back(std::move(statement));
    return all;
  }

 private:
  SliceSlots& statement(StatementId id) {
    return statements_.try_emplace(id, SliceSlots{&file_, id, file_.statements[id].known}).first->second;
  }

  /// The slot, for its further settings; those of an absent value go nowhere.
  template <class T>
  Slot& add(StatementId id, Role role, const Stated<T>& value) {
    if (id == npos || value.absent()) return nowhere_;
    return statement(id).slots.emplace_back(Slot{role, value ? concat({*value}) : "", value.name, value.where,
                                                 value.certainty != Certainty::certain});
  }

  Slot& add_hosts_or_one(StatementId id, const StatedNumber& count, std::string_view key) {
    Slot& slot = add(id, Role::hosts, one_by_default(count, key));
    slot.is_unset = count.absent();
    return slot;
  }

  void add_claims(StatementId id, const SliceClaims& claims) {
    add(id, Role::label, claims.gke_accelerator);
    add(id, Role::machine_type, claims.machine_type);
    add(id, Role::topology, claims.topology);
    add(id, Role::chips, claims.chips_per_host);
  }

  void add_pool(const NodePool& pool) {
    add(pool.id, Role::machine_type, pool.machine_type);
    add(pool.id, Role::topology, pool.topology);
    add(pool.id, Role::topology, pool.policy_topology);
    add(pool.id, Role::hosts, pool.nodes);
    add(pool.id, Role::hosts, pool.second_count).slices = 0;
    add(pool.id, Role::largest_size, pool.max_nodes);
    add(pool.id, Role::largest_size, pool.total_max_nodes).slices = 0;
    statement(pool.id).is_on_gke = true;
    if (file_.statements[pool.id].is_one_host) statement(pool.id).known = lone_host(pool.machine_type);
  }

  void add_tpu_vm(const TpuVm& tpu) {
    if (!tpu.endpoints.absent()) return;  // A record of a TPU that exists.
    Slot& name = add(tpu.id, Role::name, tpu.name.otherwise(tpu.generation));
    // A flag of any program may hold Pathways' "tpuv4:2x2x2".
    name.dialect =
        starts_with(name.text, "tpu") && contains(name.text, ':') ? Dialect::pathways : tpu.dialect;
    name.says_shape = tpu.topology.absent();
    add(tpu.id, Role::machine_type, tpu.machine_type);
    add(tpu.id, Role::topology, tpu.topology);
    add(tpu.id, Role::chips, tpu.chips_per_host);
    add(tpu.id, Role::runtime_version, tpu.runtime_version);
    add(tpu.id, Role::ray_chips, tpu.ray_chips);
    for (const StatedNumber& nodes : tpu.node_counts) add(tpu.id, Role::hosts, nodes).slices = 0;
    add(tpu.id, Role::launcher_hosts, tpu.allocated_nodes).slices = tpu.allocated_slices.value.value_or(0);
  }

  void add_instances() {
    // A group has the very machine type of its template, so the place of that joins them.
    const auto place = [](const Instances& one) { return key_of(one.machine_type.where); };
    std::multimap<PlaceKey, StatementId> groups;
    for (const Instances& one : facts_.instances) {
      if (!one.template_name.absent()) groups.emplace(place(one), one.id);
    }
    for (const Instances& one : facts_.instances) {
      add(one.id, Role::machine_type, one.machine_type);
      add(one.id, Role::topology, one.topology);
      add(one.id, Role::hosts, one.size);
      add(one.id, Role::image, one.image);
      if (!one.template_name.absent()) continue;
      const auto [first, last] = groups.equal_range(place(one));
      statement(one.id).known = lone_host(one.machine_type);
      statement(one.id).is_template = first != last;
      for (auto group = first; group != last; ++group) add(group->second, Role::image, one.image);
    }
  }

  void add_pod(const Pod& pod) {
    SliceClaims claims = pod.selectors;
    claims.topology = pod.topology().otherwise(pod.given_topology);
    add_claims(pod.id, claims);
    statement(pod.id).is_on_gke = true;
    if (!pod.takes_chips()) statement(pod.id).known = resolve_quietly(claims);
    const auto has_chips = [](const Container& one) { return one.chips().value.value_or(0) != 0; };
    // How several containers share a host is their own affair.
    const bool has_one = std::count_if(pod.containers.begin(), pod.containers.end(), has_chips) <= 1;
    for (const Container& container : pod.containers) {
      if (has_one && container.chips().value != 0) {
        add(pod.id, Role::chips, container.requests);
        add(pod.id, Role::chips, container.limits);
      }
      add_variables(pod.id, container.variables);
    }
  }

  /// Only those that name the statement's own slice: a process may be told of a part of it.
  void add_variables(StatementId id, const Dump& dump) {
    const MaybeSlice known = statement(id).known;
    if (!known) return;
    for (const std::string_view variable : {"TPU_ACCELERATOR_TYPE", "ACCELERATOR_TYPE"}) {
      const StatedText name = DumpAccess::find(dump, variable);
      const Result<Slice> named = parse(name.value.value_or(""));
      if (named && named->name() == known->slice.name()) add(id, Role::name, name).says_shape = false;
    }
    for (const std::string_view variable : {"TPU_TOPOLOGY", "TOPOLOGY"}) {
      const StatedText topology = DumpAccess::find(dump, variable);
      if (topology && *topology == known->slice.topology()) add(id, Role::topology, topology);
    }
  }

  /// Settings that name a slice. A worker's whole environment is written anew, not edited.
  void add_environment(const ProcessEnvironment& environment) {
    const Dump& dump = environment.variables;
    const auto either = [&](std::string_view name) {
      return DumpAccess::find(dump, concat({"TPU_", name})).otherwise(DumpAccess::find(dump, name));
    };
    for (const std::string_view own : {"HOST_BOUNDS", "PROCESS_BOUNDS", "WORKER_ID", "WORKER_HOSTNAMES"}) {
      if (!either(own).absent()) return;
    }
    SliceClaims claims = SliceClaims::named(either("ACCELERATOR_TYPE"));
    claims.topology = either("TOPOLOGY");
    statement(environment.id).known = resolve_quietly(claims);
    add_variables(environment.id, dump);
  }

  [[nodiscard]] StatementId id_with_chips(PodIndex pod) const {
    return pod != npos && facts_.pods[pod].takes_chips() ? facts_.pods[pod].id : npos;
  }

  void add_workloads() {
    for (const BatchJob& job : facts_.jobs) {
      if (job.is_patch) continue;
      add_hosts_or_one(id_with_chips(job.pod), job.parallelism, "parallelism");
      add(id_with_chips(job.pod), Role::hosts, job.completions);
    }
    for (const LeaderWorkerGroup& group : facts_.leader_worker_groups) {
      const StatementId workers = id_with_chips(group.worker);
      add(workers, Role::hosts, group.subgroup_size);
      Slot& size = add_hosts_or_one(workers, group.size, "size");
      size.spare = id_with_chips(group.leader) == npos ? 1 : 0;
      size.slices = group.subgroup_size.absent() ? 1 : 0;
    }
    for (const RayGroup& group : facts_.ray_groups) {
      add_hosts_or_one(id_with_chips(group.pod), group.hosts, "numOfHosts").counts_single_hosts = false;
      add(id_with_chips(group.pod), Role::ray_chips, group.ray_chips);
    }
    for (const PlainPods& plain : facts_.plain_pods) {
      if (plain.is_stateful)
        add(id_with_chips(plain.pod), Role::hosts, facts_.pods[plain.pod].per_slice).slices = 0;
    }
    for (const PathwaysHead& head : facts_.pathways_heads)
      add(head.id, Role::name, head.instance_type).dialect = Dialect::pathways;
  }

  void add_programs() {
    for (const Torchrun& run : facts_.torchruns) {
      if (run.on.statement == npos || run.on.is_one_worker) continue;
      // Each slice of a job may have a launcher of its own.
      const bool is_one_slice = file_.statements[run.on.statement].slices.value_or(1) == 1;
      Slot& nodes = add(run.on.statement, Role::launcher_hosts, run.nodes);
      nodes.slices = is_one_slice ? 1 : 0;
      add(run.on.statement, Role::host_devices, run.processes);
    }
    for (const AccelerateConfig& config : facts_.accelerate_configs)
      add(config.id, Role::host_devices, config.processes);
    for (const MaxTextRun& run : facts_.maxtext_runs) {
      for (const StatedText& setting : run.settings) {
        if (setting.name == "compile_topology")
          add(run.compiled_for, Role::name, setting).dialect = Dialect::maxtext;
      }
    }
  }

  const CheckedFile& file_;
  const Facts& facts_;
  std::map<StatementId, SliceSlots> statements_;
  Slot nowhere_{};
};

}  // namespace

bool SliceSlots::has(Role role) const {
  return std::any_of(slots.begin(), slots.end(), [&](const Slot& slot) { return slot.role == role; });
}

std::vector<SliceSlots> slots_of(const CheckedFile& file) { return SlotFinder{file}.find(); }

}  // namespace detail
TPUTOPO_END_NAMESPACE
