#include "io/out_dir.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>

#include "io/failure.hpp"
#include "io/output.hpp"

namespace tputopo::cli {
namespace {

/// Holds signals back while a file has its temporary name.
class SignalPause {
 public:
  SignalPause() {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before_);
  }
  SignalPause(const SignalPause&) = delete;
  SignalPause& operator=(const SignalPause&) = delete;
  ~SignalPause() { sigprocmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

/// Each staged file holds a descriptor. A job within one batch is replaced whole or not at all.
std::size_t batch_size() {
  rlimit limit{};
  if (::getrlimit(RLIMIT_NOFILE, &limit) != 0) return 1;
  return static_cast<std::size_t>(std::clamp<rlim_t>(limit.rlim_cur / 2, 1, 512));
}

/// A file with no name, which vanishes if the process dies. Not every system and file system has them.
Descriptor open_unnamed([[maybe_unused]] const std::string& directory) {
#ifdef O_TMPFILE
  if (::access("/proc/self/fd", X_OK) == 0) {
    return Descriptor{::open(directory.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666)};
  }
#endif
  return Descriptor{};
}

}  // namespace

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

OutDir::~OutDir() {
  for (const Staged& staged : staged_) {
    if (staged.has_temporary_name) ::unlink(temporary_path(staged.name).c_str());
  }
}

std::string OutDir::temporary_path(const std::string& name) const {
  return concat({path_, "/.", name, ".", ::getpid(), ".tmp"});
}

void OutDir::require_replaceable(const std::string& name) const {
  struct stat status {};
  if (::lstat(path_of(name).c_str(), &status) != 0 || S_ISREG(status.st_mode)) return;
  fail({path_of(name), S_ISLNK(status.st_mode) ? " is a symbolic link" : " is not a regular file",
        "; remove it, or choose another --out-dir"});
}

void OutDir::stage(const std::string& name, std::string_view bytes) {
  Staged& staged = staged_.emplace_back(Staged{name, open_unnamed(path_)});
  if (!staged.file) {
    staged.file =
        Descriptor{::open(temporary_path(name).c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666)};
    if (!staged.file) fail_with_errno({"cannot write to ", path_of(name)});
    staged.has_temporary_name = true;
  }
  // A file that was made private, because --set put a secret in it, stays so.
  struct stat old {};
  if (::stat(path_of(name).c_str(), &old) == 0) ::fchmod(staged.file.get(), old.st_mode & 0777U);
  write_fully(staged.file.get(), bytes, path_of(name));
  if (staged_.size() >= batch_size()) publish();
}

void OutDir::give_name(Staged& staged) const {
  const std::string path = path_of(staged.name);
  const std::string temporary = temporary_path(staged.name);
  if (staged.has_temporary_name) {
    // A network file system may report a full disk only now.
    if (::fsync(staged.file.get()) != 0 && errno != EINVAL) fail_with_errno({"cannot write to ", path});
  } else {
    const std::string source = concat({"/proc/self/fd/", staged.file.get()});
    const auto link_as = [&](const std::string& target) {
      return ::linkat(AT_FDCWD, source.c_str(), AT_FDCWD, target.c_str(), AT_SYMLINK_FOLLOW) == 0;
    };
    if (link_as(path)) return;
    // Only rename can replace a file.
    if (errno != EEXIST || !link_as(temporary)) fail_with_errno({"cannot write to ", path});
    staged.has_temporary_name = true;
  }
  if (std::rename(temporary.c_str(), path.c_str()) != 0) fail_with_errno({"cannot write to ", path});
  staged.has_temporary_name = false;
}

void OutDir::publish() {
  const SignalPause pause;
  for (Staged& staged : staged_) give_name(staged);
  staged_.clear();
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
