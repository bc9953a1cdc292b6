#include "check/read/references.hpp"

#include <utility>

#include "base/encoding.hpp"
#include "platform/files.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

std::string read_over(const Overlay& overlay, const std::string& path) {
  const auto edited = overlay.empty() ? overlay.end() : overlay.find(real_path(path));
  return edited == overlay.end() ? read_bytes(path) : edited->second;
}

References::References(std::string root, const Overlay& overlay)
    : root_(std::move(root)), real_root_(real_path(root_ + ".")), overlay_(overlay) {
  if (!ends_with(real_root_, "/")) real_root_ += '/';
}

std::shared_ptr<const SourceFile> References::open(const std::string& path) {
  const std::string real = real_path(path);
  if (!starts_with(real, real_root_) || !is_regular_file(real)) return nullptr;
  SavedForm form;
  Result<std::string> text = guarded([&] { return decode_text(read_over(overlay_, real), path, &form); });
  // Named as a walk of the root would name it.
  return text ? std::make_shared<const SourceFile>(root_ + real.substr(real_root_.size()), *std::move(text),
                                                   std::move(form))
              : nullptr;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
