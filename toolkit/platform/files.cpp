#include "platform/files.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "base/encoding.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

[[noreturn]] void refuse_path(std::string_view path) {
  const char* reason = std::strerror(errno);
  fail({"cannot read ", display_name(path), ": ", reason});
}

}  // namespace

std::string read_bytes(const std::string& path) {
  if (contains(path, '\0')) fail({"cannot read ", Quoted{path}, ": a path cannot hold a NUL"});
  const Closing file{path == "-" ? ::dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC)};
  if (file.fd < 0) refuse_path(path);
  std::string bytes;
  struct stat status {};
  const bool regular = ::fstat(file.fd, &status) == 0 && S_ISREG(status.st_mode);
  const auto size = static_cast<std::size_t>(status.st_size);
  if (regular && size > largest_file) require_readable_size(size, display_name(path));
  if (regular) bytes.reserve(size);
  char chunk[65536];
  while (true) {
    const ssize_t count = ::read(file.fd, chunk, sizeof chunk);
    if (count < 0 && errno == EISDIR) fail({display_name(path), " is a directory; name a file in it"});
    if (count < 0 && errno != EINTR) refuse_path(path);
    if (count > 0) bytes.append(chunk, static_cast<std::size_t>(count));
    if (count == 0 || (regular && size > 0 && bytes.size() == size)) return bytes;
    if (bytes.size() > largest_file) require_readable_size(bytes.size(), display_name(path));
  }
}

void read_lines(const std::string& path, const std::function<void(std::string_view lines)>& take) {
  constexpr std::size_t at_once = 128 << 10;  // It stays in the cache while it is searched.
  constexpr std::size_t longest_line = 4 << 20;
  const Closing file{::open(path.c_str(), O_RDONLY | O_CLOEXEC)};
  if (file.fd < 0) refuse_path(path);
  std::string buffer;
  for (std::size_t held = 0;;) {
    buffer.resize(std::max(buffer.size(), held + at_once));
    const ssize_t count = ::read(file.fd, &buffer[held], at_once);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) refuse_path(path);
    const std::string_view bytes{buffer.data(), held + static_cast<std::size_t>(count)};
    const std::size_t last_end = bytes.substr(held).rfind('\n');
    std::size_t whole = last_end == npos ? 0 : held + last_end + 1;
    if (count == 0 || bytes.size() - whole > longest_line) whole = bytes.size();
    if (whole > 0) take(bytes.substr(0, whole));
    if (count == 0) return;
    held = bytes.size() - whole;
    std::memmove(buffer.data(), buffer.data() + whole, held);
  }
}

std::size_t size_of_file(const std::string& path) {
  struct stat status {};
  const bool is_regular =
      !contains(path, '\0') && ::stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode);
  return is_regular ? static_cast<std::size_t>(status.st_size) : 0;
}

std::string read_start(const std::string& path) {
  const Closing file{::open(path.c_str(), O_RDONLY | O_CLOEXEC)};
  char chunk[4096];
  return {chunk, static_cast<std::size_t>(
                     std::max<ssize_t>(file.fd < 0 ? 0 : ::read(file.fd, chunk, sizeof chunk), 0))};
}

std::string read_value(const std::string& path) { return std::string{trim(read_start(path))}; }

std::string link_target(const std::string& path) {
  char target[PATH_MAX];
  return {target,
          static_cast<std::size_t>(std::max<ssize_t>(::readlink(path.c_str(), target, sizeof target), 0))};
}

bool is_folder(const std::string& path) {
  struct stat status {};
  return path != "-" && !contains(path, '\0') && ::stat(path.c_str(), &status) == 0 &&
         S_ISDIR(status.st_mode);
}

bool is_regular_file(const std::string& path) {
  struct stat status {};
  return ::stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode);
}

bool has_hard_links(const std::string& path) {
  struct stat status {};
  return ::stat(path.c_str(), &status) == 0 && status.st_nlink > 1;
}

std::string real_path(const std::string& path) {
  const std::unique_ptr<char, void (*)(void*)> real{::realpath(path.c_str(), nullptr), std::free};
  return real ? real.get() : "";
}

std::vector<FolderEntry> list_folder(const std::string& path) {
  const std::unique_ptr<DIR, int (*)(DIR*)> folder{::opendir(path.c_str()), ::closedir};
  if (!folder) refuse_path(path);
  std::vector<FolderEntry> entries;
  while (const dirent* entry = ::readdir(folder.get())) {
    FolderEntry& added =
        entries.emplace_back(FolderEntry{entry->d_name, entry->d_type == DT_DIR, entry->d_type == DT_REG});
    if (entry->d_type != DT_LNK && entry->d_type != DT_UNKNOWN) continue;
    struct stat status {};
    added.is_folder = ::fstatat(::dirfd(folder.get()), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
                      S_ISDIR(status.st_mode);
    added.is_file =
        ::fstatat(::dirfd(folder.get()), entry->d_name, &status, 0) == 0 && S_ISREG(status.st_mode);
  }
  std::sort(entries.begin(), entries.end(),
            [](const FolderEntry& a, const FolderEntry& b) { return a.name < b.name; });
  return entries;
}

std::optional<std::vector<std::string>> names_in(const std::string& path) {
  const std::unique_ptr<DIR, int (*)(DIR*)> folder{::opendir(path.c_str()), ::closedir};
  if (!folder) return std::nullopt;
  std::vector<std::string> names;
  while (const dirent* entry = ::readdir(folder.get())) {
    if (!is_one_of(entry->d_name, ".,..")) names.emplace_back(entry->d_name);
  }
  return names;
}

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
