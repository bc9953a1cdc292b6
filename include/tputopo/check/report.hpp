// Findings, and the verdict that they add up to.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "tputopo/check/codes.hpp"
#include "tputopo/core/fixed_list.hpp"
#include "tputopo/core/position.hpp"
#include "tputopo/core/text.hpp"

namespace tputopo {

/// An error means that the job cannot work; a doubt is a warning.
enum class Severity { error, warning, note };

/// `unknown` means that too little was stated to judge.
enum class Verdict { consistent, inconsistent, unknown };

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
  Text<319> expected;  ///< "v6e-32 (4x8) has 8 hosts"
  Text<191> fix;

  /// What was found and what was expected, as one sentence.
  [[nodiscard]] constexpr Text<519> message() const { return {found, ", but ", expected}; }
};

namespace detail {

/// Use it as Report or ClusterReport. It keeps the first `Most` findings, and its verdict counts them all.
template <class List, std::size_t Most>
class BasicReport {
 public:
  /// True unless there is an error.
  [[nodiscard]] constexpr bool ok() const { return errors_ == 0; }
  constexpr explicit operator bool() const { return ok(); }

  [[nodiscard]] constexpr Verdict verdict() const {
    if (!ok()) return Verdict::inconsistent;
    return judged_ ? Verdict::consistent : Verdict::unknown;
  }

  /// A range of Finding, with `size` and `[]`.
  [[nodiscard]] constexpr const List& findings() const& { return findings_; }
  [[nodiscard]] constexpr List findings() const&& { return findings_; }

  [[nodiscard]] constexpr bool has(std::string_view code) const {
    for (const Finding& finding : findings_) {
      if (finding.code == code) return true;
    }
    return false;
  }

  /// The verdict and each finding, so that a failed assertion explains itself.
  template <class Traits>
  friend std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out,
                                                      const BasicReport& report) {
    out << name_of(report.verdict());
    for (const Finding& finding : report.findings_) {
      out << '\n'
          << name_of(finding.severity) << '[' << finding.code << "]: " << finding.message()
          << "\n  fix: " << finding.fix;
    }
    return out;
  }

 private:
  template <class>
  friend class Reporter;

  List findings_;
  std::size_t errors_ = 0;
  bool judged_ = false;
};

/// What rules write a report with.
template <class Target>
class Reporter;

template <class List, std::size_t Most>
class Reporter<BasicReport<List, Most>> {
 public:
  constexpr Reporter() = default;
  /// Findings with a code in `ignored[0]` to `ignored[count - 1]` are dropped, and do not count.
  constexpr Reporter(const std::string_view* ignored, std::size_t count)
      : ignored_(ignored), ignored_count_(count) {}

  constexpr void add(Severity severity, Code code, Position where, Pieces found, Pieces expected,
                     Pieces fix) {
    const std::string_view name = finding_codes[static_cast<std::size_t>(code)];
    for (std::size_t i = 0; i < ignored_count_; ++i) {
      if (ignored_[i] == name) return;
    }
    if (severity == Severity::error) ++report_.errors_;
    if (report_.findings_.size() < Most)
      report_.findings_.push_back({name, severity, where, found, expected, fix});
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

  /// Records that two stated facts were compared, so that no findings now means something.
  constexpr void judged() { report_.judged_ = true; }

  constexpr void start_over() { report_ = {}; }

  [[nodiscard]] constexpr const BasicReport<List, Most>& report() const { return report_; }
  [[nodiscard]] constexpr BasicReport<List, Most> take() {
    return static_cast<BasicReport<List, Most>&&>(report_);
  }

 private:
  BasicReport<List, Most> report_;
  const std::string_view* ignored_ = nullptr;
  std::size_t ignored_count_ = 0;
};

}  // namespace detail

/// The findings about an environment or a file; the first 100,000 are kept.
using Report = detail::BasicReport<std::vector<Finding>, 100'000>;

/// The findings about a Cluster, with no allocation.
using ClusterReport = detail::BasicReport<detail::FixedList<Finding, 8>, 8>;

namespace detail {
using Findings = Reporter<Report>;
}  // namespace detail

}  // namespace tputopo
