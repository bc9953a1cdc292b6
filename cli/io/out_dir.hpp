// A directory that one run at a time writes a job's files into.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "io/staged_files.hpp"

namespace tputopo::cli {

class OutDir {
 public:
  /// Creates the directory and its parents if they are missing. It waits for any other run that writes there,
  /// so that two jobs never mix.
  explicit OutDir(std::string_view path);

  /// Fails if `name` exists as anything but a regular file.
  void require_replaceable(const std::string& name) const;

  /// As those of StagedFiles.
  void stage(const std::string& name, std::string_view bytes) { files_.stage(path_of(name), bytes); }
  void publish() { files_.publish(); }

  /// The names in the directory, sorted.
  [[nodiscard]] std::vector<std::string> list() const;

 private:
  [[nodiscard]] std::string path_of(const std::string& name) const { return path_ + '/' + name; }

  std::string path_;
  Descriptor lock_;
  StagedFiles files_;
};

}  // namespace tputopo::cli
