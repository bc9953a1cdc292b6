// Node pools, TPU VMs and other orders of hardware.
#include "check/rules/rules.hpp"

namespace tputopo::detail {
namespace {

void check_multi_host_pool(const NodePool& pool, const KnownSlice& known, Findings& findings) {
  const int hosts = known.slice.hosts();
  // A pool that scales, or waits for capacity, starts empty.
  if (pool.nodes.value != 0)
    check_host_count(pool.nodes, known, findings, "a multi-host pool is exactly one slice");
  if (pool.max_nodes && *pool.max_nodes != hosts) {
    findings.warning(Code::node_pool, pool.max_nodes.where, {said(pool.max_nodes)},
                     {"a pool of ", known.text(), " scales from none to all ", hosts, " of its hosts"},
                     {"make it ", hosts});
  }
  if (pool.total_max_nodes && pool.max_nodes.absent()) {
    findings.warning(Code::node_pool, pool.total_max_nodes.where, {said(pool.total_max_nodes)},
                     {"GKE is reported to refuse a multi-host pool that has only a total limit"},
                     {"set the limit for each zone to ", hosts, " instead (max_node_count, --max-nodes)"});
  }
  if (pool.zones && *pool.zones > 1) {
    findings.warning(Code::node_pool, pool.zones.where, {pool.zones.name, " has ", *pool.zones, " zones"},
                     {"the hosts of a slice stand in one"}, {"make a pool for each zone"});
  }
  const bool compact = pool.placement_type && equal_ignoring_case(*pool.placement_type, "COMPACT");
  if (row_of(known.slice).has(Feature::workload_policy) && compact && pool.policy_name.absent() &&
      !pool.open) {
    findings.warning(Code::node_pool, pool.placement_type.where, {said(pool.placement_type)},
                     {"a multi-host ", row_of(known.slice).name, " pool needs a workload policy"},
                     {"create one with the topology, and name it as the placement policy"});
  }
}

void explain_unknown_topology(const StatedText& topology, Findings& findings) {
  findings.incomplete(topology.where, {topology.name, " is not known here"},
                      {"the check needs the slice's shape"}, {"check the rendered file, or a plan"});
}

/// The digit of the generation in an image's name, as in tpu-vm-v4-base and v2-alpha-tpuv5-lite; else '\0'.
/// The "v2" at the start is that of the API.
char generation_in_image(std::string_view image) {
  Fields words{image, '-'};
  for (words.next(); !words.done();) {
    std::string_view word = words.next();
    const bool has_prefix = strip_prefix(word, "tpu");
    if ((strip_prefix(word, "v") || has_prefix) && !word.empty() && word.size() < 3 && word[0] >= '4' &&
        word[0] <= '9')
      return word[0];
  }
  return '\0';
}

void check_runtime_version(const StatedText& version, const GenerationRow& row, Findings& findings) {
  const char digit = version ? generation_in_image(*version) : '\0';
  if (digit != '\0' && !contains(row.name, digit)) {
    findings.warning(Code::runtime_version, version.where, {said(version)},
                     {"that image is named for another generation than ", row.name},
                     {"write ", row.runtime_version});
  }
  if (!row.has(Feature::needs_own_runtime) || version.value != generic_runtime_version) return;
  findings.warning(Code::runtime_version, version.where, {said(version)},
                   {"that image is reported to find no ", row.name, " chips"},
                   {"write ", row.runtime_version});
}

void check_node_pool(const NodePool& pool, Judgement& judgement) {
  Findings& findings = judgement.findings;
  if (pool.second_count) {
    findings.warning(Code::node_pool, pool.second_count.where,
                     {said(pool.second_count), ", beside node_count"},
                     {"the provider refuses a new pool that has both"}, {"remove one of them"});
  }
  SliceClaims claims;
  claims.machine_type = pool.machine_type;
  claims.topology = pool.topology;
  if (!pool.machine_type) claims.hosts = pool.nodes.value;
  Statement& statement = judgement.resolve(pool.id, claims);
  statement.note(Aspect::slices, pool.slices);
  if (pool.topology.unreadable) return explain_unknown_topology(pool.topology, findings);
  // With no topology, each node is a slice of its own.
  if (pool.topology.absent() && pool.machine_type && find_gke_name(*pool.machine_type))
    statement.compare(Aspect::machine_type);
  if (!statement.known) return;
  const KnownSlice& known = *statement.known;
  if (check_slice_count(pool.slices, findings) && known.slice.hosts() > 1)
    check_multislice_exists(pool.slices, known, findings);
  if (known.slice.hosts() > 1) {
    statement.note(Aspect::hosts, pool.nodes.otherwise(pool.max_nodes));
    return check_multi_host_pool(pool, known, findings);
  }
  if (known.generation_known && row_of(known.slice).has(Feature::workload_policy) && !pool.open) {
    findings.warning(
        Code::node_pool, pool.topology.where, {said(pool.topology)},
        {"GKE is reported to refuse a topology on a single-host ", row_of(known.slice).name, " pool"},
        {"leave it out"});
  }
}

/// The Cloud TPU API takes only the platform's own name for a generation.
void check_platform_spelling(const StatedText& name, const Slice& slice, Findings& findings) {
  const GenerationRow& row = row_of(slice);
  if (!name || row.name == row.prefix || split_name(*name).generation != row.name || !contains(*name, '-'))
    return;
  findings.warning(Code::invalid_accelerator, name.where, {said(name)},
                   {"the Cloud TPU API calls this generation ", row.prefix}, {"write ", slice.name()});
}

void check_gcloud_flags(const TpuVm& tpu, Findings& findings) {
  if (!tpu.name.absent() && tpu.topology) {
    findings.error(Code::invalid_topology, tpu.topology.where,
                   {said(tpu.topology), ", beside --accelerator-type"},
                   {"gcloud takes a topology only with --type"},
                   {"drop one of the two, or give the generation as --type"});
  }
  const StatedText& type = tpu.generation;
  if (type && parse_generation(*type) && !is_among(*type, "v2,v3,v4") && tpu.tool == TpuVm::Tool::gcloud) {
    findings.warning(Code::invalid_accelerator, type.where, {said(type)},
                     {"outside its alpha track, gcloud takes only v2, v3 and v4 here"},
                     {"write `gcloud alpha compute`"});
  }
}

void check_endpoints(const StatedNumber& hosts, Statement& statement, Findings& findings) {
  const Slice& slice = statement.known->slice;
  statement.note(Aspect::hosts, hosts);
  if (hosts && !(has_two_layouts(slice) && *hosts * usual_chips_per_host(row_of(slice)) == slice.chips()))
    check_host_count(hosts, *statement.known, findings, "describe the TPU again once it is READY");
}

void check_tpu_vm(const TpuVm& tpu, Judgement& judgement) {
  Findings& findings = judgement.findings;
  SliceClaims claims = SliceClaims::named(tpu.name.otherwise(tpu.generation));
  claims.topology = tpu.topology;
  if (claims.accelerator.absent() && !tpu.topology && !judgement.supplied) return;
  Statement& statement = judgement.resolve(tpu.id, claims, judgement.supplied);
  if (judgement.supplied && statement.known) statement.compare(Aspect::name);
  statement.note(Aspect::slices, tpu.slices);
  statement.note(Aspect::runtime_version, tpu.runtime_version);
  if (tpu.tool == TpuVm::Tool::gcloud || tpu.tool == TpuVm::Tool::gcloud_alpha)
    check_gcloud_flags(tpu, findings);
  if (!statement.known && claims.accelerator.unreadable) {
    findings.incomplete(claims.accelerator.where, {claims.accelerator.name, " is not known here"},
                        {"the check needs the slice"}, {findings.how_to_supply()});
  } else if (!statement.known && tpu.topology.unreadable) {
    explain_unknown_topology(tpu.topology, findings);
  }
  if (!statement.known) return;
  const KnownSlice known = *statement.known;
  statement.slices = tpu.slices.otherwise(tpu.implied_slices).value;
  if (check_slice_count(tpu.slices, findings)) check_multislice_exists(tpu.slices, known, findings);
  if (known.generation_known) check_runtime_version(tpu.runtime_version, row_of(known.slice), findings);
  if (tpu.tool != TpuVm::Tool::other) check_platform_spelling(tpu.name, known.slice, findings);
  if (tpu.dialect) statement.known = in_dialect(tpu.name, known, *tpu.dialect, findings);
  check_endpoints(tpu.endpoints, statement, findings);
  check_ray_chips(tpu.ray_chips, statement, findings);
  // Such a config counts something other than chips, so nothing shows that it agrees with its slice.
  if (!tpu.ray_chips.absent() && tpu.ray_chips.value != known.slice.chips_per_host()) statement.compared = 0;
}

}  // namespace

KnownSlice in_dialect(const StatedText& name, const KnownSlice& known, Dialect dialect, Findings& findings) {
  if (!name) return known;
  const Result<Slice> own = parse(*name, dialect);
  if (own) return {*own};
  const Names& nearest = own.error().nearest();
  findings.warning(
      Code::invalid_accelerator, name.where, {said(name)}, {own.error().message()},
      {nearest.empty() ? Text<191>{"choose a slice that it has"} : Text<191>{"write ", nearest[0]}});
  return known;
}

void check_ray_chips(const StatedNumber& stated, Statement& statement, Findings& findings) {
  statement.note(Aspect::chips, stated);
  const KnownSlice& known = *statement.known;
  const int chips = known.slice.chips_per_host();
  if (!stated || *stated == chips) return;
  // Ray's own older example gives each host one token, and some count devices.
  const bool idiom = *stated == 1 || (known.generation_known && *stated == known.slice.devices_per_host());
  findings.add(idiom ? Severity::warning : Severity::error, Code::ray_resources, stated.where,
               {"Ray's TPU resource is ", *stated},
               {"a host of ", known.text(), " has ", Counted{chips, "chip"}},
               {"make it ", chips, idiom ? ", unless your tasks count the same way" : ""});
}

void check_node_pools(const Facts& facts, Judgement& judgement) {
  for (const NodePool& pool : facts.pools) check_node_pool(pool, judgement);
}

void check_tpu_vms(const Facts& facts, Judgement& judgement) {
  for (const TpuVm& tpu : facts.tpu_vms) check_tpu_vm(tpu, judgement);
}

void check_node_requests(const Facts& facts, Judgement& judgement) {
  Findings& findings = judgement.findings;
  for (const NodeRequest& request : facts.node_requests) {
    const StatedText& label = request.claims.gke_accelerator;
    const StatedText& topology = request.claims.topology;
    Statement& statement = judgement.resolve(request.id, request.claims,
                                             request.needs_shape ? judgement.supplied : std::nullopt);
    check_slice_count(request.slices, findings);
    if (!request.needs_shape && label && find_gke_name(*label)) statement.compare(Aspect::name);
    if (!request.needs_shape || statement.known || topology) continue;
    findings.incomplete(
        topology.where, {"the topology is ", topology.unreadable ? "a placeholder" : "not set"},
        {"the check needs the slice's shape"}, {"check the rendered file, or ", findings.how_to_supply()});
  }
}

}  // namespace tputopo::detail
