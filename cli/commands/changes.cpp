#include "commands/changes.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstring>

#include "io/failure.hpp"
#include "io/staged_files.hpp"

namespace tputopo::cli {
namespace {

void require_writable(const std::string& path) {
  const Descriptor file{::open(path.c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC)};
  const char* reason = file ? "it is read-only" : std::strerror(errno);
  // Root could write to any file, but its mode says that nobody should.
  if (struct stat status{}; file && ::fstat(file.get(), &status) == 0 && (status.st_mode & 0222U) != 0)
    return;
  throw Failure{concat({"cannot write to ", path, ": ", reason,
                        ". No file was changed; make it writable, or leave it out with --exclude"}),
                exit_findings};
}

void put_back(const FileChange& change) {
  if (!has_bytes(change.file, change.after)) return;
  try {
    StagedFiles file;
    file.stage(change.file, change.before, change.after);
    file.publish();
  } catch (const Failure& failure) {
    tell("error", {change.file, " was changed, and cannot be put back: ", failure.what()});
  }
}

}  // namespace

Option exclude_option() {
  return {"exclude",
          "GLOB",
          "In a folder, leave out what matches, as in a .gitignore; may be repeated",
          {},
          true};
}

void write_changes(const Changes& changes) {
  for (const FileChange& change : changes.files) require_writable(change.file);
  const SignalPause pause;
  try {
    StagedFiles files;
    for (const FileChange& change : changes.files) files.stage(change.file, change.after, change.before);
    files.publish();
  } catch (const Failure&) {
    for (const FileChange& change : changes.files) put_back(change);
    throw;
  }
  for (const FileChange& change : changes.files) tell("note", {"changed ", change.file});
}

void tell_chores(const Changes& changes) {
  for (const Chore& chore : changes.left)
    tell(name_of(chore.severity),
         {chore.file, ":", chore.where.line, ":", chore.where.column, ": ", chore.message});
}

}  // namespace tputopo::cli
