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

bool filter_into(InputFile& file) {
  constexpr std::size_t largest_read_whole = 64 << 10;
  const std::string& path = file.path;
  if (!is_named_as_log(path) || size_of_file(path) <= largest_read_whole) return false;
  const std::string start = read_start(path);
  const Language language = language_of_file(start, path);
  // A start that is all comments tells nothing.
  if (starts_with(start, "#") && !has_log_ending(path)) return false;
  if (contains(start, '\0') ||
      !(language == Language::log || (language == Language::environment && has_log_ending(path))))
    return false;
  FilteredLog log = filter_log(path, [&](const LinesVisitor& take) { read_lines(path, take); });
  decode_into(file, std::move(log.text));
  file.real_lines = std::move(log.lines);
  return true;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
