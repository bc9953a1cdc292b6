// Patches of YAML documents, as kustomize applies them. Each scalar remembers where it was written.
#pragma once

#include <string>
#include <vector>

#include "syntax/tree.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// A document that outlasts its tree.
struct YamlValue {
  Tree::Kind kind = Tree::Kind::scalar;
  MappedText scalar = {};
  Span start = {};  ///< Of a scalar, with any quote.
  bool is_plain = true;
  std::vector<YamlValue> keys = {};   ///< Of a mapping.
  std::vector<YamlValue> items = {};  ///< The values of those, or the items of a sequence.

  /// An empty scalar if there is no such key.
  const YamlValue& operator[](std::string_view key) const;
  [[nodiscard]] const std::string& text() const { return scalar.text(); }
};

YamlValue copy_of(const Node& node, const Sources& sources);

/// A strategic merge. The lists under the keys of `named_lists`, which has commas, are merged by the names of
/// their items. Any other is replaced.
void merge_into(YamlValue& base, const YamlValue& patch, std::string_view named_lists);

/// One operation of RFC 6902. False if it fails, or is none of add, replace and remove.
bool apply_operation(YamlValue& document, const YamlValue& operation);

/// Puts a placeholder at a path such as spec.containers.[name=main].args.0, if the document has that.
void make_unknown(YamlValue& document, std::string_view path);

/// As one document of YAML.
MappedText text_of(const YamlValue& document);

}  // namespace detail
TPUTOPO_END_NAMESPACE
