// Findings, and the verdict that they add up to.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <string_view>
#include <vector>

#include "tputopo/check/codes.hpp"
#include "tputopo/core/fixed_list.hpp"
#include "tputopo/core/position.hpp"
#include "tputopo/core/text.hpp"

TPUTOPO_BEGIN_NAMESPACE

/// An error means that the job cannot work; a doubt is a warning.
enum class Severity { error, warning, note };

/// `unknown` means that too little was stated to judge.
enum class Verdict { consistent, inconsistent, unknown };

/// Every Severity, and every Verdict.
inline constexpr auto all_severities = detail::enumerators<Severity, 3>();
inline constexpr auto all_verdicts = detail::enumerators<Verdict, 3>();

/// "error", "warning" or "note".
constexpr std::string_view name_of(Severity severity) {
  if (severity == Severity::error) return "error";
  return severity == Severity::warning ? "warning" : "note";
}

/// "consistent", "inconsistent" or "unknown".
constexpr std::string_view name_of(Verdict verdict) {
  if (verdict == Verdict::consistent) return "consistent";
  return verdict == Verdict::inconsistent ? "inconsistent" : "unknown";
}

/// One thing that a check found. It owns its text.
struct Finding {
  std::string_view code;  ///< One of finding_codes.
  Severity severity = Severity::error;
  Position where;
  Text<191> found;     ///< "parallelism is 4"
  Text<699> expected;  ///< "v6e-32 (4x8) has 8 hosts"
  Text<191> fix;

  /// What was found and what was expected, as one sentence.
  [[nodiscard]] constexpr Text<899> message() const { return {found, ", but ", expected}; }

  friend constexpr bool operator==(const Finding& a, const Finding& b) {
    return a.code == b.code && a.severity == b.severity && a.where == b.where && a.found == b.found &&
           a.expected == b.expected && a.fix == b.fix;
  }
  friend constexpr bool operator!=(const Finding& a, const Finding& b) { return !(a == b); }

  template <class Out>
  friend detail::Printed<Out> operator<<(Out& out, const Finding& finding) {
    return out << finding.severity << '[' << finding.code << "]: " << finding.message()
               << "\n  fix: " << finding.fix;
  }
};

namespace detail {

/// Use it as Report or ClusterReport. It keeps the first `Most` findings, and its verdict counts them all.
template <class List, std::size_t Most>
class BasicReport {
 public:
  constexpr BasicReport() = default;
  /// A Report from a ClusterReport.
  template <class OtherList, std::size_t OtherMost>
  constexpr explicit BasicReport(const BasicReport<OtherList, OtherMost>& other)
      : findings_(other.findings_.begin(), other.findings_.end()),
        codes_with_errors_(other.codes_with_errors_),
        judged_(other.judged_) {}

  /// True only if something was compared and all of it agrees.
  [[nodiscard]] constexpr bool ok() const { return verdict() == Verdict::consistent; }
  constexpr explicit operator bool() const { return ok(); }
  [[nodiscard]] constexpr bool has_errors() const { return !codes_with_errors_.empty(); }

  [[nodiscard]] constexpr Verdict verdict() const {
    if (has_errors()) return Verdict::inconsistent;
    return judged_ ? Verdict::consistent : Verdict::unknown;
  }

  /// A range of Finding, with `size` and `[]`.
  [[nodiscard]] constexpr const List& findings() const& TPUTOPO_LIFETIMEBOUND { return findings_; }
  [[nodiscard]] constexpr List findings() const&& { return findings_; }

  /// It aborts on a code that is not in finding_codes, for which the answer could never be true.
  [[nodiscard]] constexpr bool has(std::string_view code) const {
    require_finding_code(code);
    for (const Finding& finding : findings_) {
      if (finding.code == code) return true;
    }
    return false;
  }

  /// The report less the findings with these codes, which then count for nothing. It aborts as has() does.
  template <class Codes = std::initializer_list<std::string_view>>
  [[nodiscard]] constexpr BasicReport without(const Codes& codes) const {
    BasicReport rest;
    rest.judged_ = judged_;
    CodeSet dropped;
    for (const std::string_view code : codes) {
      require_finding_code(code);
      dropped.add(code);
    }
    rest.codes_with_errors_ = codes_with_errors_;
    rest.codes_with_errors_.remove(dropped);
    for (const Finding& finding : findings_) {
      if (!dropped.has(finding.code)) rest.findings_.push_back(finding);
    }
    return rest;
  }

  /// The verdict and each finding, so that a failed assertion explains itself.
  template <class Out>
  friend detail::Printed<Out> operator<<(Out& out, const BasicReport& report) {
    out << name_of(report.verdict());
    for (const Finding& finding : report.findings_) out << '\n' << finding;
    return out;
  }

 private:
  template <class>
  friend class Reporter;
  template <class, std::size_t>
  friend class BasicReport;

  List findings_;
  CodeSet codes_with_errors_;
  bool judged_ = false;
};

/// What holds() shows: the first of the gravest findings.
template <class List, std::size_t Most>
constexpr Text<1099> reason_of(const BasicReport<List, Most>& report) {
  for (const Severity severity : all_severities) {
    for (const Finding& finding : report.findings()) {
      if (finding.severity == severity) return {finding.message(), "; ", finding.fix};
    }
  }
  return {"nothing was compared"};
}

template <class T>
struct Stated;

/// Takes findings in place of a report, and with them what the rules expected, from which edits follow.
class FindingSink {
 public:
  virtual void receive(const Finding& finding) = 0;
  virtual void receive(const Stated<int>& value, int right) = 0;
  virtual void receive(const Stated<std::string_view>& value, std::string_view right) = 0;

 protected:
  ~FindingSink() = default;
};

/// What rules write a report with.
template <class Target>
class Reporter;

template <class List, std::size_t Most>
class Reporter<BasicReport<List, Most>> {
 public:
  constexpr Reporter() = default;
  /// `how_to_supply` is the caller's own way to give a slice to a check, for the fixes that ask for one.
  constexpr explicit Reporter(std::string_view how_to_supply, FindingSink* sink = nullptr)
      : how_to_supply_(how_to_supply), sink_(sink) {}

  [[nodiscard]] constexpr std::string_view how_to_supply() const { return how_to_supply_; }

  constexpr void add(const Finding& finding) {
    if (finding.severity == Severity::error) report_.codes_with_errors_.add(finding.code);
    if (sink_ != nullptr) return sink_->receive(finding);
    if (report_.findings_.size() < Most) report_.findings_.push_back(finding);
  }
  constexpr void add(Severity severity, Code code, Position where, Pieces found, Pieces expected,
                     Pieces fix) {
    add({finding_codes[static_cast<std::size_t>(code)], severity, where, found, expected, fix});
  }
  constexpr void error(Code code, Position where, Pieces found, Pieces expected, Pieces fix) {
    add(Severity::error, code, where, found, expected, fix);
  }
  constexpr void warning(Code code, Position where, Pieces found, Pieces expected, Pieces fix) {
    add(Severity::warning, code, where, found, expected, fix);
  }
  /// Says what is missing for a verdict.
  constexpr void incomplete(Position where, Pieces found, Pieces missing, Pieces fix) {
    add(Severity::note, Code::incomplete, where, found, missing, fix);
  }

  /// Says what a value should be, whether or not it is. Straight after a finding on the value, that is its
  /// edit.
  template <class T, class Right>
  constexpr void expect(const Stated<T>& value, const Right& right) {
    if (sink_ != nullptr && !value.absent()) sink_->receive(value, right);
  }

  /// Records that two stated facts were compared, so that no findings now means something.
  constexpr void judged() {
    report_.judged_ = true;
    ++judgements_;
  }

  /// A point in the check, to ask later what has happened since.
  struct Mark {
    std::size_t judgements;
  };
  [[nodiscard]] constexpr Mark mark() const { return {judgements_}; }
  [[nodiscard]] constexpr bool judged_since(Mark mark) const { return judgements_ != mark.judgements; }

  [[nodiscard]] constexpr const BasicReport<List, Most>& report() const { return report_; }
  [[nodiscard]] constexpr BasicReport<List, Most> take() {
    return static_cast<BasicReport<List, Most>&&>(report_);
  }

 private:
  BasicReport<List, Most> report_;
  std::size_t judgements_ = 0;
  std::string_view how_to_supply_ = "supply the slice to the check";
  FindingSink* sink_ = nullptr;
};

}  // namespace detail

/// The findings about an environment or a file; the first 100,000 are kept.
using Report = detail::BasicReport<std::vector<Finding>, 100'000>;

/// The findings about a Cluster, with no allocation.
using ClusterReport = detail::BasicReport<detail::FixedList<Finding, 8>, 8>;

namespace detail {
using Findings = Reporter<Report>;
}  // namespace detail

TPUTOPO_END_NAMESPACE
