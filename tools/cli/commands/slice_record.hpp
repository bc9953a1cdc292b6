// The facts of a slice as `describe` and `list` give them to programs.
#pragma once

#include <string>

#include "tputopo/slice/facts.hpp"

namespace tputopo::cli {

/// Each is one line, with its line end.
std::string slice_json(const Slice& slice);
std::string slice_csv(const Slice& slice);
std::string slice_csv_header(const Slice& any);

}  // namespace tputopo::cli
