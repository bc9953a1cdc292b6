// Writing many files into a directory so that no reader, crash or full disk ever leaves part of one.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "io/descriptor.hpp"

namespace tputopo::cli {

class OutDir {
 public:
  /// Creates the directory and its parents if they are missing. It waits for any other run that writes there,
  /// so that two jobs never mix.
  explicit OutDir(std::string_view path);
  OutDir(const OutDir&) = delete;
  OutDir& operator=(const OutDir&) = delete;
  ~OutDir();

  /// Fails if `name` exists as anything but a regular file.
  void require_replaceable(const std::string& name) const;

  /// Writes a file that nobody can see yet. Files appear in batches, and at the latest in publish().
  void stage(const std::string& name, std::string_view bytes);
  void publish();

  /// The names in the directory, sorted.
  [[nodiscard]] std::vector<std::string> list() const;

 private:
  struct Staged {
    std::string name;
    Descriptor file;
    bool has_temporary_name = false;
  };

  [[nodiscard]] std::string path_of(const std::string& name) const { return path_ + '/' + name; }
  [[nodiscard]] std::string temporary_path(const std::string& name) const;
  void give_name(Staged& staged) const;

  std::string path_;
  Descriptor lock_;
  std::vector<Staged> staged_;
};

}  // namespace tputopo::cli
