// Slices that are ordered by name: from the Cloud TPU API, or through a launcher.
#include "check/rules/rules.hpp"
#include "tputopo/dialects/routes.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

/// The Cloud TPU API takes only the platform's own name for a generation.
void check_platform_spelling(const StatedText& name, const Slice& slice, Findings& findings) {
  const GenerationRow& row = row_of(slice);
  if (!name || row.name == row.prefix || split_name(*name).generation != row.name || !contains(*name, '-'))
    return;
  findings.warning(Code::invalid_accelerator, name.where, {describe(name)},
                   {"the Cloud TPU API calls this generation ", row.prefix}, {"write ", slice.name()});
}

void check_gcloud_flags(const TpuVm& tpu, Findings& findings) {
  if (!tpu.name.absent() && tpu.topology) {
    findings.error(Code::invalid_topology, tpu.topology.where,
                   {describe(tpu.topology), ", beside --accelerator-type"},
                   {"gcloud takes a topology only with --type"},
                   {"drop one of the two, or give the generation as --type"});
  }
  const StatedText& type = tpu.generation;
  if (type && parse_generation(*type) && !is_one_of_any_case(*type, "v2,v3,v4") &&
      tpu.tool == TpuVm::Tool::gcloud) {
    findings.warning(Code::invalid_accelerator, type.where, {describe(type)},
                     {"outside its alpha track, gcloud takes only v2, v3 and v4 here"},
                     {"write `gcloud alpha compute`"});
  }
}

void check_endpoints(const StatedNumber& hosts, ResolvedSlice& statement, Findings& findings) {
  const Slice& slice = statement.known->slice;
  statement.note(Aspect::hosts, hosts);
  if (hosts && !(has_two_layouts(slice) && *hosts * usual_chips_per_host(row_of(slice)) == slice.chips()))
    check_host_count(hosts.derived(*hosts, hosts.name), *statement.known, findings,
                     "describe the TPU again once it is READY");
}

void check_api_offers(const StatedText& name, const Slice& slice, Findings& findings) {
  if (routes_of(slice.generation()).is_on_tpu_api) return;
  findings.warning(Code::platform, name.where, {"this asks the Cloud TPU API for ", slice.name()},
                   {"Google offers ", row_of(slice).name, " only on Compute Engine and GKE"},
                   {"see `tputopo config gce` and `tputopo config node-pool`"});
}

void check_node_counts(const TpuVm& tpu, ResolvedSlice& statement, DiagnosticWriter& findings) {
  if (tpu.refused_nodes) {
    findings.error(Code::host_count, tpu.refused_nodes.where, {describe(tpu.refused_nodes)},
                   {"gcluster refuses that flag for TPUs"}, {"remove it; --num-slices counts slices"});
  }
  for (const StatedNumber& nodes : tpu.node_counts) {
    statement.note(Aspect::hosts, nodes);
    check_whole_slices(nodes, statement, findings);
  }
}

void check_allocation(const TpuVm& tpu, ResolvedSlice& statement, DiagnosticWriter& findings) {
  const StatedNumber& nodes = tpu.allocated_nodes;
  if (!nodes || !tpu.allocated_slices || !is_slice_count(*tpu.allocated_slices))
    return expect_whole_slices(nodes, statement, findings);
  statement.note(Aspect::hosts, nodes);
  const int hosts = statement.known->slice.hosts() * *tpu.allocated_slices;
  if (*nodes != hosts) {
    findings.warning(Code::host_count, nodes.where, {describe(nodes)},
                     {"the job has ", Counted{hosts, "host"}, ", on ", statement.known->text()},
                     {"make it ", hosts, ", unless the script gives tputopo only some of the nodes"});
  }
  findings.expect(nodes, hosts);
}

/// For a tool that counts chips: what everyone else calls the slice, or its generation or machine type where
/// a topology gives the size. Empty after an error.
ShortText usual_name(const TpuVm& tpu, Findings& findings) {
  const Result<Generation> generation = parse_generation(split_name(*tpu.name).generation);
  if (!generation || !contains(*tpu.name, '-')) return {*tpu.name};
  if (!tpu.topology.absent()) {
    const bool is_machine =
        tpu.dialect == Dialect::gcluster && gcluster_host_chips(*generation, split_name(*tpu.name).size) != 0;
    return {is_machine ? parse(*tpu.name)->machine_type() : name_of(*generation)};
  }
  const Result<Slice> own = parse(*tpu.name, *tpu.dialect);
  const Result<Slice> usual = parse(*tpu.name);
  if (tpu.dialect != Dialect::gcluster) return own ? own->name() : ShortText{*tpu.name};
  if (!own) {
    findings.add(tpu.implied_slices ? Severity::error : Severity::warning, Code::invalid_accelerator,
                 tpu.name.where, {describe(tpu.name)}, {own.error().message()},
                 {"give a machine type and --topology"});
    return {};
  }
  if (usual && usual->chips() != own->chips()) {
    findings.warning(
        Code::invalid_accelerator, tpu.name.where, {describe(tpu.name)},
        {"gcluster counts chips, so it orders ", own->chips(), ", where that name has ", usual->chips(),
         " elsewhere"},
        {"write ", own->machine_type(), " with --topology=", usual->topology(), " or ", own->topology()});
  }
  return own->name();
}

void check_tpu_vm(const TpuVm& tpu, RuleContext& context) {
  DiagnosticWriter findings = context.about(tpu.id);
  SliceClaims claims = SliceClaims::named(tpu.name.otherwise(tpu.generation));
  claims.topology = tpu.topology;
  claims.machine_type = tpu.machine_type;
  claims.chips_per_host = tpu.chips_per_host;
  if (claims.accelerator.absent() && !tpu.topology && !tpu.machine_type && !context.supplied) return;
  const bool counts_chips = tpu.name && tpu.dialect && row_of(*tpu.dialect).counts == Counts::chips;
  const ShortText usual = counts_chips ? usual_name(tpu, findings) : ShortText{};
  if (counts_chips && usual.empty()) return;
  if (counts_chips) claims.accelerator.value = usual.view();
  if (counts_chips && find_gke_name(usual)) claims.accelerator.name = "the machine type of this name";
  ResolvedSlice& statement = context.resolve(findings, claims, context.supplied);
  if (context.supplied && statement.known) statement.compare(Aspect::name);
  statement.note(Aspect::slices, tpu.slices);
  statement.note(Aspect::runtime_version, tpu.runtime_version);
  if (tpu.tool == TpuVm::Tool::gcloud || tpu.tool == TpuVm::Tool::gcloud_alpha)
    check_gcloud_flags(tpu, findings);
  if (!statement.known && claims.accelerator.is_unknown) {
    findings.incomplete(claims.accelerator.where, {claims.accelerator.name, " is not known here"},
                        {"the check needs the slice"}, {findings.how_to_supply()});
  } else if (!statement.known && tpu.topology.is_unknown) {
    explain_unknown_topology(tpu.topology, findings);
  }
  if (statement.known && tpu.dialect && !counts_chips)
    statement.known = in_dialect(tpu.name, *statement.known, *tpu.dialect, findings);
  claims.accelerator = tpu.name.otherwise(tpu.generation);
  follow_move(claims, {tpu.dialect}, context, findings);
  if (!statement.known) return;
  const KnownSlice known = *statement.known;
  statement.is_loose = tpu.is_loose;
  if (tpu.is_loose && statement.stated().hosts() != known.slice.hosts()) statement.unseen = "count of hosts";
  if (tpu.is_loose && tpu.runtime_version.absent() &&
      statement.stated().generation() != known.slice.generation())
    statement.unseen = "image";
  statement.slices = tpu.slices.otherwise(tpu.implied_slices).value;
  if (check_slice_count(tpu.slices, findings)) check_multislice_exists(tpu.slices, known, findings);
  if (known.generation_known) check_runtime_version(tpu.runtime_version, statement, findings);
  if (tpu.tool != TpuVm::Tool::other) check_platform_spelling(tpu.name, known.slice, findings);
  if (tpu.tool != TpuVm::Tool::other && known.generation_known)
    check_api_offers(claims.accelerator.otherwise(tpu.topology), known.slice, findings);
  check_node_counts(tpu, statement, findings);
  check_allocation(tpu, statement, findings);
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
      Code::invalid_accelerator, name.where, {describe(name)}, {own.error().message()},
      {nearest.empty() ? Text<191>{"choose a slice that it has"} : Text<191>{"write ", nearest[0]}});
  return known;
}

void check_tpu_vms(const Facts& facts, RuleContext& context) {
  for (const TpuVm& tpu : facts.tpu_vms) check_tpu_vm(tpu, context);
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
