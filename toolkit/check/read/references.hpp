// The files that a checked file refers to.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "source/sources.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

class Definitions;

/// The bytes that files would have after some edits, by their real paths.
using Overlay = std::map<std::string, std::string>;

/// As read_bytes(), but the overlay comes first.
std::string read_over(const Overlay& overlay, const std::string& path);

class References {
 public:
  /// No reference leads out of `root`, which is empty or ends in a slash, as every folder here does.
  References(std::string root, const Overlay& overlay);

  [[nodiscard]] const std::string& root() const { return root_; }
  /// Null if it is no readable file within the root.
  std::shared_ptr<const SourceFile> open(const std::string& path);
  /// What the Terraform files of a folder define.
  const Definitions& terraform_module(const std::string& folder);

 private:
  std::string root_;
  std::string real_root_;
  const Overlay& overlay_;
  std::map<std::string, std::shared_ptr<const Definitions>> modules_;
};

/// A path up to its last slash.
inline std::string folder_of(const std::string& path) { return path.substr(0, path.rfind('/') + 1); }

}  // namespace detail
TPUTOPO_END_NAMESPACE
