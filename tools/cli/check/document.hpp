// What the reader of each kind of YAML file works with.
#pragma once

#include <optional>
#include <vector>

#include "io/yaml.hpp"
#include "tputopo/check/claims.hpp"
#include "tputopo/check/dump.hpp"

namespace tputopo::cli {

/// One YAML document under check.
struct Document {
  detail::Findings& findings;
  const std::optional<Slice>& supplied;
  Dump& loose_variables;
  /// Set once anything in it turns out to be about TPUs.
  bool about_tpus = false;
  /// The slices of its pods, and Pathways' claims about them.
  std::vector<detail::KnownSlice> slices = {};
  std::vector<detail::StatedText> pathways_instances = {};
};

/// `parent[key]`, under the name `key`. If it is absent, its position is that of the parent.
detail::StatedText text_at(const Yaml& parent, std::string_view key);
detail::StatedText text_of(const Yaml& node, std::string_view name);

/// A number, quoted or not. Anything else that is no placeholder is reported.
detail::StatedNumber number_at(const Yaml& parent, std::string_view key, Document& document);

/// Checks every document of a YAML or JSON file. Gives the last variables that stood outside a pod, if any.
Dump check_yaml(std::string_view text, std::string_view name, const std::optional<Slice>& supplied,
                detail::Findings& findings);

}  // namespace tputopo::cli
