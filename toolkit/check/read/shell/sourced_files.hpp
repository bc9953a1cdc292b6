// Finding the files that a script sources.
#pragma once

#include <map>
#include <string>

#include "check/read/reading.hpp"
#include "syntax/shell/run.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

class SourcedFiles {
 public:
  explicit SourcedFiles(FileReading& file) : file_(file) {}

  /// The text of a file that a command reads; null if the path is not known, or leads to no file of the
  /// check.
  const MappedText* open(const MappedText& path, Span command);
  /// After `cd` to anywhere but the script's own folder, a relative path is no longer known.
  void note_change_of_folder(const shell::Command& cd);

 private:
  [[nodiscard]] std::optional<std::string> from_own_folder(const MappedText& path) const;

  FileReading& file_;
  std::map<std::string, MappedText> texts_;
  bool has_left_ = false;
};

}  // namespace detail
TPUTOPO_END_NAMESPACE
