// The fenced blocks of Markdown.
#pragma once

#include <functional>
#include <string_view>

#include "source/passage.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// Takes a block, less the indentation of its fence, and its language in lower case.
using FenceVisitor = std::function<void(const Mapped& block, std::string_view language)>;

void read_fences(const Passage& passage, const FenceVisitor& visit);

}  // namespace detail
TPUTOPO_END_NAMESPACE
