// Values of the old slice that no reader has traced, in a file as it is after a move.
#pragma once

#include <set>
#include <vector>

#include "check/rules/context.hpp"
#include "source/sources.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

struct SearchedFile {
  const SourceFile* source;
  std::set<std::size_t> traced = {};  ///< The offsets of the values that belong to a known slice.
  bool is_changed = false;            ///< It, or a file that is read with it.
  bool is_loose = false;              ///< No reader knows all of its keys.
  bool is_code = false;               ///< It may hold a table of all slices, so only the name tells anything.
  bool is_guide = false;
  bool is_record = false;
};

/// A warning is for what a person must change, and a note only reminds. With `is_last`, no slice that is left
/// has what the move has changed, so those words are stale in any file.
std::vector<ManualStep> leftovers_in(const SearchedFile& file, const Slice& from, const Slice& to,
                                     bool is_last);

/// "v6e-32 (4x8, 8 hosts of 4 chips)"
std::string described(const Slice& slice);

}  // namespace detail
TPUTOPO_END_NAMESPACE
