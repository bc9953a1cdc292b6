// A place in a user's file.
#pragma once

#include "tputopo/core/text.hpp"

TPUTOPO_BEGIN_NAMESPACE

/// Where a value stands, counted in characters from 1. Line 0 means that it came from no file.
struct Position {
  int line = 0;
  int column = 0;
  int length = 0;
  int file = 0;  ///< While a check reads several files, which of them it is in. It is 0 in every report.

  friend constexpr bool operator==(Position a, Position b) {
    return a.line == b.line && a.column == b.column && a.length == b.length && a.file == b.file;
  }
  friend constexpr bool operator!=(Position a, Position b) { return !(a == b); }

  template <class Out>
  friend detail::Printed<Out> operator<<(Out& out, Position where) {
    return out << where.line << ':' << where.column;
  }
};

TPUTOPO_END_NAMESPACE
