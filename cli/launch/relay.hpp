// Prefixing the output lines of several processes.
#pragma once

#include <string>
#include <vector>

#include "io/descriptor.hpp"

namespace tputopo::cli {

/// What was last written of a stream: a line end, a carriage return, or text after one.
enum class LineState { fresh, returned, begun };

struct RelayedStream {
  Descriptor source;
  int destination;
  std::string prefix;
  std::string unfinished_line = {};
  LineState state = LineState::fresh;
};

/// Copies whole lines until every source has ended. Memory stays bounded: a line past 64 KiB is broken, and a
/// slow reader slows the writers.
void relay_lines(std::vector<RelayedStream>& streams);

}  // namespace tputopo::cli
