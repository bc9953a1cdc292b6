#include "run/inputs.hpp"

#include <algorithm>

#include "logs/filter.hpp"
#include "platform/files.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

std::string read_over(const Overlay& overlay, const std::string& path) {
  const auto edited = overlay.empty() ? overlay.end() : overlay.find(real_path(path));
  return edited == overlay.end() ? read_bytes(path) : edited->second;
}

References references_within(const std::string& root, const Overlay& overlay) {
  std::string real_root = real_path(root + ".");
  if (!ends_with(real_root, "/")) real_root += '/';
  const auto open = [root, real_root,
                     &overlay](const std::string& path) -> std::shared_ptr<const SourceFile> {
    const std::string real = real_path(path);
    if (!starts_with(real, real_root) || !is_regular_file(real)) return nullptr;
    SavedForm form;
    Result<std::string> text = guarded([&] { return decode_text(read_over(overlay, real), path, &form); });
    if (!text) return nullptr;
    // Named as a walk of the root would name it.
    return std::make_shared<const SourceFile>(root + real.substr(real_root.size()), *std::move(text),
                                              std::move(form));
  };
  const auto list = [](const std::string& folder) {
    std::vector<std::string> names = names_in(folder + ".").value_or(std::vector<std::string>{});
    std::sort(names.begin(), names.end());
    return names;
  };
  return {root, open, list};
}

std::string identity_of(const std::string& path) {
  const std::string real = real_path(path);
  return real.empty() ? path : real;
}

void decode_into(InputFile& file, std::string bytes) {
  SavedForm form;
  std::string text = decode_text(std::move(bytes), display_name(file.path), &form);
  file.set_text(std::move(text), std::move(form));
}

namespace {

void take_filtered(InputFile& file, FilteredLog log) {
  decode_into(file, std::move(log.text));
  file.real_lines = std::move(log.lines);
  file.logs.workers = std::move(log.workers);
}

/// stern's lines and those of a log that runs backwards may look like anything.
bool may_be_log(const std::string& path) {
  const std::optional<Language> named = language_named(path.substr(path.find_last_of("./") + 1));
  return named ? named == Language::log : is_named_as_log(path) || path == "-" || ends_with(path, ".tsv");
}

}  // namespace

bool filter_into(InputFile& file) {
  constexpr std::size_t largest_read_whole = 64 << 10;
  const std::string& path = file.path;
  if (size_of_file(path) <= largest_read_whole) return false;
  const std::string start = read_start(path);
  if (contains(start, '\0')) return false;
  const ExportForm form = export_form_of(start, may_be_log(path));
  if (form == ExportForm::none) {
    // A start that is all comments tells nothing.
    if (!is_named_as_log(path) || (starts_with(start, "#") && !has_log_ending(path))) return false;
    const Language language = language_of_file(start, path);
    if (language != Language::log && !(language == Language::environment && has_log_ending(path)))
      return false;
  }
  take_filtered(file, filter_log(path, form, [&](const LinesVisitor& take) { read_lines(path, take); }));
  return true;
}

void replay_if_export(InputFile& file) {
  const std::shared_ptr<const SourceFile> whole = file.sources->all().front();
  const ExportForm form = export_form_of(whole->text, may_be_log(file.path));
  if (form == ExportForm::none || (form > ExportForm::csv && find_snapshot(whole->text) != npos)) return;
  const LinesSource in_pieces = [&](const LinesVisitor& take) {
    for (std::string_view rest = whole->text; !rest.empty();) {
      const std::string_view piece =
          rest.substr(0, std::min(rest.find('\n', 128 << 10), rest.size() - 1) + 1);
      take(piece);
      rest.remove_prefix(piece.size());
    }
  };
  take_filtered(file, filter_log(file.path, form, in_pieces));
}

std::string_view decompressor_of(std::string_view path) {
  for (const auto& [ending, program] :
       {std::pair{".gz", "zcat"}, {".zst", "zstdcat"}, {".xz", "xzcat"}, {".bz2", "bzcat"}}) {
    if (ends_with(path, ending)) return program;
  }
  return {};
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
