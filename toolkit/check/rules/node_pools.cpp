// GKE's node pools, and other requests for its nodes.
#include "check/rules/rules.hpp"
#include "tputopo/dialects/routes.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

void check_pool_size(const NodePool& pool, const ResolvedSlice& statement, DiagnosticWriter& findings) {
  const KnownSlice& known = *statement.known;
  const int hosts = known.slice.hosts();
  // A pool that scales, or waits for capacity, starts empty.
  if (pool.nodes.value != 0)
    check_hosts_of_slice(pool.nodes, known, findings, "a multi-host pool is exactly one slice");
  if (hosts > 1 && pool.max_nodes && *pool.max_nodes != hosts) {
    findings.warning(Code::node_pool, pool.max_nodes.where, {describe(pool.max_nodes)},
                     {"a pool of ", known.text(), " scales from none to all ", hosts, " of its hosts"},
                     {"make it ", hosts});
  }
  if (pool.max_nodes.value != 0) findings.expect(pool.max_nodes, hosts);
  expect_whole_slices(pool.second_count, statement, findings);
  expect_whole_slices(pool.total_max_nodes, statement, findings);
}

void check_multi_host_pool(const NodePool& pool, const KnownSlice& known, Findings& findings) {
  const int hosts = known.slice.hosts();
  if (pool.total_max_nodes && pool.max_nodes.absent()) {
    findings.warning(Code::node_pool, pool.total_max_nodes.where, {describe(pool.total_max_nodes)},
                     {"GKE is reported to refuse a multi-host pool that has only a total limit"},
                     {"set the limit for each zone to ", hosts, " instead (max_node_count, --max-nodes)"});
  }
  if (pool.zones && *pool.zones > 1) {
    findings.warning(Code::node_pool, pool.zones.where, {pool.zones.name, " has ", *pool.zones, " zones"},
                     {"the hosts of a slice stand in one"}, {"make a pool for each zone"});
  }
  if (known.generation_known && row_of(known.slice).has(Feature::workload_policy) &&
      pool.policy_name.absent() && !pool.open) {
    findings.warning(Code::node_pool, pool.topology.where, {describe(pool.topology), ", with no policy"},
                     {"a multi-host ", row_of(known.slice).name, " pool needs a workload policy"},
                     {"create one with the topology, and name it as the placement policy"});
  }
}

/// Whether a release is certainly older. "1.34" may be any of 1.34's.
bool is_older_release(std::string_view release, std::string_view oldest) {
  Fields ours{release, '.'};
  for (Fields theirs{oldest, '.'}; !theirs.done() && !ours.done();) {
    const int own = read_natural(Fields{ours.next(), '-'}.next());
    const int wanted = read_natural(Fields{theirs.next(), '-'}.next());
    if (own != wanted) return own != not_a_number && own < wanted;
  }
  return false;
}

void check_gke_release(const StatedText& release, const GenerationRow& row, Findings& findings) {
  const std::string_view oldest = routes_of(row.id).oldest_gke;
  if (!release || oldest.empty() || !is_older_release(*release, oldest)) return;
  findings.warning(Code::platform, release.where, {describe(release)},
                   {"a ", row.name, " pool needs GKE ", oldest}, {"write that release, or a later one"});
}

void check_policy_agrees(const NodePool& pool, Findings& findings) {
  if (!pool.topology || !pool.policy_topology || equal_ignoring_case(*pool.topology, *pool.policy_topology))
    return;
  findings.error(Code::topology_mismatch, pool.topology.where, {describe(pool.topology)},
                 {"its workload policy has ", Quoted{*pool.policy_topology}}, {"make them agree"});
}

void check_node_pool(const NodePool& pool, RuleContext& context) {
  DiagnosticWriter findings = context.about(pool.id);
  if (pool.second_count) {
    findings.warning(Code::node_pool, pool.second_count.where,
                     {describe(pool.second_count), ", beside node_count"},
                     {"the provider refuses a new pool that has both"}, {"remove one of them"});
  }
  SliceClaims claims;
  claims.machine_type = pool.machine_type;
  claims.topology = pool.topology.otherwise(pool.policy_topology);
  if (!pool.machine_type) claims.hosts = pool.nodes.value;
  ResolvedSlice& statement = context.resolve(findings, claims);
  statement.note(Aspect::slices, pool.slices);
  statement.is_on_demand = pool.is_on_demand;
  check_policy_agrees(pool, findings);
  if (statement.hosts) check_gke_release(pool.gke_version, *statement.hosts->row, findings);
  // With no topology, each node is a slice of its own.
  statement.is_one_host = claims.topology.absent() && pool.policy_name.absent() && !pool.open;
  if (statement.is_one_host) assume_lone_host(statement, context);
  follow_move(claims, {{}, /*is_on_gke=*/true}, context, findings);
  if (statement.moved_from && pool.topology) expect_topology(pool.policy_topology, statement, findings);
  if (pool.topology.is_unknown) return explain_unknown_topology(pool.topology, findings);
  if (!claims.topology && (statement.hosts || is_part_of_v5p_host(pool.machine_type.value.value_or(""))))
    statement.compare(Aspect::machine_type);
  if (!statement.known) return;
  check_pool_size(pool, statement, findings);
  const KnownSlice& known = *statement.known;
  if (pool.nodes && pool.nodes.value == pool.max_nodes.value && *pool.nodes < known.slice.hosts())
    statement.doubt = "the pool's limit agrees with this count, so the shape may be the slip";
  statement.is_loose = pool.is_loose;
  if (pool.is_loose && pool.nodes.absent() && statement.stated().hosts() != known.slice.hosts())
    statement.unseen = "count of nodes";
  if (check_slice_count(pool.slices, findings) && known.slice.hosts() > 1)
    check_multislice_exists(pool.slices, known, findings);
  if (known.slice.hosts() > 1) {
    statement.note(Aspect::hosts, pool.nodes.otherwise(pool.max_nodes));
    return check_multi_host_pool(pool, known, findings);
  }
  if (known.generation_known && row_of(known.slice).has(Feature::workload_policy) && !pool.open &&
      pool.topology) {
    findings.warning(
        Code::node_pool, pool.topology.where, {describe(pool.topology)},
        {"GKE is reported to refuse a topology on a single-host ", row_of(known.slice).name, " pool"},
        {"leave it out"});
  }
}

}  // namespace

void explain_unknown_topology(const StatedText& topology, Findings& findings) {
  findings.incomplete(topology.where, {topology.name, " is not known here"},
                      {"the check needs the slice's shape"}, {"check the rendered file, or a plan"});
}

void check_node_pools(const Facts& facts, RuleContext& context) {
  for (const NodePool& pool : facts.pools) check_node_pool(pool, context);
}

void check_node_requests(const Facts& facts, RuleContext& context) {
  for (const NodeRequest& request : facts.node_requests) {
    DiagnosticWriter findings = context.about(request.id);
    const StatedText& label = request.claims.gke_accelerator;
    const StatedText& topology = request.claims.topology;
    ResolvedSlice& statement =
        context.resolve(findings, request.claims, request.needs_shape ? context.supplied : std::nullopt);
    follow_move(request.claims, {}, context, findings);
    if (check_slice_count(request.slices, findings)) statement.slices = request.slices.value;
    if (!request.needs_shape && label && statement.hosts) statement.compare(Aspect::name);
    if (!request.needs_shape || statement.known || topology) continue;
    findings.incomplete(
        topology.where, {"the topology is ", topology.is_unknown ? "a placeholder" : "not set"},
        {"the check needs the slice's shape"}, {"check the rendered file, or ", findings.how_to_supply()});
  }
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
