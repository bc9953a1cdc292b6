// The ConfigMaps from which containers take variables.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "check/read/reading.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

using ConfigMap = std::map<std::string, MappedText, std::less<>>;

struct ConfigMaps {
  /// Adds those of a text, whose places are in `file` if that is given.
  void add(const SourceText& input, const std::shared_ptr<const SourceFile>& file = {});

  struct Entry {
    std::optional<ConfigMap> data;  ///< None where two of one name differ.
    std::shared_ptr<const SourceFile> file;
  };
  std::map<std::string, Entry, std::less<>> by_name;
};

/// In the file, or else in its folder. Nothing shows that two files are applied together, so the values of
/// another are only defaults.
std::optional<ConfigMap> find_config_map(std::string_view name, FileReading& file);

}  // namespace detail
TPUTOPO_END_NAMESPACE
