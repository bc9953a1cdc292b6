// One file on its way from text to a report.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "check/rules/judgement.hpp"
#include "check/uses.hpp"
#include "source/sources.hpp"

namespace tputopo::detail {

struct CheckedFile {
  std::string path;
  /// It was only found in a folder. Such a file may be passed over, and is no failure.
  bool is_found;
  Facts facts;
  Findings findings;
  std::unique_ptr<Sources> sources = {};
  Uses uses = {};
  std::vector<Statement> statements = {};
  std::optional<Error> error = {};
  /// A finding's place, and the value elsewhere that it contradicts.
  std::vector<std::pair<Position, Position>> contradictions = {};

  void set_text(std::string text) {
    sources = std::make_unique<Sources>(std::make_shared<const SourceFile>(path, std::move(text)));
  }
};

/// Sorts the findings, drops repeats and those that `ignore` or a comment names, and adds excerpts.
FileReport finish_report(const CheckedFile& file, const std::vector<std::string>& ignore);

}  // namespace tputopo::detail
