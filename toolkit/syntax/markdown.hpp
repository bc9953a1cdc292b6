// The fenced blocks of Markdown.
#pragma once

#include <functional>
#include <string_view>

#include "source/source_text.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// Takes a block, less the indentation of its fence, and its language in lower case.
using FenceVisitor = std::function<void(const MappedText& block, std::string_view language)>;

void read_fences(const SourceText& input, const FenceVisitor& visit);

}  // namespace detail
TPUTOPO_END_NAMESPACE
