// Where each part of a YAML scalar was written. libyaml gives only where the whole starts.
#pragma once

#include <cstddef>
#include <string_view>

#include "source/source_text.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// `value` is what the scalar at the offset `start` of `input` came to.
MappedText map_yaml_scalar(const SourceText& input, std::size_t start, std::string_view value);

}  // namespace detail
TPUTOPO_END_NAMESPACE
