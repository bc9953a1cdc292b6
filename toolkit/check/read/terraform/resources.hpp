// The resources of Google's provider that order TPUs, in a module or in a plan.
#pragma once

#include <string>
#include <string_view>

#include "check/read/terraform/definitions.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// Before the address of a resource, for what an override file sets in it.
inline constexpr std::string_view override_prefix = "override.";

struct TerraformResource {
  Node block;
  Evaluator& values;
  std::string address = {};  ///< "TYPE.LABEL"; empty in a plan, and for a block inside another.
  Node after_apply = {};     ///< Marks what a plan leaves out, because only applying it will tell.

  /// The attribute at a path such as "node_config.machine_type".
  [[nodiscard]] StatedText text(std::string_view path) const;
  [[nodiscard]] StatedNumber count(std::string_view path) const { return count_of(text(path)); }
  /// The attribute `wanted` of the resource that the one at `path` refers to; absent if that is no reference.
  [[nodiscard]] StatedText through(std::string_view path, std::string_view wanted) const;
};

/// False if its type is not one for TPUs.
bool read_terraform_resource(std::string_view type, const TerraformResource& resource);

/// The settings of Cluster Toolkit's module, in a blueprint or in Terraform.
void read_slurm_nodeset(const Node& settings, Evaluator& values);

}  // namespace detail
TPUTOPO_END_NAMESPACE
