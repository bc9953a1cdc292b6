#include "io/out_dir.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>

#include "io/failure.hpp"

namespace tputopo::cli {

OutDir::OutDir(std::string_view path) : path_(path) {
  for (std::size_t end = 1; end <= path_.size(); ++end) {
    if (end < path_.size() && path_[end] != '/') continue;
    const std::string parent = path_.substr(0, end);
    if (::mkdir(parent.c_str(), 0777) != 0 && errno != EEXIST) fail_with_errno({"cannot create ", parent});
  }
  struct stat status {};
  if (::stat(path_.c_str(), &status) != 0 || !S_ISDIR(status.st_mode)) {
    fail({detail::Quoted{path_}, " is not a directory; choose another --out-dir"});
  }
  lock_ = Descriptor{::open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
  if (::flock(lock_.get(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return;
  tell("note", {"waiting for another run to finish writing to ", path_});
  ::flock(lock_.get(), LOCK_EX);
}

void OutDir::require_replaceable(const std::string& name) const {
  struct stat status {};
  if (::lstat(path_of(name).c_str(), &status) != 0 || S_ISREG(status.st_mode)) return;
  fail({path_of(name), S_ISLNK(status.st_mode) ? " is a symbolic link" : " is not a regular file",
        "; remove it, or choose another --out-dir"});
}

std::vector<std::string> OutDir::list() const {
  std::vector<std::string> names;
  if (DIR* directory = ::opendir(path_.c_str())) {
    while (const dirent* entry = ::readdir(directory)) names.emplace_back(entry->d_name);
    ::closedir(directory);
  }
  std::sort(names.begin(), names.end());
  return names;
}

}  // namespace tputopo::cli
