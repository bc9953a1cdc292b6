// Replacing files so that no reader, crash or full disk ever leaves part of one.
#pragma once

#include <csignal>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/descriptor.hpp"

namespace tputopo::cli {

/// Holds signals back while it lives.
class SignalPause {
 public:
  SignalPause();
  SignalPause(const SignalPause&) = delete;
  SignalPause& operator=(const SignalPause&) = delete;
  ~SignalPause();

 private:
  sigset_t before_{};
};

bool has_bytes(const std::string& path, std::string_view bytes);

class StagedFiles {
 public:
  StagedFiles() = default;
  StagedFiles(const StagedFiles&) = delete;
  StagedFiles& operator=(const StagedFiles&) = delete;
  ~StagedFiles();

  /// Writes a file that nobody can see yet. Files appear in batches, and at the latest in publish().
  /// `edited` is for a file that cannot be made again: it is replaced only while it has those bytes, and only
  /// by bytes that are on the disk. Where a new file would lack the old one's owner, ACL or extended
  /// attributes, the old one is overwritten instead.
  void stage(const std::string& path, std::string_view bytes, std::optional<std::string_view> edited = {});

  void publish();

 private:
  struct Staged {
    std::string path;
    std::optional<std::string_view> edited;
    Descriptor file = Descriptor{};
    bool has_temporary_name = false;
    std::optional<std::string> in_place = {};  ///< The bytes, if they go into the old file.
  };

  static bool open_copy(Staged& staged);
  static void give_name(Staged& staged);

  std::vector<Staged> staged_;
};

}  // namespace tputopo::cli
