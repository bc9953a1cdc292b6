#include "check/edits/dependents.hpp"

#include <algorithm>
#include <set>

#include "base/encoding.hpp"
#include "check/read/references.hpp"
#include "platform/files.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

std::string_view word_at(std::string_view text, std::size_t start, std::string_view also = {}) {
  std::size_t end = start;
  while (end < text.size() && (is_word_char(text[end]) || contains(also, text[end]))) ++end;
  return text.substr(start, end - start);
}

std::string_view without_ending(std::string_view text, std::string_view characters) {
  return text.substr(0, text.find_last_not_of(characters) + 1);
}

/// The name in `NAME=`, `name = "`, `name: ` or `${NAME:-` at the end of a text.
std::string_view assigned_name(std::string_view before) {
  before = without_ending(before, " \t\"'");
  if (before.empty() || !contains("=:-", before.back())) return {};
  before = without_ending(before, " \t\"=:?-");
  std::size_t start = before.size();
  while (start > 0 && is_word_char(before[start - 1])) --start;
  return start > 0 && before[start - 1] == '-' ? "" : before.substr(start);
}

/// The variable whose value starts at an offset. In `A=${B:-4}` that is A, and B is the caller's.
std::string variable_defined_at(std::string_view text, std::size_t offset) {
  constexpr std::size_t reach = 4096;
  const std::string_view before = text.substr(offset - std::min(offset, reach), std::min(offset, reach));
  const std::string_view line = before.substr(before.rfind('\n') + 1);
  std::string_view name = assigned_name(line);
  if (const std::size_t brace = line.rfind("${"); brace != npos && word_at(line, brace + 2) == name) {
    if (const std::string_view outer = assigned_name(line.substr(0, brace)); !outer.empty()) name = outer;
  }
  constexpr std::string_view block = "variable \"";
  if (name == "default" && contains(before, block))
    name = word_at(before, before.rfind(block) + block.size());
  return std::string{name};
}

bool is_terraform(std::string_view path) { return contains(path.substr(path.rfind('/') + 1), ".tf"); }

}  // namespace

ReferenceIndex::ReferenceIndex(std::string_view text) : fills_templates_(contains(text, "envsubst")) {
  for (Fields lines{text, '\n'}; !lines.done();) {
    const std::string_view line = lines.next();
    const std::string_view content = trim(line);
    if (content.empty() || content[0] == '#') continue;
    index_anchors(line, static_cast<std::size_t>(line.data() - text.data()));
    // What is only shown follows the value, and decides nothing.
    const bool is_shown = is_one_of_any_case(word_at(content, 0), "echo,printf,description") &&
                          content.find_first_of(">|;&`") == npos && !contains(content, "$(");
    if (!is_shown) index_variables(content);
  }
}

void ReferenceIndex::index_variables(std::string_view line) {
  const std::size_t arithmetic = std::min(line.find("(("), starts_with(line, "let ") ? 0 : npos);
  for (std::size_t at = 0; at < line.size(); ++at) {
    const std::string_view name = word_at(line, at);
    if (name.empty()) continue;
    std::string_view before = line.substr(0, at);
    const std::string_view after = line.substr(at + name.size());
    const bool is_attribute = strip_suffix(before, "var.") || strip_suffix(before, "vars.") ||
                              strip_suffix(before, "local.") || ends_with(before, ".");
    const bool is_expanded =
        strip_suffix(before, "$") || strip_suffix(before, "${") || strip_suffix(before, "$(");
    // `${N:=4}` and `N=${N:-4}` define it.
    const bool defines = starts_with(after, ":=") || (is_expanded && assigned_name(before) == name);
    if ((is_attribute || is_expanded || (arithmetic != npos && at > arithmetic)) && !defines) {
      const bool is_copy = after.find_first_not_of("})\"") == npos && !is_attribute;
      references_[std::string{name}].emplace_back(is_copy ? assigned_name(before) : "");
    }
    at += name.size();
  }
}

void ReferenceIndex::index_anchors(std::string_view line, std::size_t offset) {
  const std::size_t indent = line.find_first_not_of(' ');
  const bool is_item = starts_with(line.substr(indent), "- ");
  // The items of a list may stand at the indent of its key.
  while (open_anchor_ != npos && anchors_[open_anchor_].indent >= 2 * indent + (is_item ? 1 : 0)) {
    anchors_[open_anchor_].span.end = offset;
    open_anchor_ = anchors_[open_anchor_].parent;
  }
  for (std::size_t at = 1; at + 1 < line.size(); ++at) {
    if (!contains("&*", line[at]) || !contains(" [,", line[at - 1])) continue;
    const std::string_view name = word_at(line, at + 1, "-");
    const auto known = anchors_by_name_.find(name);
    if (line[at] == '*' && known != anchors_by_name_.end()) ++anchors_[known->second].aliases;
    if (line[at] == '*' || name.empty()) continue;
    anchors_.push_back({{offset + at, npos}, 2 * indent + (is_item ? 1 : 0), open_anchor_});
    anchors_by_name_[std::string{name}] = open_anchor_ = anchors_.size() - 1;
  }
}

const std::vector<std::string>& ReferenceIndex::references_to(const std::string& variable) const {
  static const std::vector<std::string> no_references;
  const auto found = references_.find(variable);
  return found == references_.end() ? no_references : found->second;
}

std::size_t ReferenceIndex::aliases_around(std::size_t offset) const {
  const auto next = std::partition_point(anchors_.begin(), anchors_.end(),
                                         [&](const Anchor& anchor) { return anchor.span.begin <= offset; });
  std::size_t aliases = 0;
  for (auto at = static_cast<std::size_t>(next - anchors_.begin()) - 1; at != npos; at = anchors_[at].parent)
    aliases += offset < anchors_[at].span.end ? anchors_[at].aliases : 0;
  return aliases;
}

const ReferenceIndex& Dependents::index_of(const std::string& path, std::string_view text) {
  const std::string real = real_path(path);
  return indexes_.try_emplace(real.empty() ? path : real, text).first->second;
}

const std::vector<const ReferenceIndex*>& Dependents::neighbours_of(const SourceFile& file) {
  const auto [entry, is_new] = neighbours_.try_emplace(file.path);
  if (!is_new || !is_regular_file(file.path)) return entry->second;
  const std::string folder = folder_of(file.path);
  const Result<std::vector<FolderEntry>> others = guarded([&] { return list_folder(folder + "."); });
  for (std::size_t i = 0; others && i < others->size(); ++i) {
    const std::string path = folder + (*others)[i].name;
    const bool is_module = is_terraform(file.path);
    if (path == file.path || !(*others)[i].is_file ||
        !(is_module ? is_terraform(path) : ends_with(path, "sh")))
      continue;
    const Result<std::string> text = guarded([&] { return decode_text(read_bytes(path), path); });
    if (text && (is_module || contains(*text, file.path.substr(folder.size()))))
      entry->second.push_back(&index_of(path, *text));
  }
  return entry->second;
}

std::size_t Dependents::of_value(const SourceFile& file, std::size_t offset) {
  return 1 + index_of(file.path, file.text).aliases_around(offset + 1);
}

std::size_t Dependents::of_variable(const SourceFile& file, std::size_t offset,
                                    const std::vector<const SourceFile*>& users) {
  const std::vector<const ReferenceIndex*>& neighbours = neighbours_of(file);
  std::set<const ReferenceIndex*> indexes{neighbours.begin(), neighbours.end()};
  for (const SourceFile* user : users) indexes.insert(&index_of(user->path, user->text));
  indexes.insert(&index_of(file.path, file.text));

  std::vector<std::string> names{variable_defined_at(file.text, offset)};
  if (names[0].empty()) return npos;
  std::set<std::string> seen{names[0]};
  std::size_t count = 0;
  while (!names.empty()) {
    const std::string name = std::move(names.back());
    names.pop_back();
    for (const ReferenceIndex* index : indexes) {
      if (index->fills_templates()) return npos;
      for (const std::string& copy : index->references_to(name)) {
        if (copy.empty()) ++count;
        if (!copy.empty() && seen.insert(copy).second) names.push_back(copy);
      }
    }
  }
  return count;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
