// The system calls under `exec`.
#pragma once

#include <sys/types.h>

#include <functional>
#include <string>
#include <vector>

#include "io/descriptor.hpp"
#include "io/words.hpp"

extern char** environ;  // NOLINT(readability-redundant-declaration): only glibc's headers declare it.

namespace tputopo::cli {

/// Both ends close on exec.
struct Pipe {
  Pipe();
  Descriptor read_end;
  Descriptor write_end;
};

/// Runs `body` in a child, which exits with its result, or prints its Failure and exits with that.
pid_t fork_child(const std::function<int()>& body);

/// Becomes `program`, looked up in the PATH of `envp`. Fails as a shell does: 127 if it is missing, else 126.
[[noreturn]] void become(const Words& program, char* const* envp);

/// A wait status as a shell reports it: the exit code, or 128 plus the signal.
int shell_status(int wait_status);

/// Makes descendants that lose their parent children of this process, where the system allows it.
void adopt_orphans();

/// Whether another process ignores a signal; false where there is no /proc.
bool ignores(pid_t pid, int signal);

std::string own_host_name();

/// The children of this process; none where there is no /proc.
std::vector<pid_t> own_children();

}  // namespace tputopo::cli
