#include "check/read/references.hpp"

#include <utility>

#include "platform/files.hpp"
#include "syntax/encoding.hpp"

namespace tputopo::detail {

References::References(std::string root) : root_(std::move(root)), real_root_(real_path(root_ + ".")) {
  if (!ends_with(real_root_, "/")) real_root_ += '/';
}

std::shared_ptr<const SourceFile> References::open(const std::string& path) {
  const std::string real = real_path(path);
  if (!starts_with(real, real_root_) || !is_regular_file(real)) return nullptr;
  Result<std::string> text = guarded([&] { return decode_text(read_bytes(real), path); });
  // Named as a walk of the root would name it.
  return text ? std::make_shared<const SourceFile>(root_ + real.substr(real_root_.size()), *std::move(text))
              : nullptr;
}

}  // namespace tputopo::detail
