// JSON, which libyaml does not read whole: it refuses surrogate pairs, long keys, tabs and values in a row.
#pragma once

#include <cstddef>
#include <string_view>

#include "syntax/tree_builder.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// How much of the start of `text` is whole objects and arrays of valid JSON. `reached` gets how far it read.
std::size_t json_prefix(std::string_view text, std::size_t* reached = nullptr);

/// Makes a document of each value of `text`, which json_prefix() has accepted.
void parse_json(std::string_view text, TreeBuilder& builder);

}  // namespace detail
TPUTOPO_END_NAMESPACE
