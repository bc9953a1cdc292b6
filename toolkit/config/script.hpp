// What the scripts around gcloud share.
#pragma once

#include <vector>

#include "config/target.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

enum class Scope { global, region, zone, cluster };

/// Something that a script creates.
struct Resource {
  std::string kind;  ///< "compute instance-templates"
  std::string name;
  Scope scope;
};

/// The region of a zone, such as us-central1 of us-central1-ai1a.
inline std::string_view region_of(std::string_view zone) { return zone.substr(0, zone.rfind('-')); }

class Script {
 public:
  /// Writes the first lines.
  Script(const ConfigOptions& options, Config& config);

  void append(Pieces pieces) { text_ += concat(pieces); }

  /// Words of the shell for what the options give, or else the environment.
  [[nodiscard]] std::string zone() const;
  [[nodiscard]] std::string region() const;
  /// The flags that say where a resource is, each after a blank.
  [[nodiscard]] std::string place(Scope scope) const;
  /// "gcloud KIND VERB NAME", with those flags.
  [[nodiscard]] std::string command(const Resource& resource, std::string_view verb) const;

  /// However the script ends, it then prints the commands that delete these, in this order.
  void say_how_to_delete(const std::vector<Resource>& resources, std::string_view flags = {});
  /// Creates a resource unless it exists. Each of `flags` is a line.
  void create(const Resource& resource, const std::vector<std::string>& flags,
              std::string_view verb = "create");
  void create_workload_policy(const Resource& policy, const Slice& slice);

  /// The user's command with its variables, for a remote shell.
  [[nodiscard]] std::string job() const;

 private:
  const ConfigOptions& options_;
  std::string& text_;
};

inline Resource workload_policy_named(const std::string& name) {
  return {"compute resource-policies", name, Scope::region};
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
