// One file on its way from text to a report.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "check/rules/context.hpp"
#include "check/uses.hpp"
#include "source/sources.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

struct CheckedFile {
  std::string path;
  /// It was only found in a folder. Such a file may be passed over, and is no failure.
  bool is_found;
  Facts facts;
  Findings findings;
  std::unique_ptr<Sources> sources = {};
  Uses uses = {};
  std::vector<ResolvedSlice> statements = {};
  std::optional<Error> error = {};
  Speakers speakers = {};
  /// If only some lines of a large log were kept: the number in the file of each.
  std::vector<int> real_lines = {};
  /// A finding's place, and the value elsewhere that it contradicts.
  std::vector<std::pair<Position, Position>> contradictions = {};

  /// What would mend a finding, by its line, column and code.
  std::map<std::pair<PlaceKey, std::string_view>, std::vector<Edit>> edits = {};

  void set_text(std::string text, SavedForm form = {}) {
    sources =
        std::make_unique<Sources>(std::make_shared<const SourceFile>(path, std::move(text), std::move(form)));
  }
};

using CheckedFiles = std::vector<CheckedFile*>;

/// The path, line, column and code of findings that files have of their own.
using OwnFindings = std::set<std::tuple<std::string, int, int, std::string_view>>;

/// Sorts the findings, drops repeats and those that `ignore` or a comment names, and adds excerpts. A fault
/// in a sourced file is left to that file's report, if `reported` has it.
FileReport finish_report(const CheckedFile& file, const std::vector<std::string>& ignore,
                         const OwnFindings& reported);

}  // namespace detail
TPUTOPO_END_NAMESPACE
