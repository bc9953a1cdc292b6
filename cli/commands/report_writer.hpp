// Findings as text, JSON or GitHub annotations.
#pragma once

#include <string_view>

#include "io/output.hpp"
#include "options/command.hpp"
#include "tputopo/toolkit.hpp"

namespace tputopo::cli {

Option ignore_option();
/// What that option names. Fails on a code that does not exist.
std::vector<std::string> ignored_codes(const Arguments& arguments);

class ReportWriter {
 public:
  /// How much text and annotations show. JSON always has everything.
  enum class Detail { faults, unknowns, all };

  /// `format` is text, json or github; with none, it only counts.
  ReportWriter(Output& out, std::string_view format, Detail detail);

  void write(const FileReport& report);
  void leave_out(std::string_view path, LeftOut why);
  void write_summary(int unreadable);

  [[nodiscard]] bool saw_error() const { return verdicts_[static_cast<int>(Verdict::inconsistent)] > 0; }
  /// The first reason for --strict to fail; empty if there is none.
  [[nodiscard]] std::string doubt() const;

 private:
  void write_slices(const FileReport& report);
  void write_text(std::string_view name, const Finding& finding, const Excerpt& excerpt, bool is_fixable);
  void write_github(std::string_view name, const Finding& finding);
  [[nodiscard]] std::string coloured(std::string_view style, std::string_view text) const;

  Output& out_;
  std::string_view format_;
  Detail detail_;
  bool colour_;
  std::string doubt_;
  int verdicts_[3] = {};
  int severities_[3] = {};
  int with_unknowns_ = 0;
  int mentions_ = 0;
  int fixable_ = 0;
  int excluded_ = 0;
};

}  // namespace tputopo::cli
