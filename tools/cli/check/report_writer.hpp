// Findings as text, JSON or GitHub annotations.
#pragma once

#include <string_view>

#include "check/excerpt.hpp"
#include "io/output.hpp"
#include "tputopo/check/report.hpp"

namespace tputopo::cli {

class ReportWriter {
 public:
  /// `format` is text, json or github.
  ReportWriter(Output& out, std::string_view format);

  /// `text` is the file's, for the source lines; it is empty where the values came from flags.
  void write(std::string_view name, std::string_view text, const Report& report);
  void write_summary(int unreadable);

  [[nodiscard]] bool saw_error() const { return verdicts_[static_cast<int>(Verdict::inconsistent)] > 0; }
  [[nodiscard]] bool saw_doubt() const {
    return severities_[static_cast<int>(Severity::warning)] > 0 ||
           verdicts_[static_cast<int>(Verdict::unknown)] > 0;
  }

 private:
  void write_text(std::string_view name, const Finding& finding, const Excerpt& excerpt);
  void write_github(std::string_view name, const Finding& finding);
  [[nodiscard]] std::string coloured(std::string_view style, std::string_view text) const;

  Output& out_;
  std::string_view format_;
  bool colour_;
  int verdicts_[3] = {};
  int severities_[3] = {};
};

}  // namespace tputopo::cli
