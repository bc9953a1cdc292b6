#include "check/diagnostic.hpp"

#include <algorithm>

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

void DiagnosticWriter::receive(const Finding& finding) {
  constexpr std::size_t most_listed = 100'000;
  // Past what a report lists, only the first error of each kind matters: it counts for the verdict.
  const auto is_alike = [&](const Diagnostic& other) { return other.finding.code == finding.code; };
  if (list_.size() >= most_listed && (finding.severity != Severity::error ||
                                      std::any_of(list_.begin() + most_listed, list_.end(), is_alike)))
    return;
  list_.push_back({finding, about_, worker_});
}

Findings& Diagnostics::of_worker(const std::string& name) {
  return name.empty() ? findings : of_workers_.emplace_back(list, findings.how_to_supply(), npos, name);
}

bool Diagnostics::has(Code code) const {
  const std::string_view name = finding_codes[static_cast<std::size_t>(code)];
  return std::any_of(list.begin(), list.end(),
                     [&](const Diagnostic& one) { return one.finding.code == name; });
}

bool Diagnostics::has_errors() const {
  return std::any_of(list.begin(), list.end(),
                     [](const Diagnostic& one) { return one.finding.severity == Severity::error; });
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
