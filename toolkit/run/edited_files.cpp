#include "run/edited_files.hpp"

#include <algorithm>

#include "base/encoding.hpp"
#include "edit/edits.hpp"
#include "platform/files.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

void EditedFiles::apply(const std::vector<Edit>& edits) {
  std::map<std::string, std::map<std::size_t, const Edit*>> by_file;
  for (const Edit& edit : edits) by_file[real_path(edit.file)].try_emplace(edit.begin, &edit);
  for (const auto& [real, own] : by_file) {
    std::string path = own.begin()->second->file;
    if (!link_target(path).empty()) path = real;
    const std::string before = read_over(overlay_, path);
    std::string after;
    std::size_t reached = 0;
    for (const auto& [begin, edit] : own) {
      if (begin < reached) continue;
      after.append(before, reached, begin - reached).append(encode_text(edit->text, encoding_of(before)));
      reached = edit->end;
    }
    overlay_[real] = after.append(before, reached);
    originals_.try_emplace(real, FileChange{path, before, {}});
  }
}

bool EditedFiles::changes(const std::string& path) const { return overlay_.count(real_path(path)) != 0; }

std::vector<FileChange> EditedFiles::files() const {
  std::vector<FileChange> all;
  for (const auto& [real, original] : originals_) {
    if (overlay_.at(real) != original.before)
      all.push_back({original.file, original.before, overlay_.at(real)});
  }
  return all;
}

KnownFindings::KnownFindings(const PathReport& report) {
  for (const FileReport& file : report.files) {
    for (const Finding& finding : file.findings())
      findings_.emplace(file.file, finding.where.line, finding.code, finding.severity);
  }
}

bool KnownFindings::has(const FileReport& file, const Finding& finding) const {
  return findings_.count({file.file, finding.where.line, finding.code, finding.severity}) != 0;
}

void require_files(const std::vector<std::string>& paths) {
  for (const std::string& path : paths) {
    if (path != "-" && (is_folder(path) || is_regular_file(path) || real_path(path).empty())) continue;
    fail(ErrorCode::invalid_option, {display_name(path), " cannot be edited; name files or folders"});
  }
}

CheckOptions without_listener(CheckOptions options) {
  options.on_left_out = {};
  return options;
}

}  // namespace detail

std::string to_patch(const std::vector<FileChange>& changes) {
  const std::string here = detail::real_path(".") + "/";
  std::string patch;
  for (const FileChange& change : changes) {
    const std::string real = detail::real_path(change.file);
    std::string_view path = real.empty() ? change.file : real;
    if (!detail::strip_prefix(path, here)) detail::strip_prefix(path, "/");
    patch += detail::patch_of(path, change.before, change.after);
  }
  return patch;
}

TPUTOPO_END_NAMESPACE
