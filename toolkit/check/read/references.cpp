#include "check/read/references.hpp"

#include "check/read/terraform/definitions.hpp"
#include "platform/files.hpp"
#include "syntax/encoding.hpp"
#include "syntax/hcl.hpp"

namespace tputopo::detail {

std::shared_ptr<const SourceFile> References::open(const std::string& path) {
  Result<std::string> text = guarded([&] { return decode_text(read_bytes(path), path); });
  return text ? std::make_shared<const SourceFile>(path, *std::move(text)) : nullptr;
}

const Definitions& References::terraform_module(const std::string& folder) {
  if (const auto found = modules_.find(folder); found != modules_.end()) return *found->second;
  for (auto other = modules_.begin(); other != modules_.end();)
    other = starts_with(folder, other->first) ? std::next(other) : modules_.erase(other);
  const auto all = std::make_shared<Definitions>();
  modules_[folder] = all;
  const Result<std::vector<FolderEntry>> entries =
      guarded([&] { return list_folder(folder.empty() ? "." : folder); });
  for (std::size_t i = 0; entries && i < entries->size(); ++i) {
    const FolderEntry& entry = (*entries)[i];
    const std::shared_ptr<const SourceFile> source =
        entry.is_file && ends_with(entry.name, ".tf") ? open(folder + entry.name) : nullptr;
    if (!source) continue;
    // A file that cannot be read adds nothing, and has a report of its own.
    static_cast<void>(guarded([&] {
      read_hcl(source->passage, entry.name, [&](const Node& body) { all->define_from(body, source); });
      return true;
    }));
  }
  return *all;
}

}  // namespace tputopo::detail
