// Putting words together for messages and output.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tputopo/core/text.hpp"

namespace tputopo::cli {

using Words = std::vector<std::string_view>;

/// Strings and integers, joined.
std::string concat(detail::Pieces pieces);

/// `text` with its control characters replaced, so that it cannot drive a terminal.
std::string printable(std::string_view text);

/// "a, b, c".
std::string listed(const Words& words, std::string_view separator = ", ");

}  // namespace tputopo::cli
