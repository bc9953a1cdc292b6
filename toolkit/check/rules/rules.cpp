#include "check/rules/rules.hpp"

#include <set>
#include <tuple>
#include <utility>

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

void run_rules(const Facts& facts, Judgement& judgement) {
  judgement.statements.resize(facts.statements());
  for (Rule* rule : file_rules) rule(facts, judgement);
}

auto key_of(const Finding& finding) {
  return std::tuple{finding.where.line, finding.where.column, finding.code};
}

}  // namespace

void judge(const Facts& facts, Judgement& judgement) {
  run_rules(facts, judgement);
  if (!facts.has_defaults() || !judgement.findings.report().has_errors()) return;

  Findings certain;
  Judgement second{certain, judgement.supplied, {}};
  run_rules(facts.without_defaults(), second);
  std::set<decltype(key_of({}))> errors;
  for (const Finding& finding : certain.report().findings()) {
    if (finding.severity == Severity::error) errors.insert(key_of(finding));
  }
  Findings softened{judgement.findings.how_to_supply()};
  for (Finding finding : judgement.findings.report().findings()) {
    if (finding.severity == Severity::error && errors.count(key_of(finding)) == 0) {
      finding.severity = Severity::warning;
      finding.found = {"by default ", Text<191>{finding.found}};
    }
    softened.add(finding);
  }
  judgement.findings = std::move(softened);
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
