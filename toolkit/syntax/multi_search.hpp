// Finding any of many fixed texts in one pass.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "tputopo/version.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// It looks at four bytes in every six, which cannot miss a mark of nine.
class MultiSearch {
 public:
  static constexpr std::size_t shortest = 9;

  /// It views the marks, none of which is shorter than `shortest`.
  explicit MultiSearch(std::vector<std::string_view> marks);

  struct Hit {
    std::size_t offset;
    std::size_t mark;  ///< Its index.
  };
  /// In the order of their offsets.
  [[nodiscard]] std::vector<Hit> find_in(std::string_view text) const;

 private:
  /// Four bytes of a mark.
  struct Sample {
    std::uint32_t bytes;
    std::size_t mark;
    std::size_t offset;
  };

  std::vector<std::string_view> marks_;
  std::vector<Sample> samples_;       ///< In the order of their hashes.
  std::vector<std::uint16_t> first_;  ///< By hash: one more than the index of its first sample, or 0.
};

}  // namespace detail
TPUTOPO_END_NAMESPACE
