// YAML and JSON, as trees with positions.
#pragma once

#include <string_view>

#include "source/source_text.hpp"
#include "syntax/tree_builder.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// What a build without libyaml says of YAML.
struct YamlIsAbsent : Failure {
  using Failure::Failure;
};

/// Calls `visit` with the root of each document, which lasts only for the call. Values of JSON may follow one
/// another. After a broken document it goes on with the next, and then throws the first SyntaxError.
void read_yaml(const SourceText& input, std::string_view name, const NodeVisitor& visit);

/// The part of that which needs libyaml.
void parse_yaml(std::string_view text, std::string_view name, int lines_before, TreeBuilder& builder);

}  // namespace detail
TPUTOPO_END_NAMESPACE
