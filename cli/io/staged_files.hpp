// Replacing files so that no reader, crash or full disk ever leaves part of one.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/descriptor.hpp"

namespace tputopo::cli {

class StagedFiles {
 public:
  StagedFiles() = default;
  StagedFiles(const StagedFiles&) = delete;
  StagedFiles& operator=(const StagedFiles&) = delete;
  ~StagedFiles();

  /// Writes a file that nobody can see yet. Files appear in batches, and at the latest in publish().
  /// `edited` is for a file that cannot be made again: it is replaced only while it has those bytes, and only
  /// by bytes that are on the disk.
  void stage(const std::string& path, std::string_view bytes, std::optional<std::string_view> edited = {});
  void publish();

 private:
  struct Staged {
    std::string path;
    std::optional<std::string_view> edited;
    Descriptor file;
    bool has_temporary_name = false;
  };

  static void give_name(Staged& staged);

  std::vector<Staged> staged_;
};

}  // namespace tputopo::cli
