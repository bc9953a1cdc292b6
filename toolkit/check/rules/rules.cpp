#include "check/rules/rules.hpp"

#include <set>
#include <tuple>
#include <utility>
#include "source/mapped_text.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

void run_each_rule(const Facts& facts, RuleContext& context) {
  context.statements.resize(facts.statements());
  for (StatementId id = 0; id < facts.statements(); ++id) context.statements[id].id = id;
  for (Rule* rule : file_rules) rule(facts, context);
}

namespace {

/// An error is certain. One that goes away once no value of this certainty is trusted is only a warning.
void soften_errors(Certainty doubted, const Facts& facts, RuleContext& context) {
  if (!facts.has(doubted) || !context.diagnostics.has_errors()) return;
  Diagnostics certain{{}};
  RuleContext second{certain, context.supplied, {}};
  run_each_rule(facts.without(doubted), second);
  std::set<std::pair<PlaceKey, std::string_view>> errors;
  for (const Diagnostic& one : certain.list) {
    if (one.finding.severity == Severity::error) errors.emplace(key_of(one.finding.where), one.finding.code);
  }
  for (Diagnostic& one : context.diagnostics.list) {
    Finding& finding = one.finding;
    if (finding.severity != Severity::error || errors.count({key_of(finding.where), finding.code}) != 0)
      continue;
    finding.severity = Severity::warning;
    if (doubted == Certainty::overridable) finding.found = {"by default ", Text<191>{finding.found}};
  }
}

}  // namespace

void run_rules(const Facts& facts, RuleContext& context) {
  run_each_rule(facts, context);
  soften_errors(Certainty::inferred, facts, context);
  // A doubt has no remedy. A fault in a default is sure, though the caller may avoid it.
  for (Diagnostic& one : context.diagnostics.list) {
    if (one.finding.severity != Severity::error) one.expected.clear();
  }
  soften_errors(Certainty::overridable, facts, context);
  for (Diagnostic& one : context.diagnostics.list) {
    if (one.about == npos) continue;
    const ResolvedSlice& statement = context.statements[one.about];
    if (one.finding.severity != Severity::note && (statement.known || statement.hosts) &&
        statement.where.line != 0 && statement.where != one.finding.where)
      one.related.push_back({statement.where, "the slice is stated here"});
  }
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
