// The fenced blocks of Markdown.
#pragma once

#include <functional>
#include <string_view>

#include "syntax/passage.hpp"

namespace tputopo::detail {

/// Calls `visit` with each block, less the indentation of its fence, and with its language in lower case.
void read_fences(std::string_view text,
                 const std::function<void(const Passage&, std::string_view language)>& visit);

}  // namespace tputopo::detail
