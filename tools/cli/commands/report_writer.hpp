// Findings as text, JSON or GitHub annotations.
#pragma once

#include <string_view>

#include "io/output.hpp"
#include "tputopo/toolkit.hpp"

namespace tputopo::cli {

class ReportWriter {
 public:
  /// `format` is text, json or github.
  ReportWriter(Output& out, std::string_view format);

  void write(const FileReport& report);
  void write_summary(int unreadable);

  [[nodiscard]] bool saw_error() const { return verdicts_[static_cast<int>(Verdict::inconsistent)] > 0; }
  /// The first reason for --strict to fail; empty if there is none.
  [[nodiscard]] const std::string& doubt() const { return doubt_; }

 private:
  void write_text(std::string_view name, const Finding& finding, const Excerpt& excerpt);
  void write_github(std::string_view name, const Finding& finding);
  [[nodiscard]] std::string coloured(std::string_view style, std::string_view text) const;

  Output& out_;
  std::string_view format_;
  bool colour_;
  std::string doubt_;
  int verdicts_[3] = {};
  int severities_[3] = {};
};

}  // namespace tputopo::cli
