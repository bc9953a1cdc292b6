// Stands in for yaml_libyaml.cpp in a build without libyaml.
#include "syntax/yaml.hpp"
#include "tputopo/toolkit/checks.hpp"

bool tputopo::reads_yaml() { return false; }

void tputopo::detail::parse_yaml(std::string_view /*text*/, std::string_view name, int /*lines_before*/,
                                 TreeBuilder& /*builder*/) {
  throw YamlIsAbsent{{ErrorCode::unreadable,
                      {name,
                       " is YAML, and this tputopo was built without libyaml; install libyaml-dev and "
                       "rebuild, or give JSON"}}};
}
