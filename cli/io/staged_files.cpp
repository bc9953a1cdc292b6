#include "io/staged_files.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#ifdef __linux__
#include <sys/xattr.h>
#endif

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <tuple>

#include "io/failure.hpp"
#include "io/output.hpp"

namespace tputopo::cli {
namespace {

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

/// An ACL is one too. Only Linux is asked; elsewhere any file may have some.
bool has_attributes([[maybe_unused]] const Descriptor& file) {
#ifdef __linux__
  return ::flistxattr(file.get(), nullptr, 0) > 0;
#else
  return true;
#endif
}

Descriptor open_existing(const std::string& path, int access) {
  return Descriptor{::open(path.c_str(), access | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC)};
}

std::string bytes_of(const Descriptor& file) {
  struct stat status {};
  std::string bytes(::fstat(file.get(), &status) == 0 ? static_cast<std::size_t>(status.st_size) : 0, '\0');
  bytes.resize(
      static_cast<std::size_t>(std::max<ssize_t>(0, ::pread(file.get(), bytes.data(), bytes.size(), 0))));
  return bytes;
}

void overwrite(const std::string& path, std::string_view bytes) {
  const Descriptor file = open_existing(path, O_RDWR);
  if (!file) fail_with_errno({"cannot write to ", path});
  const std::string before = bytes_of(file);
  try {
    write_fully(file.get(), bytes, path);
    if (::ftruncate(file.get(), static_cast<off_t>(bytes.size())) != 0 || ::fsync(file.get()) != 0)
      fail_with_errno({"cannot write to ", path});
  } catch (const Failure&) {
    // The old bytes need no new room.
    std::ignore = ::pwrite(file.get(), before.data(), before.size(), 0);
    std::ignore = ::ftruncate(file.get(), static_cast<off_t>(before.size()));
    throw;
  }
}

}  // namespace

SignalPause::SignalPause() {
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, &before_);
}

SignalPause::~SignalPause() { sigprocmask(SIG_SETMASK, &before_, nullptr); }

bool has_bytes(const std::string& path, std::string_view bytes) {
  return bytes_of(open_existing(path, O_RDONLY)) == bytes;
}

StagedFiles::~StagedFiles() {
  for (const Staged& staged : staged_) {
    if (staged.has_temporary_name) ::unlink(temporary_path(staged.path).c_str());
  }
}

/// False if a new file cannot be all that the old one is.
bool StagedFiles::open_copy(Staged& staged) {
  const std::string& path = staged.path;
  const Descriptor old = open_existing(path, O_RDONLY);
  if (old && has_attributes(old)) return false;
  staged.file = open_unnamed(folder_of(path) + ".");
  if (!staged.file) {
    staged.file =
        Descriptor{::open(temporary_path(path).c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666)};
    if (!staged.file && staged.edited) return false;  // A file may be writable where its folder is not.
    if (!staged.file) fail_with_errno({"cannot write to ", path});
    staged.has_temporary_name = true;
  }
  // A private file stays so, a script can still be run, and root takes nobody's file away.
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) return true;
  const bool has_owner = !staged.edited || ::fchown(staged.file.get(), status.st_uid, status.st_gid) == 0;
  ::fchmod(staged.file.get(), status.st_mode & (staged.edited ? 07777U : 0777U));
  return has_owner && !(old && has_attributes(staged.file));  // A folder may give new files an ACL.
}

void StagedFiles::stage(const std::string& path, std::string_view bytes,
                        std::optional<std::string_view> edited) {
  Staged& staged = staged_.emplace_back(Staged{path, edited});
  if (open_copy(staged)) {
    write_fully(staged.file.get(), bytes, path);
    // A network file system, which has no unnamed files, may report a full disk only now.
    if ((edited || staged.has_temporary_name) && ::fsync(staged.file.get()) != 0 && errno != EINVAL)
      fail_with_errno({"cannot write to ", path});
  } else {
    if (std::exchange(staged.has_temporary_name, false)) ::unlink(temporary_path(path).c_str());
    staged.in_place = bytes;
  }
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
    if (staged.edited && !has_bytes(staged.path, *staged.edited))
      fail({staged.path, " has changed since it was read, and is left as it is; run this again"});
  }
  for (Staged& staged : staged_)
    staged.in_place ? overwrite(staged.path, *staged.in_place) : give_name(staged);
  staged_.clear();
}

}  // namespace tputopo::cli
