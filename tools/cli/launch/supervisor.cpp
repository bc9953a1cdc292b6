// The supervisor only waits for signals, so nothing that a child or a reader does can block it. Two helper
// processes do the rest: the relay prefixes output, and the guardian kills every rank if the supervisor is
// killed.
#include "launch/supervisor.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/time.h>
#include <sys/wait.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <optional>
#include <set>

#include "io/failure.hpp"
#include "io/output.hpp"
#include "launch/process.hpp"
#include "launch/relay.hpp"

namespace tputopo::cli {
namespace {

using Clock = std::chrono::steady_clock;

bool asks_to_stop(int signal) {
  return signal == SIGINT || signal == SIGTERM || signal == SIGHUP || signal == SIGQUIT;
}

bool is_ignored(int signal) {
  struct sigaction action {};
  return ::sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_IGN;
}

/// Each rank leads a process group of its own, which its children share.
struct Rank {
  int local_rank;
  pid_t pid;
  bool running = true;
  bool group_exists = true;
};

class Supervisor {
 public:
  Supervisor(const Words& program, const Supervision& supervision)
      : program_(program), supervision_(supervision) {
    sigemptyset(&awaited_);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGTSTP, SIGCONT}) {
      if (!is_ignored(signal)) sigaddset(&awaited_, signal);  // As under nohup.
    }
    for (const int signal : {SIGCHLD, SIGALRM}) {
      static_cast<void>(std::signal(signal, SIG_DFL));
      sigaddset(&awaited_, signal);
    }
    // A message to a closed pipe must not kill the supervisor before it has stopped the ranks.
    sigset_t blocked = awaited_;
    sigaddset(&blocked, SIGPIPE);
    ::sigprocmask(SIG_BLOCK, &blocked, &inherited_mask_);
    adopt_orphans();
    // A shell that became this process may have left children of its own, which are not ours to stop.
    bystanders_ = own_children();
    start_guardian();
  }

  int run(const std::vector<Launch>& launches) {
    std::vector<RelayedStream> streams;
    for (const Launch& launch : launches) {
      if (!start_rank(launch, streams)) break;
    }
    if (supervision_.prefix_output) start_relay(std::move(streams));
    while (!finished()) await_signal();
    ::kill(guardian_, SIGKILL);
    ::waitpid(guardian_, nullptr, 0);
    // A shell stops its loop only if the command died of the signal.
    if (interrupted_) {
      static_cast<void>(::raise(SIGINT));
      sigset_t interrupt;
      sigemptyset(&interrupt);
      sigaddset(&interrupt, SIGINT);
      ::sigprocmask(SIG_UNBLOCK, &interrupt, nullptr);
    }
    return status_;
  }

 private:
  void start_guardian() {
    Pipe pipe;
    guardian_ = fork_child([&] {
      ::setpgid(0, 0);
      pipe.write_end.close();
      for (const int fd : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) ::close(fd);
      // A negative id is a group that has ended, whose number a stranger may get.
      std::set<pid_t> groups;
      for (pid_t pid = 0; ::read(pipe.read_end.get(), &pid, sizeof pid) == sizeof pid;) {
        if (pid > 0) groups.insert(pid);
        if (pid < 0) groups.erase(-pid);
      }
      for (const pid_t group : groups) ::kill(-group, SIGKILL);
      return 0;
    });
    to_guardian_ = std::move(pipe.write_end);
  }

  void start_relay(std::vector<RelayedStream> streams) {
    relay_ = fork_child([&] {
      to_guardian_.close();
      ::sigprocmask(SIG_SETMASK, &awaited_, nullptr);
      relay_lines(streams);
      return 0;
    });
  }

  /// False if the program could not be run, which the child has then reported.
  bool start_rank(const Launch& launch, std::vector<RelayedStream>& streams) {
    std::vector<std::pair<Descriptor, int>> redirections;
    for (const int fd : {STDOUT_FILENO, STDERR_FILENO}) {
      if (!supervision_.prefix_output) break;
      Pipe pipe;
      streams.push_back({std::move(pipe.read_end), fd, concat({"[", launch.local_rank, "] "})});
      redirections.emplace_back(std::move(pipe.write_end), fd);
    }
    // Input can go to only one rank, and a process outside the foreground group is stopped if it reads a
    // terminal.
    if (!ranks_.empty() || ::isatty(STDIN_FILENO) != 0) {
      redirections.emplace_back(Descriptor{::open("/dev/null", O_RDONLY | O_CLOEXEC)}, STDIN_FILENO);
    }
    Pipe exec_failed;
    const pid_t pid = fork_child([&]() -> int {
      ::setpgid(0, 0);
      const pid_t self = ::getpid();
      write_fully(to_guardian_.get(), {reinterpret_cast<const char*>(&self), sizeof self}, "a pipe");
      for (const auto& [source, fd] : redirections) ::dup2(source.get(), fd);
      ::sigprocmask(SIG_SETMASK, &inherited_mask_, nullptr);
      try {
        become(program_, launch.environment.envp());
      } catch (const Failure&) {
        write_fully(exec_failed.write_end.get(), "!", "a pipe");
        throw;
      }
    });
    ranks_.push_back({launch.local_rank, pid});
    exec_failed.write_end.close();
    char mark = 0;
    return ::read(exec_failed.read_end.get(), &mark, 1) <= 0;
  }

  void signal_ranks(int signal) const {
    for (const Rank& rank : ranks_) {
      if (rank.group_exists) ::kill(-rank.pid, signal);
    }
  }

  void begin_stopping(int signal) {
    signal_ranks(signal);
    signal_ranks(SIGCONT);
    if (deadline_) return;
    deadline_ = Clock::now() + std::chrono::seconds{supervision_.grace_seconds};
    const itimerval tick{{0, 20'000}, {0, 20'000}};
    ::setitimer(ITIMER_REAL, &tick, nullptr);
  }

  void record_failure(int status, bool stops_the_rest) {
    if (status_ == 0) status_ = status;
    if (stops_the_rest && !deadline_) begin_stopping(SIGTERM);
  }

  void rank_ended(Rank& rank, int status) {
    rank.running = false;
    if (status == 0) return;
    const bool expected = deadline_.has_value();
    record_failure(status, !supervision_.independent);
    if (expected) return;
    tell_if_possible({"local rank ", rank.local_rank, " failed with status ", status,
                      supervision_.independent ? "" : "; stopping the others"});
  }

  /// Standard error may be a pipe that nobody reads, and the supervisor must not block.
  static void tell_if_possible(detail::Pieces message) {
    pollfd writable{STDERR_FILENO, POLLOUT, 0};
    if (::poll(&writable, 1, 0) == 1) tell("error", message);
  }

  /// A rank is not in the terminal's foreground, so using the terminal stops it, and nothing would ever wake
  /// it.
  static void rank_stopped(const Rank& rank, int signal) {
    if (signal != SIGTTIN && signal != SIGTTOU) return;
    tell_if_possible({"local rank ", rank.local_rank,
                      " tried to use the terminal, as a prompt or a debugger does, and is killed; run it "
                      "alone with --local-rank ",
                      rank.local_rank});
    ::kill(-rank.pid, SIGKILL);
  }

  void reap() {
    int wait_status = 0;
    for (pid_t pid = 0; (pid = ::waitpid(-1, &wait_status, WNOHANG | WUNTRACED)) > 0;) {
      const auto rank = std::find_if(ranks_.begin(), ranks_.end(),
                                     [&](const Rank& own) { return own.running && own.pid == pid; });
      if (WIFSTOPPED(wait_status)) {
        if (rank != ranks_.end()) rank_stopped(*rank, WSTOPSIG(wait_status));
        continue;
      }
      const int status = shell_status(wait_status);
      if (pid == relay_) {
        relay_ = 0;
        if (status != 0) record_failure(status, true);
      }
      if (rank != ranks_.end()) rank_ended(*rank, status);
    }
    for (Rank& rank : ranks_) {
      if (!rank.group_exists || rank.running || ::kill(-rank.pid, 0) == 0) continue;
      rank.group_exists = false;
      const pid_t ended = -rank.pid;
      // If the guardian is gone there is nobody to tell.
      [[maybe_unused]] const ssize_t written = ::write(to_guardian_.get(), &ended, sizeof ended);
    }
  }

  /// Signals the descendants that left their rank's group and lost their parent. True if there were any.
  bool stop_strays(bool overdue) {
    const auto among = [](const std::vector<pid_t>& pids, pid_t pid) {
      return std::find(pids.begin(), pids.end(), pid) != pids.end();
    };
    bool any = false;
    for (const pid_t pid : own_children()) {
      const pid_t group = ::getpgid(pid);
      const auto leads_it = [&](const Rank& rank) { return rank.group_exists && rank.pid == group; };
      if (pid == guardian_ || pid == relay_ || among(bystanders_, pid)) continue;
      any = true;
      if (overdue) {
        ::kill(pid, SIGKILL);
      } else if (!among(warned_strays_, pid) && std::none_of(ranks_.begin(), ranks_.end(), leads_it)) {
        ::kill(pid, SIGTERM);
        warned_strays_.push_back(pid);
      }
    }
    return any;
  }

  bool finished() {
    reap();
    const auto any_rank = [&](bool Rank::*state) {
      return std::any_of(ranks_.begin(), ranks_.end(), [&](const Rank& rank) { return rank.*state; });
    };
    if (!deadline_ && !any_rank(&Rank::running)) begin_stopping(SIGTERM);
    if (!deadline_) return false;
    const bool overdue = Clock::now() >= *deadline_;
    if (overdue) signal_ranks(SIGKILL);
    if (stop_strays(overdue) || any_rank(&Rank::group_exists)) return false;
    // The relay may take as long as its reader needs, unless we were told to stop.
    if (relay_ != 0 && told_to_stop_ && Clock::now() >= *deadline_ + std::chrono::seconds{1})
      ::kill(relay_, SIGKILL);
    return relay_ == 0;
  }

  void await_signal() {
    int signal = 0;
    if (::sigwait(&awaited_, &signal) != 0 || signal == SIGCHLD || signal == SIGALRM) return;
    if (asks_to_stop(signal)) {
      told_to_stop_ = true;
      interrupted_ = interrupted_ || signal == SIGINT;
      begin_stopping(signal);
    } else {
      signal_ranks(signal);
      if (signal == SIGTSTP) static_cast<void>(::raise(SIGSTOP));
    }
  }

  const Words& program_;
  Supervision supervision_;
  sigset_t awaited_{};
  sigset_t inherited_mask_{};
  std::vector<Rank> ranks_;
  std::vector<pid_t> bystanders_;
  std::vector<pid_t> warned_strays_;
  pid_t guardian_ = 0;
  Descriptor to_guardian_;  ///< The guardian acts when it closes.
  pid_t relay_ = 0;
  std::optional<Clock::time_point> deadline_;  ///< Set once stopping has begun.
  bool told_to_stop_ = false;
  bool interrupted_ = false;
  int status_ = 0;
};

}  // namespace

int supervise(const Words& program, const std::vector<Launch>& launches, const Supervision& supervision) {
  return Supervisor{program, supervision}.run(launches);
}

}  // namespace tputopo::cli
