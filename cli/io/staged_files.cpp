#include "io/staged_files.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <tuple>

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

std::string folder_of(const std::string& path) { return path.substr(0, path.rfind('/') + 1); }

std::string temporary_path(const std::string& path) {
  // Only so much of the name, or the longest would get too long.
  return concat({folder_of(path), ".", path.substr(folder_of(path).size(), 200), ".", ::getpid(), ".tmp"});
}

void require_unchanged(const std::string& path, std::string_view bytes) {
  const Descriptor file{::open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC)};
  std::string now(bytes.size() + 1, '\0');
  now.resize(static_cast<std::size_t>(std::max<ssize_t>(0, ::read(file.get(), now.data(), now.size()))));
  if (now != bytes) fail({path, " has changed since it was read, and is left as it is; run this again"});
}

}  // namespace

StagedFiles::~StagedFiles() {
  for (const Staged& staged : staged_) {
    if (staged.has_temporary_name) ::unlink(temporary_path(staged.path).c_str());
  }
}

void StagedFiles::stage(const std::string& path, std::string_view bytes,
                        std::optional<std::string_view> edited) {
  Staged& staged = staged_.emplace_back(Staged{path, edited, open_unnamed(folder_of(path) + ".")});
  if (!staged.file) {
    staged.file =
        Descriptor{::open(temporary_path(path).c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666)};
    if (!staged.file) fail_with_errno({"cannot write to ", path});
    staged.has_temporary_name = true;
  }
  const int file = staged.file.get();
  // A private file stays so, a script can still be run, and root takes nobody's file away.
  if (struct stat old{}; ::stat(path.c_str(), &old) == 0) {
    if (edited) std::ignore = ::fchown(file, old.st_uid, old.st_gid);
    ::fchmod(file, old.st_mode & (edited ? 07777U : 0777U));
  }
  write_fully(file, bytes, path);
  // A network file system, which has no unnamed files, may report a full disk only now.
  if ((edited || staged.has_temporary_name) && ::fsync(file) != 0 && errno != EINVAL)
    fail_with_errno({"cannot write to ", path});
  if (staged_.size() >= batch_size()) publish();
}

void StagedFiles::give_name(Staged& staged) {
  const std::string& path = staged.path;
  const std::string temporary = temporary_path(path);
  if (!staged.has_temporary_name) {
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

void StagedFiles::publish() {
  const SignalPause pause;
  for (const Staged& staged : staged_) {
    if (staged.edited) require_unchanged(staged.path, *staged.edited);
  }
  for (Staged& staged : staged_) give_name(staged);
  staged_.clear();
}

}  // namespace tputopo::cli
