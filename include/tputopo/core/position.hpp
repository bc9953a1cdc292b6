// A place in a user's file.
#pragma once

namespace tputopo {

/// Where a value stands, counted in characters from 1. Line 0 means that it came from no file.
struct Position {
  int line = 0;
  int column = 0;
  int length = 0;
};

}  // namespace tputopo
