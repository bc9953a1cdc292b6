// How a statement says another slice. The counts and images that follow it are the other rules' to expect.
#include <functional>

#include "base/failure.hpp"
#include "check/rules/rules.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

/// "v5litepod", or V5LITE_POD as the API spells it.
std::string generation_like(std::string_view old, const GenerationRow& row) {
  std::string name{row.prefix};
  if (!is_upper(old[0])) return name;
  if (const std::size_t pod = name.find("pod"); pod != npos) name.insert(pod, "_");
  for (char& c : name) c = is_lower(c) ? static_cast<char>(c - 'a' + 'A') : c;
  return name;
}

/// In the style of the old name, as far as its tool reads that as the new slice.
std::string moved_name(std::string_view name, std::optional<Dialect> dialect, bool says_shape,
                       const Slice& from, const Slice& to) {
  const NameParts old = split_name(name);
  const GenerationRow& row = row_of(to);
  const bool is_same = from.generation() == to.generation();
  if (old.separator == '\0')
    return is_same || dialect ? std::string{is_same ? name : row.name} : generation_like(name, row);
  // A flag of any program may hold Pathways' "tpuv4:2x2x2".
  if (starts_with(name, "tpu") && contains(name, ':')) dialect = Dialect::pathways;

  const std::string prefix = is_same
                                 ? std::string{old.generation}
                                 : concat({starts_with(old.generation, "tpu-") ? "tpu-" : "", row.prefix});
  const bool counts_chips = dialect && row_of(*dialect).counts == Counts::chips;
  std::string sized = concat({prefix, "-", counts_chips ? to.chips() : to.cores()});
  const std::string shaped = concat({prefix, std::string(1, old.separator), to.suffixed_topology()});
  if (!says_shape && !contains(old.size, 'x') && !dialect) return sized;

  const ShortText topology = to.suffixed_topology();
  const SliceOptions beside{says_shape ? "" : topology.view()};
  const std::string& styled = contains(old.size, 'x') ? shaped : sized;
  const Result<Slice> read = dialect ? parse(styled, beside, *dialect) : parse(styled, beside);
  if (read && *read == to) return styled;
  if (dialect) return value_of(name_in(to, *dialect));
  if (!read)
    fail({"no name of this form stands for ", to.name(), "; see whether the tool offers ", row.name});
  fail({"a name alone cannot say ", to.suffixed_topology(), " on ", Counted{to.hosts(), "host"},
        "; give the topology or the chips of a host beside it"});
}

/// Expects a value that says which slice it is to become what `moved` gives, or to stay if the statement
/// does.
void expect_claim(const StatedText& claim, const std::function<std::string()>& moved,
                  ResolvedSlice& statement, DiagnosticWriter& findings,
                  Expected::Role role = Expected::Role::defines) {
  if (claim.absent()) return;
  const Result<std::string> text = guarded(
      [&] { return claim && statement.moved_from ? moved() : std::string{claim.value.value_or("")}; });
  text ? findings.expect(claim, *text) : findings.leave(claim, {text.error().message()});
  statement.expected.back().role = role;
}

void expect_name(const StatedText& name, std::optional<Dialect> dialect, bool says_shape,
                 ResolvedSlice& statement, DiagnosticWriter& findings) {
  const bool has_size = name && split_name(*name).separator != '\0';
  expect_claim(
      name,
      [&] { return moved_name(*name, dialect, says_shape, statement.stated(), statement.known->slice); },
      statement, findings, has_size ? Expected::Role::names : Expected::Role::defines);
}

bool is_bare(const Slice& slice) { return slice == *parse(slice.name()); }

bool is_about(const Move& move, const Slice& stated, const StatedText& name) {
  if (stated.name() != move.from.name()) return false;
  // A bare name stands for every shape and layout that is ordered under it, but a twist must be asked for.
  if (!is_bare(move.from) || stated.twisted()) return stated == move.from;
  return stated.chip_bounds() == move.from.chip_bounds() ||
         (name && read_natural(split_name(*name).size) != not_a_number);
}

/// The keys and the policy that the new slice needs. A move adds none.
void add_steps(const SliceClaims& claims, bool is_on_gke, ResolvedSlice& statement) {
  const Slice& to = statement.known->slice;
  const Position where = statement.expected.front().where;
  if (to.hosts() > 1 && claims.topology.absent() && claims.accelerator.absent()) {
    statement.steps.push_back({where, Severity::warning,
                               concat({"this orders single hosts, and a ", to.name(), " has ", to.hosts(),
                                       "; add the topology ", to.topology()})});
  }
  if (!is_on_gke || statement.stated().needs_workload_policy() == to.needs_workload_policy()) return;
  statement.steps.push_back(
      {where, Severity::warning,
       to.needs_workload_policy()
           ? concat({to.name(), " needs a workload policy; create one with the topology ", to.topology(),
                     ", and name it as the placement policy"})
           : concat({to.name(), " needs no workload policy; give its pool the topology in place of one"})});
}

}  // namespace

void expect_topology(const StatedText& topology, ResolvedSlice& statement, DiagnosticWriter& findings) {
  const Slice& to = statement.known->slice;
  expect_claim(
      topology,
      [&] {
        if (to.twisted() && statement.hosts) fail({"only the Cloud TPU API offers twisted tori"});
        return concat({contains(*topology, '_') || to.twisted() ? to.suffixed_topology() : to.topology()});
      },
      statement, findings);
}

void follow_move(const SliceClaims& claims, SliceWording wording, RuleContext& context,
                 DiagnosticWriter& findings) {
  if (context.move == nullptr) return;
  const Move& move = *context.move;
  ResolvedSlice& statement = context.statements[findings.about()];
  statement.expected.clear();
  if (!statement.known && claims.topology.is_unknown && statement.hosts &&
      gke_name_fits(*statement.hosts, move.from)) {
    statement.steps.push_back(
        {claims.topology.where, Severity::warning,
         concat(
             {claims.topology.name, " could not be traced, so this stays; it may be a ", move.from.name()})});
  }
  // A shape alone, as a policy has it, moves with whatever names it.
  if (!statement.known || !statement.known->generation_known) return;
  const Slice stated = statement.known->slice;
  if (move.to && is_about(move, stated, claims.accelerator)) {
    statement.moved_from = stated;
    statement.known = KnownSlice{*move.to};
  } else if (move.to && stated.name() == move.from.name() && stated != *move.to) {
    statement.steps.push_back(
        {claims.accelerator.otherwise(claims.topology).where,
         is_bare(move.from) ? Severity::warning : Severity::note,
         concat({"this ", stated.name(), stated.twisted() ? " is twisted" : " has another shape",
                 ", and stays; to move it, name it as ", stated.spelling()})});
  }

  const Slice& to = statement.known->slice;
  const auto on_gke = [&](Pieces text) {
    if (to.machine_type().empty()) fail({"neither GKE nor Compute Engine has ", row_of(to).name});
    return concat(text);
  };
  expect_name(claims.accelerator, wording.dialect, claims.topology.absent(), statement, findings);
  expect_claim(
      claims.gke_accelerator, [&] { return on_gke({to.gke_accelerator()}); }, statement, findings);
  expect_claim(
      claims.machine_type,
      [&] {
        return on_gke({to.machine_type(), ends_with(*claims.machine_type, "t-tpu") ? "-tpu" : ""});
      },
      statement, findings);
  expect_topology(claims.topology, statement, findings);
  check_chips_of_host(claims.chips_per_host, *statement.known, false, findings);
  if (statement.moved_from && !statement.expected.empty()) add_steps(claims, wording.is_on_gke, statement);
}

void follow_variables(const Dump& variables, RuleContext& context, DiagnosticWriter& findings) {
  ResolvedSlice& statement = context.statements[findings.about()];
  if (context.move == nullptr || !statement.known || !statement.known->generation_known) return;
  for (const std::string_view variable : {"TPU_ACCELERATOR_TYPE", "ACCELERATOR_TYPE"}) {
    const StatedText name = DumpAccess::find(variables, variable);
    const Result<Slice> named = parse(name.value.value_or(""));
    if (named && named->name() == statement.stated().name())
      expect_name(name, {}, false, statement, findings);
  }
  for (const std::string_view variable : {"TPU_TOPOLOGY", "TOPOLOGY"}) {
    const StatedText topology = DumpAccess::find(variables, variable);
    if (topology && *topology == statement.stated().topology())
      expect_topology(topology, statement, findings);
  }
}

void assume_lone_host(ResolvedSlice& statement, const RuleContext& context) {
  if (context.move == nullptr || statement.known || !statement.hosts) return;
  for (const Slice& slice : named_slices(statement.hosts->row->id)) {
    if (slice.hosts() == 1 && slice.chips() == statement.hosts->chips_per_host)
      statement.known = KnownSlice{slice};
  }
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
