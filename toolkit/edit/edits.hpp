// From expected values to edits and patches.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "check/diagnostic.hpp"
#include "source/sources.hpp"
#include "source/uses.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// What one value should become. With its own text, it holds its literal in place.
struct Proposal {
  const Sources* sources;
  const Expected* value;
  std::string text;
  bool is_essential = true;

  /// Why it is not changed. One that is given beforehand holds its literal in place.
  std::string obstacle = {};
  bool is_withdrawn = false;  ///< An essential value of its group has an obstacle.
  std::optional<Edit> edit = {};

  [[nodiscard]] const SourceFile& source() const { return sources->file(value->where.file); }
  [[nodiscard]] bool changes() const { return text != value->stated; }
};

/// Values that change together.
using Proposals = std::vector<Proposal>;

/// What the readers of one file have found of the uses of literals.
struct UsesInFile {
  const Sources* sources;
  const Uses* uses;
};

/// Gives each proposal of a change its edit, or its obstacle. A literal is edited only if every use of it
/// expects the same text. `identity` gives one name to all the paths of a file.
void edits_for(std::vector<Proposals>& groups, const std::vector<UsesInFile>& all_uses,
               const std::function<std::string(const std::string& path)>& identity);

/// A unified diff. It has no `diff --git` line, so git takes its path from the current folder.
std::string patch_of(std::string_view path, std::string_view before, std::string_view after);

}  // namespace detail
TPUTOPO_END_NAMESPACE
