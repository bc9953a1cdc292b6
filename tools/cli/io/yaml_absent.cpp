// Stands in for yaml_libyaml.cpp in a build without libyaml.
#include "io/yaml.hpp"

namespace tputopo::cli {

void read_yaml(std::string_view /*text*/, std::string_view name,
               const std::function<void(const Yaml&)>& /*visit*/) {
  fail({name,
        " is YAML or JSON, and this tputopo was built without libyaml; install libyaml-dev and rebuild"});
}

}  // namespace tputopo::cli
