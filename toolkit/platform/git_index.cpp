// The format is in gitformat-index(5).
#include <algorithm>

#include "platform/files.hpp"
#include "platform/git_index.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

/// Takes bytes off a text, as a number in network order.
std::size_t take_number(std::string_view& bytes, std::size_t size) {
  std::size_t number = 0;
  for (; size > 0 && !bytes.empty(); --size, bytes.remove_prefix(1))
    number = number << 8U | static_cast<unsigned char>(bytes[0]);
  return number;
}

}  // namespace

std::vector<std::string> tracked_files(const std::string& top) {
  std::string folder = top + ".git";
  // In a work tree or a submodule, it is a file that names the folder.
  if (const std::string link = is_regular_file(folder) ? read_value(folder) : "";
      starts_with(link, "gitdir: "))
    folder = (link[8] == '/' ? "" : top) + link.substr(8);
  const Result<std::string> index =
      guarded([&] { return is_regular_file(folder + "/index") ? read_bytes(folder + "/index") : ""; });
  std::string_view bytes = index ? *index : std::string_view{};
  if (!strip_prefix(bytes, "DIRC")) return {};
  const std::size_t hash_size =
      is_regular_file(folder + "/config") && contains(read_start(folder + "/config"), "sha256") ? 32 : 20;
  const bool shares_prefixes = take_number(bytes, 4) == 4;
  std::vector<std::string> paths;
  std::string path;
  for (std::size_t count = take_number(bytes, 4); count > 0 && !bytes.empty(); --count) {
    const std::size_t start = bytes.size();
    take_number(bytes, 40 + hash_size);
    if ((take_number(bytes, 2) & 0x4000U) != 0) take_number(bytes, 2);
    std::size_t dropped = shares_prefixes ? take_number(bytes, 1) : path.size();
    if (shares_prefixes && dropped > 0x7F) dropped = ((dropped & 0x7FU) + 1) << 7U | take_number(bytes, 1);
    const std::string_view own = bytes.substr(0, bytes.find('\0'));
    path.resize(path.size() - std::min(dropped, path.size()));
    if (path.append(own).size() > 4096) break;
    paths.push_back(path);
    bytes.remove_prefix(own.size());
    take_number(bytes, shares_prefixes ? 1 : 8 - (start - bytes.size()) % 8);
  }
  std::sort(paths.begin(), paths.end());
  return paths;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
