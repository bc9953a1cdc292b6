// The source line under a finding. Other values on that line may be secrets, so they are left out.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "tputopo/core/position.hpp"

namespace tputopo::cli {

struct Excerpt {
  std::string text;       ///< Empty if there is nothing to show.
  std::size_t caret = 0;  ///< The characters before the value.
  std::size_t width = 1;
};

/// Walks a file once, so positions must come in order.
class SourceCursor {
 public:
  explicit SourceCursor(std::string_view text) : text_(text) {}

  Excerpt excerpt_at(Position where);

 private:
  std::string_view text_;
  char line_end_ = text_.find('\0') == std::string_view::npos ? '\n' : '\0';
  int line_ = 1;
  int column_ = 1;
  std::size_t line_start_ = 0;
  std::size_t at_ = 0;
};

}  // namespace tputopo::cli
