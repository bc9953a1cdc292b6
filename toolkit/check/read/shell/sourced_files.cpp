#include "check/read/shell/sourced_files.hpp"

#include "check/read/references.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

int count_in(std::string_view text, std::string_view part) {
  int count = 0;
  for (std::size_t at = text.find(part); at != npos; at = text.find(part, at + part.size())) ++count;
  return count;
}

}  // namespace

/// Nothing is run, so the ways to write the script's folder are told by their words: $(dirname "$0"),
/// ${BASH_SOURCE%/*}, $(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd) and git's --show-toplevel.
std::optional<std::string> SourcedFiles::from_own_folder(const MappedText& path) const {
  const MappedText rest = path.sub(MappedText::unknown().text().size());
  const Span start = path.place_of(0, 1).span;
  if (path.is_known() || path.is_known_at(0) || !rest.is_known() || start.size() == 0) return std::nullopt;
  const Position where = file_.whole.locate(start);
  const std::string_view written = file_.sources.text_at(where);
  if (contains(written, "--show-toplevel")) return file_.references->root + "." + rest.text();
  const int steps = count_in(written, "dirname") + count_in(written, "%/*");
  const bool is_of_own_file = contains(written, "BASH_SOURCE");
  const int names = count_in(written, "$0") + count_in(written, "${0") + count_in(written, "BASH_SOURCE");
  // Any other variable in it may lead anywhere.
  if (steps == 0 || names == 0 || count_in(written, "$") - count_in(written, "$(") > names)
    return std::nullopt;
  std::string folder =
      folder_of(is_of_own_file ? file_.sources.file(where.file).path : file_.sources.checked().path) + ".";
  for (int up = steps - 1 + count_in(written, "/.."); up > 0; --up) folder += "/..";
  return folder + rest.text();
}

void SourcedFiles::note_change_of_folder(const shell::Command& cd) {
  if (file_.references == nullptr) return;
  const std::optional<std::string> place = from_own_folder(cd.words.back());
  const std::string own = folder_of(file_.sources.checked().path);
  has_left_ = !place || (*place != own + "." && *place != file_.references->root + ".");
}

const MappedText* SourcedFiles::open(const MappedText& path, Span command) {
  constexpr std::size_t most_bytes = std::size_t{1} << 20U;
  if (file_.references == nullptr) return nullptr;
  std::vector<std::string> candidates;
  if (const std::optional<std::string> whole = from_own_folder(path)) candidates = {*whole};
  // A script is run from its own folder, or from the top of the repository.
  if (path.is_known() && !has_left_ && !starts_with(path.text(), "/"))
    candidates = {folder_of(file_.sources.checked().path) + path.text(),
                  file_.references->root + path.text()};
  for (const std::string& candidate : candidates) {
    if (const auto found = texts_.find(candidate); found != texts_.end()) return &found->second;
    const std::shared_ptr<const SourceFile> opened =
        file_.sourced_bytes < most_bytes ? file_.references->open(candidate) : nullptr;
    file_.sourced_bytes += 64 + (opened ? opened->text.size() : 0);
    if (!opened) continue;
    if (file_.sourced_bytes > most_bytes) return nullptr;
    const FileId id = file_.sources.include(opened);
    file_.places.sourced_at.try_emplace(id, command);
    const MappedText text = MappedText::written(opened->text, {0, opened->text.size(), id});
    return &(texts_[candidate] = path.has_default() ? text.as_default() : text);
  }
  return nullptr;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
