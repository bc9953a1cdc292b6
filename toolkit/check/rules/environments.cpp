// A process's variables. The headers have the rules themselves.
#include "check/rules/rules.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

void check_abridged_list(const StatedNumber& addresses, const EnvironmentFacts& variables,
                         Findings& findings) {
  const StatedBounds& grid = variables.process_bounds;
  if (!grid || !addresses || !variables.addresses.is_unknown || *addresses == grid->product()) return;
  findings.error(Code::address_count, addresses.where, {"libtpu has ", Counted{*addresses, "address"}},
                 {"its bounds are ", grid->bounds.text(), ", which is ", Counted{grid->product(), "process"}},
                 {"set TPU_HOST_BOUNDS to the slice's, or unset a list left over from another launch"});
}

/// Settings that name a slice. A worker's whole environment is written anew, not edited.
void follow_settings(const ProcessEnvironment& environment, RuleContext& context) {
  const auto either = [&](std::string_view name) {
    return DumpAccess::find(environment.variables, concat({"TPU_", name}))
        .otherwise(DumpAccess::find(environment.variables, name));
  };
  for (const std::string_view own : {"HOST_BOUNDS", "PROCESS_BOUNDS", "WORKER_ID", "WORKER_HOSTNAMES"}) {
    if (!either(own).absent()) return;
  }
  SliceClaims claims = SliceClaims::named(either("ACCELERATOR_TYPE"));
  claims.topology = either("TOPOLOGY");
  DiagnosticWriter findings = context.about(environment.id);
  ResolvedSlice& statement = context.resolve(findings, claims);
  follow_move(claims, {}, context, findings);
  statement.is_loose = true;
  statement.unseen = "count of hosts or image";
  follow_variables(environment.variables, context, findings);
}

}  // namespace

EnvironmentFacts check_variables(const ProcessEnvironment& environment, const std::optional<Slice>& slice,
                                 Findings& findings) {
  const Dump& dump = environment.variables;
  if (environment.completeness == ProcessEnvironment::Completeness::whole &&
      environment.workers.slice == npos)
    return check_environment(dump, slice, findings);
  EnvironmentFacts variables = EnvironmentFacts::read(
      dump, slice, environment.workers.are_pods ? Parts::refused : Parts::allowed, findings);
  check_stated_variables(variables, findings);
  if (environment.completeness == ProcessEnvironment::Completeness::whole)
    check_nothing_missing(variables, findings);
  return variables;
}

void note_unknown_variables(const ProcessEnvironment& environment, ResolvedSlice& statement) {
  StatedText unknown{std::nullopt, {}, {}, environment.workers.get_more};
  for (const std::string_view name : checked_variables) {
    const StatedText value = DumpAccess::find(environment.variables, name);
    // Other programs have the shorter names too, and one with no place is judged where it is set.
    const bool is_own = contains(name, "TPU_") || starts_with(name, "MEGASCALE") || starts_with(name, "JAX");
    if (value.is_unknown && value.where.line != 0 && is_own) unknown = value;
  }
  statement.note(Aspect::environment, unknown);
}

void check_environments(const Facts& facts, RuleContext& context) {
  bool is_first = true;
  for (const ProcessEnvironment& environment : facts.environments) {
    if (environment.workers.slice != npos && (environment.workers.which == Workers::Which::all ||
                                              environment.workers.are_pods || context.job == nullptr))
      continue;
    if (context.move != nullptr) {
      follow_settings(environment, context);
      continue;
    }
    const bool is_among_others = context.job != nullptr || facts.environments.size() > 1;
    const std::string worker = is_among_others ? environment.worker : "";
    Findings& findings = context.diagnostics.of_worker(worker);
    const Findings::Mark start = findings.mark();
    const EnvironmentFacts variables = check_variables(environment, context.supplied, findings);
    check_abridged_list(environment.addresses, variables, findings);
    if (!variables.about_tpus()) continue;
    const std::optional<Position> first = DumpAccess::first_tpu_variable(environment.variables);
    ResolvedSlice
        own;  // Where it is one worker's, for the check of the whole job, its slice has a statement.
    ResolvedSlice& statement = environment.workers.slice == npos ? context.statements[environment.id] : own;
    statement.known = variables.known;
    statement.is_listed = true;
    statement.where = variables.accelerator.absent() && first ? *first : variables.accelerator.where;
    statement.is_whole_environment =
        variables.known && variables.known->generation_known && variables.grid() && variables.own_chips() &&
        variables.grid()->product() * variables.own_chips()->product() == variables.known->slice.chips();
    // A name alone says nothing of whether the process can meet its peers.
    const bool has_verdict = findings.judged_since(start);
    if (has_verdict || !variables.accelerator) statement.note(Aspect::name, variables.accelerator);
    if (has_verdict) statement.compare(Aspect::environment);
    note_unknown_variables(environment, statement);
    // A few variables for an image or a service, with nothing to hold them to, only mention a TPU.
    statement.is_listed =
        has_verdict || variables.known || environment.completeness == ProcessEnvironment::Completeness::whole;
    std::string label{context.file};
    if (!std::exchange(is_first, false) && first) label += concat({":", first->line});
    if (context.job == nullptr || environment.is_repeat) continue;
    // The job outlives the facts, and so must the names that it is given.
    context.job->add(
        variables, worker.empty() ? label : worker, findings, context.findings, Evidence::environment,
        {{environment.build.value, build_of_libtpu, environment.build.where},
         {environment.abridged_list.value, abridged_addresses, environment.abridged_list.where}});
  }
}

void check_narrowed_chips(const Facts& facts, RuleContext& context) {
  for (const auto& [hardware, visible] : facts.narrowed_chips) {
    const ResolvedSlice* statement = context.slice_under(hardware);
    if (statement == nullptr || !visible) continue;
    const int chips = statement->known->slice.chips_per_host();
    const auto shown = static_cast<int>(std::count(visible->begin(), visible->end(), ',')) + 1;
    if (shown >= chips) continue;
    context.findings.warning(Code::visible_chips, visible.where,
                             {describe(visible), ", which shows ", Counted{shown, "chip"}},
                             {"GKE sets the bounds for all ", chips, " of the host"},
                             {"set TPU_CHIPS_PER_PROCESS_BOUNDS and TPU_PROCESS_BOUNDS too, as `tputopo env "
                              "--profile split` does"});
  }
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
