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

/// `timeout` and service managers send one signal to a process and again to its group, which is one request.
void drop_echo_of(int signal) {
  sigset_t same;
  sigemptyset(&same);
  sigaddset(&same, signal);
  ::poll(nullptr, 0, 10);
  sigset_t pending;
  if (::sigpending(&pending) == 0 && sigismember(&pending, signal) == 1) ::sigwait(&same, &signal);
}

bool asks_to_stop(int signal) {
  return signal == SIGINT || signal == SIGTERM || signal == SIGHUP || signal == SIGQUIT;
}

bool is_ignored(int signal) {
  struct sigaction action {};
  return ::sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_IGN;
}

/// Each rank leads a process group of its own, which its children share.
struct Rank {
  const Launch* launch;
  pid_t pid;
  bool running = true;
  bool group_exists = true;
  bool killed = false;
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
    if (!streams.empty()) start_relay(std::move(streams));
    while (!finished()) await_signal();
    ::kill(guardian_, SIGKILL);
    ::waitpid(guardian_, nullptr, 0);
    if (supervision_.at_end) status_ = supervision_.at_end(status_);
    // A shell stops its loop only if the command died of the signal.
    if (from_outside_.count(SIGINT) != 0) {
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
      for (const int fd : {STDIN_FILENO, STDOUT_FILENO}) ::close(fd);
      // A negative id is a group that has ended, whose number a stranger may get.
      std::set<pid_t> groups;
      for (pid_t pid = 0; ::read(pipe.read_end.get(), &pid, sizeof pid) == sizeof pid;) {
        if (pid > 0) groups.insert(pid);
        if (pid < 0) groups.erase(-pid);
      }
      for (const pid_t group : groups) ::kill(-group, SIGKILL);
      if (!groups.empty()) tell_if_possible("warning", {"tputopo was killed, so its processes got KILL too"});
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
      if (launch.prefix.empty() && !launch.has_own_prefixes) break;
      Pipe pipe;
      streams.push_back({std::move(pipe.read_end), fd, launch.prefix});
      redirections.emplace_back(std::move(pipe.write_end), fd);
    }
    // Input can go to only one rank, and a process outside the foreground group is stopped if it reads a
    // terminal.
    if (!ranks_.empty() || launch.body || ::isatty(STDIN_FILENO) != 0) {
      redirections.emplace_back(Descriptor{::open("/dev/null", O_RDONLY | O_CLOEXEC)}, STDIN_FILENO);
    }
    Pipe exec_failed;
    const pid_t pid = fork_child([&]() -> int {
      ::setpgid(0, 0);
      const pid_t self = ::getpid();
      write_fully(to_guardian_.get(), {reinterpret_cast<const char*>(&self), sizeof self}, "a pipe");
      for (const auto& [source, fd] : redirections) ::dup2(source.get(), fd);
      ::sigprocmask(SIG_SETMASK, &inherited_mask_, nullptr);
      if (launch.body) {
        // No exec closes these.
        exec_failed.write_end.close();
        to_guardian_.close();
        streams.clear();
        return launch.body();
      }
      try {
        become(program_, launch.environment.envp());
      } catch (const Failure&) {
        write_fully(exec_failed.write_end.get(), "!", "a pipe");
        throw;
      }
    });
    ranks_.push_back({&launch, pid});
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
    if (supervision_.before_stopping) supervision_.before_stopping(signal);
    signal_ranks(signal);
    signal_ranks(SIGCONT);
    if (std::exchange(stopping_, true)) return;
    deadline_ = Clock::now() + std::chrono::seconds{supervision_.grace()};
    const itimerval tick{{0, 20'000}, {0, 20'000}};
    ::setitimer(ITIMER_REAL, &tick, nullptr);
  }

  /// On pre-emption the platform sends TERM, and how long a checkpoint may then take is for it to say.
  void stop_from_outside(int signal) {
    const bool again = !from_outside_.insert(signal).second;
    if (!again) drop_echo_of(signal);
    begin_stopping(signal);
    if (again) {
      deadline_ = Clock::now();
      insisted_ = true;
    } else if (!supervision_.grace_seconds && !insisted_) {
      deadline_.reset();
      if (from_outside_.size() == 1)
        tell_if_possible(
            "note",
            {"passed the signal on, and waiting for the processes to end; the same signal again kills them"});
    }
  }

  [[nodiscard]] std::string why_killed() const {
    return insisted_ ? "the signal came again"
                     : concat({"it was still running ", supervision_.grace(),
                               " s after it was asked to stop (--grace)"});
  }

  void kill_ranks() {
    for (Rank& rank : ranks_) {
      if (!rank.group_exists) continue;
      if (!std::exchange(rank.killed, true))
        tell_if_possible("warning", {"sending KILL to ", rank.running ? "" : "what is left of ",
                                     rank.launch->title, ": ", why_killed()});
      ::kill(-rank.pid, SIGKILL);
    }
  }

  void record_failure(int status, bool stops_the_rest) {
    if (status_ == 0) status_ = status;
    if (stops_the_rest && !stopping_) begin_stopping(SIGTERM);
  }

  void rank_ended(Rank& rank, int status) {
    rank.running = false;
    if (status == 0) return;
    const bool expected = stopping_;
    record_failure(status, !supervision_.independent);
    if (expected) return;
    tell_if_possible("error", {rank.launch->title, " failed with status ", status,
                               supervision_.independent ? "" : "; stopping the others"});
  }

  /// A rank is not in the terminal's foreground, so using the terminal stops it, and nothing would ever wake
  /// it.
  static void rank_stopped(const Rank& rank, int signal) {
    if (signal != SIGTTIN && signal != SIGTTOU) return;
    tell_if_possible("error", {rank.launch->title,
                               " tried to use the terminal, as a prompt or a debugger does, and gets KILL; "
                               "run it alone with --local-rank ",
                               rank.launch->local_rank});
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

  [[nodiscard]] bool is_of_job(pid_t child) const {
    return child != guardian_ && child != relay_ &&
           std::count(bystanders_.begin(), bystanders_.end(), child) == 0;
  }

  /// Signals the orphans that a signal to their rank's group does not reach. True if any child is left.
  bool stop_strays(bool overdue) {
    bool any = false;
    for (const pid_t pid : own_children()) {
      const pid_t group = ::getpgid(pid);
      const auto leads_it = [&](const Rank& rank) { return rank.group_exists && rank.pid == group; };
      if (!is_of_job(pid)) continue;
      any = true;
      const bool in_a_group = std::any_of(ranks_.begin(), ranks_.end(), leads_it);
      const bool is_rank =
          std::any_of(ranks_.begin(), ranks_.end(), [&](const Rank& rank) { return rank.pid == pid; });
      // A shell makes its background jobs ignore Ctrl-C.
      const auto is_deaf = [&] {
        return !is_rank && !from_outside_.empty() &&
               std::all_of(from_outside_.begin(), from_outside_.end(),
                           [&](int signal) { return ignores(pid, signal); });
      };
      if (overdue) {
        if (!in_a_group && killed_strays_.insert(pid).second)
          tell_if_possible("warning",
                           {"sending KILL to process ", pid, ", which the job left behind: ", why_killed()});
        ::kill(pid, SIGKILL);
      } else if (warned_strays_.count(pid) == 0 && (!in_a_group || is_deaf())) {
        ::kill(pid, SIGTERM);
        warned_strays_.insert(pid);
      }
    }
    return any;
  }

  bool finished() {
    reap();
    const auto any_rank = [&](bool Rank::*state) {
      return std::any_of(ranks_.begin(), ranks_.end(), [&](const Rank& rank) { return rank.*state; });
    };
    if (!stopping_ && !any_rank(&Rank::running)) {
      const std::vector<pid_t> children = own_children();
      if (any_rank(&Rank::group_exists) ||
          std::any_of(children.begin(), children.end(), [&](pid_t pid) { return is_of_job(pid); }))
        tell_if_possible("note", {"the job has ended and left a process running, which gets TERM"});
      begin_stopping(SIGTERM);
    }
    if (!stopping_) return false;
    const bool overdue = deadline_ && Clock::now() >= *deadline_;
    if (overdue) kill_ranks();
    if (stop_strays(overdue) || any_rank(&Rank::group_exists)) return false;
    // The relay may take as long as its reader needs, unless we were told to stop.
    if (relay_ == 0 || from_outside_.empty()) return relay_ == 0;
    if (!relay_deadline_)
      relay_deadline_ = deadline_.value_or(Clock::now() + std::chrono::seconds{supervision_.grace()}) +
                        std::chrono::seconds{1};
    if (Clock::now() >= *relay_deadline_ && killed_strays_.insert(relay_).second) {
      tell_if_possible("warning",
                       {"nobody reads the output, so its relay gets KILL and the last lines are lost"});
      ::kill(relay_, SIGKILL);
    }
    return false;
  }

  void await_signal() {
    int signal = 0;
    if (::sigwait(&awaited_, &signal) != 0 || signal == SIGCHLD || signal == SIGALRM) return;
    if (asks_to_stop(signal)) {
      stop_from_outside(signal);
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
  std::set<pid_t> warned_strays_;
  std::set<pid_t> killed_strays_;
  pid_t guardian_ = 0;
  Descriptor to_guardian_;  ///< The guardian acts when it closes.
  pid_t relay_ = 0;
  bool stopping_ = false;
  std::optional<Clock::time_point> deadline_;  ///< When those that have not stopped are killed.
  std::optional<Clock::time_point> relay_deadline_;
  std::set<int> from_outside_;  ///< The signals that asked us to stop.
  bool insisted_ = false;       ///< One of them came twice.
  int status_ = 0;
};

}  // namespace

void tell_if_possible(std::string_view kind, detail::Pieces message) {
  pollfd writable{STDERR_FILENO, POLLOUT, 0};
  if (::poll(&writable, 1, 0) == 1) tell(kind, message);
}

int supervise(const Words& program, const std::vector<Launch>& launches, const Supervision& supervision) {
  return Supervisor{program, supervision}.run(launches);
}

}  // namespace tputopo::cli
