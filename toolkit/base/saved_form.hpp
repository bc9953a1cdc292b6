// What decoding took away from a file, so that an edit of its text can be made in its bytes.
#pragma once

#include <cstddef>
#include <vector>

#include "tputopo/version.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

struct SavedForm {
  std::size_t unit = 1;  ///< In bytes: 2 for UTF-16.
  bool has_mark = false;
  std::vector<std::size_t> after_returns = {};  ///< Each "\n" of the text that was saved as "\r\n".
};

}  // namespace detail
TPUTOPO_END_NAMESPACE
