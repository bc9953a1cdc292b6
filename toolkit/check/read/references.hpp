// The files that a checked file refers to.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "source/sources.hpp"

namespace tputopo::detail {

class Definitions;

class References {
 public:
  /// Null if the file cannot be read.
  std::shared_ptr<const SourceFile> open(const std::string& path);
  /// What the Terraform files of a folder define. `folder` is empty or ends in a slash.
  const Definitions& terraform_module(const std::string& folder);

 private:
  /// The folders from the top down to the last one asked for, since a walk comes back to those.
  std::map<std::string, std::shared_ptr<const Definitions>> modules_;
};

/// A path up to its last slash.
inline std::string folder_of(const std::string& path) { return path.substr(0, path.rfind('/') + 1); }

}  // namespace tputopo::detail
