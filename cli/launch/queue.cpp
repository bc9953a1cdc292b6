// Each slot is a process under the supervisor, which takes the next job from memory that all slots share. It
// adopts its job's orphans, so it knows when the chips are free. A job stays in its slot's process group, and
// so gets the supervisor's signals.
#include "launch/queue.hpp"

#include <poll.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <csignal>
#include <memory>
#include <set>

#include "io/failure.hpp"
#include "launch/process.hpp"
#include "launch/relay.hpp"

namespace tputopo::cli {
namespace {

constexpr int not_started = -1;
constexpr int unfinished = -2;

/// Numbers that the slots and the supervisor share.
class Board {
 public:
  Board(std::size_t jobs, std::size_t slots) : size_((jobs + first_status) * sizeof(Number)) {
    void* memory = ::mmap(nullptr, size_, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) fail_with_errno({"cannot make the queue"});
    numbers_ = static_cast<Number*>(memory);
    std::uninitialized_fill_n(numbers_, jobs + first_status, not_started);
    stop_signal() = 0;
    numbers_[1] = static_cast<int>(slots);
  }
  Board(const Board&) = delete;
  Board& operator=(const Board&) = delete;
  ~Board() { ::munmap(numbers_, size_); }

  /// Set before the signal is sent, so a job that has not seen it will get that signal.
  std::atomic<int>& stop_signal() { return numbers_[0]; }
  std::size_t take_next() { return static_cast<std::size_t>(numbers_[1]++); }
  std::atomic<int>& status(std::size_t job) { return numbers_[first_status + job]; }

 private:
  using Number = std::atomic<int>;
  static_assert(Number::is_always_lock_free, "a lock would not be shared between processes");
  static constexpr std::size_t first_status = 2;

  std::size_t size_;
  Number* numbers_ = nullptr;
};

std::string title_of(const QueuedJob& job) { return concat({"job ", job.index, " (line ", job.line, ")"}); }

class Slot {
 public:
  Slot(const Words& program, const Environment& environment, int grace_seconds, Board& board)
      : program_(program), environment_(environment), grace_(grace_seconds), board_(board) {
    sigset_t all;
    sigfillset(&all);
    ::sigprocmask(SIG_BLOCK, &all, &inherited_mask_);
    adopt_orphans();
  }

  void run(const QueuedJob& job, std::atomic<int>& status) {
    const int ended = await(start(job, status), job);
    if (status == not_started) return;
    status = ended;
    if (board_.stop_signal() != 0) return;  // The supervisor sees to what is left.
    if (ended != 0) tell_if_possible("error", {title_of(job), " failed with status ", ended});
    end_leftovers(job);
  }

 private:
  pid_t start(const QueuedJob& job, std::atomic<int>& status) {
    std::vector<RelayedStream> streams;
    std::vector<Descriptor> sinks;
    for (const int fd : {STDOUT_FILENO, STDERR_FILENO}) {
      if (job.prefix.empty()) break;
      Pipe pipe;
      streams.push_back({std::move(pipe.read_end), fd, job.prefix});
      sinks.push_back(std::move(pipe.write_end));
    }
    const pid_t pid = fork_child([&] {
      if (board_.stop_signal() != 0) return 0;
      status = unfinished;
      for (std::size_t i = 0; i < sinks.size(); ++i) ::dup2(sinks[i].get(), streams[i].destination);
      ::sigprocmask(SIG_SETMASK, &inherited_mask_, nullptr);
      become_job(job);
      return 0;
    });
    sinks.clear();
    if (!streams.empty()) {
      relay_ = fork_child([&] {
        relay_lines(streams);
        return 0;
      });
    }
    return pid;
  }

  void become_job(const QueuedJob& job) const {
    Words words = program_;
    words.emplace_back(job.argument);
    std::string index = concat({"TPUTOPO_JOB_INDEX=", job.index});
    std::vector<char*> variables{index.data()};
    for (char* const* variable = environment_.envp(); *variable != nullptr; ++variable)
      variables.push_back(*variable);
    variables.push_back(nullptr);
    become(words, variables.data());
  }

  static int await(pid_t pid, const QueuedJob& job) {
    int wait_status = 0;
    for (pid_t found = 0; (found = ::waitpid(-1, &wait_status, WUNTRACED)) > 0;) {
      if (found != pid) continue;
      if (!WIFSTOPPED(wait_status)) break;
      if (WSTOPSIG(wait_status) != SIGTTIN && WSTOPSIG(wait_status) != SIGTTOU) continue;
      tell_if_possible(
          "error",
          {title_of(job), " tried to use the terminal, as a prompt or a debugger does, and gets KILL"});
      ::kill(pid, SIGKILL);
    }
    return shell_status(wait_status);
  }

  /// A child that outlives its job may still have the chips open.
  void end_leftovers(const QueuedJob& job) const {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds{grace_};
    std::set<pid_t> asked;
    bool has_killed = false;
    for (pid_t reaped = 0; (reaped = ::waitpid(-1, nullptr, WNOHANG)) >= 0 && board_.stop_signal() == 0;) {
      if (reaped > 0) continue;
      const bool is_overdue = !asked.empty() && std::chrono::steady_clock::now() >= deadline;
      for (const pid_t child : own_children()) {
        if (child == relay_) continue;
        if (asked.empty())
          tell_if_possible("note", {title_of(job), " left a process running, which gets TERM"});
        if (is_overdue && !std::exchange(has_killed, true))
          tell_if_possible("warning", {"sending KILL to what is left of ", title_of(job), " (--grace)"});
        if (asked.insert(child).second || is_overdue) ::kill(child, is_overdue ? SIGKILL : SIGTERM);
      }
      ::poll(nullptr, 0, asked.empty() ? 1 : 10);
    }
  }

  const Words& program_;
  const Environment& environment_;
  int grace_;
  Board& board_;
  sigset_t inherited_mask_{};
  pid_t relay_ = 0;
};

/// "lines 3, 7"
std::string lines_text(const std::vector<std::string>& lines) {
  return concat({lines.size() == 1 ? "line " : "lines ", listed(lines)});
}

int report(const std::vector<QueuedJob>& jobs, Board& board) {
  std::vector<std::string> failed;
  std::vector<const QueuedJob*> left;
  int first_status = 0;
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    const int status = board.status(i) == unfinished ? 128 + SIGKILL : board.status(i).load();
    if (status == not_started) left.push_back(&jobs[i]);
    if (status <= 0) continue;
    failed.push_back(std::to_string(jobs[i].line));
    if (first_status == 0) first_status = status;
  }
  if (!failed.empty())
    tell_if_possible("error", {failed.size(), " of ", jobs.size(), " jobs failed: ", lines_text(failed)});
  if (left.empty()) return first_status;
  tell_if_possible(
      "warning", {left.size(), " of ", jobs.size(), " jobs are left, from line ", left.front()->line, " on"});
  return first_status != 0 ? first_status : 128 + board.stop_signal();
}

}  // namespace

int run_queue(const Words& program, std::vector<Launch> slots, const std::vector<QueuedJob>& jobs,
              Supervision supervision) {
  if (jobs.empty()) return 0;
  slots.erase(slots.begin() + static_cast<std::ptrdiff_t>(std::min(slots.size(), jobs.size())), slots.end());
  Board board{jobs.size(), slots.size()};
  for (std::size_t first = 0; first < slots.size(); ++first) {
    Launch& launch = slots[first];
    launch.prefix.clear();
    launch.has_own_prefixes = !jobs.front().prefix.empty();
    launch.body = [&, first] {
      Slot slot{program, slots[first].environment, supervision.grace(), board};
      for (std::size_t next = first; next < jobs.size() && board.stop_signal() == 0; next = board.take_next())
        slot.run(jobs[next], board.status(next));
      return 0;
    };
  }
  supervision.before_stopping = [&](int signal) { board.stop_signal() = signal; };
  supervision.at_end = [&](int of_slots) {
    const int status = report(jobs, board);
    return status != 0 ? status : of_slots;
  };
  return supervise(program, slots, supervision);
}

}  // namespace tputopo::cli
