#include "edit/edits.hpp"

#include <algorithm>

#include "tputopo/core/concat.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

/// Each with its "\n", which the last may lack.
Words lines_with_ends(std::string_view bytes) {
  Words lines;
  while (!bytes.empty()) {
    lines.push_back(bytes.substr(0, std::min(bytes.find('\n'), bytes.size() - 1) + 1));
    bytes.remove_prefix(lines.back().size());
  }
  return lines;
}

std::string patch_name(std::string_view side, std::string_view path) {
  std::string escaped;
  for (const char c : path) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte < ' ' || byte == 0x7F)
      escaped += concat({"\\", byte / 64, byte / 8 % 8, byte % 8});
    else
      escaped.append(c == '"' || c == '\\' ? "\\" : "").push_back(c);
  }
  if (escaped != path) return concat({"\"", side, escaped, "\""});
  // A tab says where a name with spaces ends.
  return concat({side, path, contains(path, ' ') ? "\t" : ""});
}

void add_lines(std::string& patch, char mark, const Words& lines, std::size_t begin, std::size_t end) {
  for (std::size_t i = begin; i < end; ++i) {
    patch.append(1, mark).append(lines[i]);
    if (lines[i].back() != '\n') patch += "\n\\ No newline at end of file\n";
  }
}

void add_hunks(std::string& patch, const Words& old_lines, const Words& new_lines) {
  const std::size_t size = old_lines.size();
  if (new_lines.size() != size) {
    patch += concat({"@@ -", size == 0 ? 0 : 1, ",", size, " +", new_lines.empty() ? 0 : 1, ",",
                     new_lines.size(), " @@\n"});
    add_lines(patch, '-', old_lines, 0, size);
    return add_lines(patch, '+', new_lines, 0, new_lines.size());
  }
  const auto run_end = [&](std::size_t at, bool of_equal_lines) {
    while (at < size && (old_lines[at] == new_lines[at]) == of_equal_lines) ++at;
    return at;
  };
  for (std::size_t at = run_end(0, true); at < size;) {
    const std::size_t end = run_end(at, false);
    // Other lines may hold secrets. git needs one after the change, or it takes that for the end of the file.
    const std::size_t last = std::min(size, end + 1);
    patch += concat({"@@ -", at + 1, ",", last - at, " +", at + 1, ",", last - at, " @@\n"});
    add_lines(patch, '-', old_lines, at, end);
    add_lines(patch, '+', new_lines, at, end);
    add_lines(patch, ' ', old_lines, end, last);
    at = run_end(end, true);
  }
}

}  // namespace

std::string patch_of(std::string_view path, std::string_view before, std::string_view after) {
  std::string patch = concat({"--- ", patch_name("a/", path), "\n+++ ", patch_name("b/", path), "\n"});
  add_hunks(patch, lines_with_ends(before), lines_with_ends(after));
  return patch;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
