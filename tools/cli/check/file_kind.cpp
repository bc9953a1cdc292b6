#include "check/file_kind.hpp"

#include <algorithm>
#include <optional>

#include "tputopo/check/dump_reader.hpp"

namespace tputopo::cli {
namespace {

bool is_prompt(std::string_view line) {
  const std::string_view head = line.substr(0, std::min(line.find("$ "), line.find("# ")));
  return head.size() < line.size() && detail::contains(head, '@') && !detail::contains(head, ": ") &&
         !detail::contains(head, '"');
}

bool sets_variable(std::string_view line) {
  if (detail::strip_export(line) || detail::strip_word(line, "unset") || detail::starts_with(line, "set -"))
    return true;
  const std::string_view name = detail::leading_name(line);
  return !name.empty() && detail::starts_with(detail::trim(line.substr(name.size())), "=");
}

/// The key of a "key: value" or "key:" line; empty for any other line.
std::string_view yaml_key(std::string_view line) {
  const std::size_t colon = line.find(':');
  if (colon == std::string_view::npos || (colon + 1 < line.size() && !detail::is_space(line[colon + 1])))
    return {};
  const std::string_view key = detail::trim(line.substr(0, colon));
  return detail::contains(key, ' ') ? std::string_view{} : key;
}

/// tpu-env is YAML too, but it is pasted from terminals with other lines around it.
bool is_tpu_env_line(std::string_view line) {
  const std::string_view key = yaml_key(line);
  const auto is_lower = [](char c) { return c >= 'a' && c <= 'z'; };
  return !key.empty() && detail::leading_name(key) == key && std::none_of(key.begin(), key.end(), is_lower) &&
         line.back() != ':';
}

/// No YAML has such a line unindented, so it outweighs any ssh banner or log line that was pasted above it.
bool sets_tpu_variable(std::string_view line) {
  if (line.empty() || !detail::is_letter(line.front())) return false;
  detail::strip_export(line);
  if (line.empty() || !detail::is_upper(line.front())) return false;
  const std::string_view name = detail::leading_name(line);
  const std::string_view rest = line.substr(name.size());
  const bool tpu_env = detail::starts_with(rest, ": '") && detail::contains(name, "ACCELERATOR_TYPE");
  return (tpu_env || detail::starts_with(rest, "=")) && !detail::checked_variable(name).empty();
}

bool has_device(std::string_view text) {
  for (detail::Fields lines{text, '\n'}; !lines.done();) {
    const std::string_view line = lines.next();
    const std::string_view content = detail::starts_with(detail::trim(line), "#") ? std::string_view{} : line;
    if (detail::contains(content, "puDevice(id=") || detail::contains(content, "(process=")) return true;
  }
  return false;
}

std::optional<FileKind> kind_of_line(std::string_view line) {
  if (line.empty() || line.front() == '#' || is_prompt(line) || is_tpu_env_line(line)) return std::nullopt;
  if (sets_variable(line)) return FileKind::environment;
  const bool yaml = detail::contains("{[", line.front()) || detail::starts_with(line, "---") ||
                    detail::starts_with(line, "- ") || line == "-" || detail::starts_with(line, "%YAML") ||
                    !yaml_key(line).empty();
  return yaml ? std::optional{FileKind::yaml} : std::nullopt;
}

}  // namespace

FileKind kind_of_file(std::string_view text) {
  if (detail::contains(text, '\0')) {
    const std::string_view first = text.substr(0, text.find('\0'));
    const std::string_view name = first.substr(0, first.find('='));
    const bool records =
        name.size() < first.size() && std::none_of(name.begin(), name.end(), detail::is_control);
    return records ? FileKind::environment : FileKind::binary;
  }
  for (detail::Fields lines{text, '\n'}; !lines.done();) {
    if (sets_tpu_variable(lines.next())) return FileKind::environment;
  }
  if (detail::starts_with(text, "#!")) return FileKind::environment;
  // A manifest may quote a listing in a command.
  if (!detail::contains(text, "apiVersion") && has_device(text)) return FileKind::listing;
  bool tpu_env = false;
  for (detail::Fields lines{text, '\n'}; !lines.done();) {
    const std::string_view line = detail::trim(lines.next());
    if (const std::optional<FileKind> kind = kind_of_line(line)) return *kind;
    tpu_env = tpu_env || is_tpu_env_line(line);
  }
  return tpu_env ? FileKind::environment : FileKind::other;
}

}  // namespace tputopo::cli
