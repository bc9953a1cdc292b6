// Files as they would be after some edits, which are not written.
#pragma once

#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "run/checker.hpp"
#include "tputopo/toolkit/edits.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

class EditedFiles {
 public:
  /// Of edits that overlap, it makes the first.
  void apply(const std::vector<Edit>& edits);

  [[nodiscard]] bool changes(const std::string& path) const;
  [[nodiscard]] const Overlay& overlay() const { return overlay_; }
  [[nodiscard]] std::vector<FileChange> files() const;

 private:
  Overlay overlay_;
  std::map<std::string, FileChange> originals_;  ///< By real path, as the overlay is.
};

/// Tells a finding that was there before some edits from a new one.
class KnownFindings {
 public:
  explicit KnownFindings(const PathReport& report);
  [[nodiscard]] bool has(const FileReport& file, const Finding& finding) const;

 private:
  std::set<std::tuple<std::string, int, std::string_view, Severity>> findings_;
};

/// Fails on standard input, which cannot be read twice or changed.
void require_files(const std::vector<std::string>& paths);

/// For each check after the first, so that the caller hears only once of what is left out.
CheckOptions without_listener(CheckOptions options);

}  // namespace detail
TPUTOPO_END_NAMESPACE
