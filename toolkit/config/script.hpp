// What the scripts around gcloud share.
#pragma once

#include <vector>

#include "config/target.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

enum class Scope { global, region, zone, cluster };

/// Something that a script creates.
struct Resource {
  std::string function;  ///< The shell function that stands for it, as in `group exists`.
  std::string kind;      ///< "compute instance-templates"
  std::string name;
  Scope scope;
  /// Where its description has the mark. What takes no labels has it as its "description".
  std::string_view mark_field;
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

  /// Writes the functions of these resources, and stops if another has made one of them. However the script
  /// ends after that, it runs `ending`, which may call `say_how_to_delete`. They are deleted in this order.
  void claim(const Slice& slice, const std::vector<Resource>& resources,
             std::string_view ending = "say_how_to_delete", std::string_view delete_flags = {});
  /// Creates a resource with the mark, unless it exists. `command` starts the line, and each of `flags` is a
  /// line.
  void create(const Resource& resource, const std::string& command, std::vector<std::string> flags);
  void create_workload_policy(const Resource& policy, const Slice& slice);

 private:
  const ConfigOptions& options_;
  std::string& text_;
};

inline Resource workload_policy_named(const std::string& name) {
  return {"policy", "compute resource-policies", name, Scope::region, "description"};
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
