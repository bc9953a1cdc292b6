// Patterns as in a .gitignore.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "tputopo/core/text.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

class IgnoreRules {
 public:
  /// Adds a pattern for each line of `text`. They hold for the paths that start with `folder`, which is empty
  /// or ends in a slash.
  void add(std::string_view folder, std::string_view text);
  /// The last pattern that matches decides.
  [[nodiscard]] bool ignores(std::string_view path, bool is_folder) const;

  [[nodiscard]] std::size_t size() const { return rules_.size(); }
  /// Drops those that were added since it had that size.
  void truncate(std::size_t size) { rules_.resize(size); }

 private:
  struct Rule {
    std::size_t folder_size = 0;
    std::vector<std::string> parts;
    bool keeps = false;
    bool only_folders = false;
  };

  std::vector<Rule> rules_;
};

}  // namespace detail
TPUTOPO_END_NAMESPACE
