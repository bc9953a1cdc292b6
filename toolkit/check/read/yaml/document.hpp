// What the reader of each kind of YAML file works with.
#pragma once

#include <optional>
#include <vector>

#include "check/read/hardware.hpp"
#include "syntax/yaml.hpp"
#include "tputopo/check/claims.hpp"
#include "tputopo/check/dump.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// One YAML document under check.
struct Document {
  FileReading& file;
  bool is_patch = false;  ///< A kustomization lists it, but its base could not be read.
  Facts& facts = file.facts;
  /// Set once anything in it turns out to be about TPUs.
  bool about_tpus = false;
  /// Kueue gives the pods in a queue the labels of a flavor.
  StatedText queue = {};
  bool allows_repeated_keys = false;
  /// The latest node with a `kind`, for the readers of a part of it.
  Node object = {};
  /// Its pods, and Pathways' claims about them.
  std::vector<PodIndex> pods = {};
  std::vector<PathwaysHead> pathways_heads = {};
  StatedNumber elastic_slices = {};
  /// The containers that have no chips. Beside a Pathways head, one of them gets the workers' devices.
  std::vector<Node> helpers = {};
  StatementId pathways_slice = npos;
};

/// `parent[key]`, under the name `key`. If it is absent, its position is that of the parent.
StatedText text_at(const Node& parent, std::string_view key);
StatedText text_of(const Node& node, std::string_view name);

/// A number, quoted or not. Anything else that is no placeholder is a problem.
StatedNumber number_at(const Node& parent, std::string_view key, Document& document);

}  // namespace detail
TPUTOPO_END_NAMESPACE
