#include "platform/ignore_rules.hpp"

#include <fnmatch.h>

#include <utility>

#include "tputopo/core/position.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

std::vector<std::string> parts_of(std::string_view path) {
  std::vector<std::string> parts;
  for (Fields names{path, '/'}; !names.done();) parts.emplace_back(names.next());
  return parts;
}

bool matches_path(const std::vector<std::string>& pattern, const std::vector<std::string>& path) {
  // Whether the pattern so far matches that many parts of the path.
  std::vector<bool> reached(path.size() + 1);
  reached[0] = true;
  for (const std::string& part : pattern) {
    std::vector<bool> next(reached.size());
    // At the end, ** stands for what is inside a folder, and not for the folder.
    if (part == "**" && &part != &pattern.back()) next = reached;
    for (std::size_t i = 0; i < path.size(); ++i) {
      if (part == "**" ? reached[i] || next[i]
                       : reached[i] && ::fnmatch(part.c_str(), path[i].c_str(), 0) == 0)
        next[i + 1] = true;
    }
    reached = std::move(next);
  }
  return reached.back();
}

}  // namespace

void IgnoreRules::add(std::string_view folder, std::string_view text) {
  for (Fields lines{text, '\n'}; !lines.done();) {
    std::string_view line = lines.next();
    while (ends_with(line, " ") && !ends_with(line, "\\ ")) line.remove_suffix(1);
    if (line.empty() || line.front() == '#') continue;
    const bool keeps = strip_prefix(line, "!");
    const bool only_folders = strip_suffix(line, "/");
    const std::string anchored =
        (contains(line, '/') ? "" : "**/") + std::string{line.substr(starts_with(line, "/") ? 1 : 0)};
    rules_.push_back({folder.size(), parts_of(anchored), keeps, only_folders});
  }
}

bool IgnoreRules::ignores(std::string_view path, bool is_folder) const {
  std::vector<std::string> parts;
  std::size_t split_at = npos;
  for (auto rule = rules_.rbegin(); rule != rules_.rend(); ++rule) {
    if (std::exchange(split_at, rule->folder_size) != rule->folder_size)
      parts = parts_of(path.substr(split_at));
    if ((is_folder || !rule->only_folders) && matches_path(rule->parts, parts)) return !rule->keeps;
  }
  return false;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
