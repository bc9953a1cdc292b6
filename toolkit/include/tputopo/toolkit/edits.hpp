// Mending files, and moving them to another slice. Nothing here writes: the caller applies the changes.
#pragma once

#include <string>
#include <vector>

#include "tputopo/toolkit/checks.hpp"

TPUTOPO_BEGIN_NAMESPACE

/// The bytes of a file as they were read, and as they should be. Write it only if it still has the former.
struct FileChange {
  std::string file;
  std::string before;
  std::string after;
};

/// Something that is left for a person. It is an error if the job cannot work until it is done, a warning if
/// a move is not whole without it, and a note if it only reminds or explains.
struct Chore {
  std::string file;
  Position where;
  Severity severity = Severity::note;
  std::string message;
};

struct Changes {
  std::vector<FileChange> files;
  /// In the order of their files and lines.
  std::vector<Chore> left;
  /// The check of the paths, as they are after the changes.
  PathReport report;
};

/// Makes every edit that the findings offer, until none is left, but none that brings a new error.
Result<Changes> plan_fixes(const std::vector<std::string>& paths, const CheckOptions& options = {});

/// Moves every statement of one slice to another. It adds no key, and lists what it leaves.
Result<Changes> plan_retarget(const Slice& from, const Slice& to, const std::vector<std::string>& paths,
                              const CheckOptions& options = {});

/// A patch that `git apply` takes in the current folder, or in `/` for files that are not below that.
std::string to_patch(const std::vector<FileChange>& changes);

TPUTOPO_END_NAMESPACE
