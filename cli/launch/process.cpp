#include "launch/process.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/wait.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include <cerrno>
#include <cstring>

#include "io/failure.hpp"

namespace tputopo::cli {
namespace {

/// A field of /proc/PID/stat, numbered as in proc(5); 0 if there is none.
unsigned long long stat_field(std::string_view pid, int number) {
  const Descriptor file{::open(concat({"/proc/", pid, "/stat"}).c_str(), O_RDONLY | O_CLOEXEC)};
  char bytes[1024];
  const ssize_t size = ::read(file.get(), bytes, sizeof bytes);
  if (size <= 0) return 0;
  // "pid (name) state parent ...", where the name may hold anything.
  const std::string_view stat{bytes, static_cast<std::size_t>(size)};
  detail::Fields fields{detail::trim(stat.substr(stat.rfind(')') + 1)), ' '};
  for (int skipped = 3; skipped < number; ++skipped) fields.next();
  return std::strtoull(std::string{fields.next()}.c_str(), nullptr, 10);
}

pid_t parent_of(const char* pid) { return static_cast<pid_t>(stat_field(pid, 4)); }

}  // namespace

Pipe::Pipe() {
  int ends[2] = {};
  if (::pipe(ends) != 0) fail_with_errno({"cannot make a pipe"});
  for (const int end : ends) ::fcntl(end, F_SETFD, FD_CLOEXEC);
  read_end = Descriptor{ends[0]};
  write_end = Descriptor{ends[1]};
}

pid_t fork_child(const std::function<int()>& body) {
  const pid_t pid = ::fork();
  if (pid < 0) fail_with_errno({"cannot start a process"});
  if (pid > 0) return pid;
  try {
    ::_exit(body());
  } catch (const Failure& failure) {
    tell("error", {failure.what()});
    ::_exit(failure.status());
  } catch (...) {  // Unwinding further would run the parent's code in the child.
    ::_exit(exit_bad_input);
  }
}

void become(const Words& program, char* const* envp) {
  std::vector<std::string> words{program.begin(), program.end()};
  std::vector<char*> argv;
  argv.reserve(words.size() + 1);
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);
  char** const inherited = std::exchange(environ, const_cast<char**>(envp));
  ::execvp(argv[0], argv.data());
  const int error = errno;
  environ = inherited;
  throw Failure{concat({"cannot run ", detail::Quoted{program.front()}, ": ", std::strerror(error)}),
                error == ENOENT ? 127 : 126};
}

int shell_status(int wait_status) {
  return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

void adopt_orphans() {
#ifdef __linux__
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
#endif
}

bool ignores(pid_t pid, int signal) {
  return (stat_field(std::to_string(pid), 33) >> (signal - 1) & 1U) != 0;
}

std::string own_host_name() {
  char name[256] = {};
  return ::gethostname(name, sizeof name - 1) == 0 ? printable(name) : "this host";
}

std::vector<pid_t> own_children() {
  std::vector<pid_t> children;
  if (DIR* processes = ::opendir("/proc")) {
    while (const dirent* entry = ::readdir(processes)) {
      const int pid = detail::read_natural(entry->d_name);
      if (pid > 0 && parent_of(entry->d_name) == ::getpid()) children.push_back(pid);
    }
    ::closedir(processes);
  }
  return children;
}

}  // namespace tputopo::cli
