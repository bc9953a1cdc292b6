// The text helpers of the library's core/, which are all that the command may use of `detail`.
#pragma once

#include "tputopo/core/concat.hpp"

namespace tputopo::cli {

using detail::concat;
using detail::listed;
using detail::printable;
using detail::shell_words;
using detail::Words;

}  // namespace tputopo::cli
