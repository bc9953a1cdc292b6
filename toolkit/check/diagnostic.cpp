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
  latest_ = &list_.emplace_back(Diagnostic{finding, about_, worker_});
}

template <class T>
void DiagnosticWriter::record(const Stated<T>& value, const T& right) {
  const bool mends = mended_ != nullptr && value && *value != right;
  if (value.absent() || value.is_derived || (!mends && all_ == nullptr)) return;
  const Expected expected{std::string{value.name},       value.where,    value.use, value.certainty,
                          value ? concat({*value}) : "", concat({right})};
  if (mends) mended_->expected.push_back(expected);
  if (all_ != nullptr) all_->push_back(expected);
}

/// A derived value leaves the finding for the one that it is derived from.
void DiagnosticWriter::follow_finding_on(Position where, bool is_derived) {
  mended_ = latest_ != nullptr && latest_->finding.where == where && !is_derived ? latest_ : nullptr;
  if (!is_derived) latest_ = nullptr;
}

void DiagnosticWriter::receive(const StatedNumber& value, int right) {
  follow_finding_on(value.where, value.is_derived);
  record(value, right);
}

void DiagnosticWriter::receive(const StatedText& value, std::string_view right) {
  follow_finding_on(value.where, value.is_derived);
  record(value, right);
}

void DiagnosticWriter::expect_too(const StatedNumber& value, int right) { record(value, right); }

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
