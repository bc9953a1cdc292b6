#include "check/rules/rules.hpp"

#include <set>
#include <tuple>
#include <utility>
#include "source/mapped_text.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

void run_each_rule(const Facts& facts, RuleContext& context) {
  context.statements.resize(facts.statements());
  for (Rule* rule : file_rules) rule(facts, context);
}

auto identity_in_rules(const Finding& finding) { return std::pair{key_of(finding.where), finding.code}; }

}  // namespace

void run_rules(const Facts& facts, RuleContext& context) {
  run_each_rule(facts, context);
  for (const Certainty doubted : {Certainty::inferred, Certainty::overridable}) {
    if (!facts.has(doubted) || !context.findings.report().has_errors()) continue;
    Findings certain;
    RuleContext second{certain, context.supplied, {}};
    run_each_rule(facts.without(doubted), second);
    std::set<decltype(identity_in_rules({}))> errors;
    for (const Finding& finding : certain.report().findings()) {
      if (finding.severity == Severity::error) errors.insert(identity_in_rules(finding));
    }
    Findings softened{context.findings.how_to_supply()};
    for (Finding finding : context.findings.report().findings()) {
      if (finding.severity == Severity::error && errors.count(identity_in_rules(finding)) == 0) {
        finding.severity = Severity::warning;
        if (doubted == Certainty::overridable) finding.found = {"by default ", Text<191>{finding.found}};
      }
      softened.add(finding);
    }
    context.findings = std::move(softened);
  }
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
