// The files that a checked file refers to.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "source/sources.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

class Definitions;
struct ConfigMaps;
struct Kustomization;

/// The only way from a reader to another file.
struct References {
  /// No reference leads out of it. It is empty or ends in a slash, as every folder here does.
  std::string root;
  /// Null if it is no readable file within the root.
  std::function<std::shared_ptr<const SourceFile>(const std::string& path)> open;
  /// The names in a folder, in order; none if it cannot be read.
  std::function<std::vector<std::string>(const std::string& folder)> list;

  /// What the Terraform files of a folder define.
  const Definitions& terraform_module(const std::string& folder);
  // What has been read of each folder.
  std::map<std::string, std::shared_ptr<const Definitions>> modules = {};
  std::map<std::string, std::shared_ptr<ConfigMaps>> config_maps = {};
  std::map<std::string, std::shared_ptr<const Kustomization>> kustomizations = {};
};

}  // namespace detail
TPUTOPO_END_NAMESPACE
