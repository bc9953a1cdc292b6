// The workers of a job's logs: how many there should be, and what each has said in the last run.
#pragma once

#include <functional>
#include <map>

#include "logs/job_logs.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// A message, and the log that it is in.
struct Saying {
  const JobLogs::Entry* entry = nullptr;
  const LoggedMessage* logged = nullptr;
  explicit operator bool() const { return logged != nullptr; }
};

/// All that one worker logged, in however many files.
struct LoggedWorker {
  std::optional<WorkerName> name;
  std::vector<const JobLogs::Entry*> entries = {};

  /// The first message that passes the test, of those that the worker did not go on after.
  [[nodiscard]] Saying first(const std::function<bool(const LoggedMessage&)>& test) const;
  /// The log that has its exit status; null if none does.
  [[nodiscard]] const JobLogs::Entry* with_status() const;
  [[nodiscard]] bool has_own_lines() const;
};

class WorkerTable {
 public:
  explicit WorkerTable(const JobLogs& logs);

  /// Those with names, in their order, or else the files that are each of some worker. A lone slice has the
  /// number 0 here, whatever its workers' names say.
  std::vector<LoggedWorker> workers;
  /// The lines that may be of any worker.
  LoggedWorker anyone;

  /// Null if nothing is known of it.
  [[nodiscard]] const LoggedWorker* find(const WorkerName& name) const;
  [[nodiscard]] bool knows_size() const { return knows_size_; }
  /// False if the names may count from 0 or from 1, so that a number alone does not say which log is whose.
  [[nodiscard]] bool knows_first_number() const { return knows_first_number_; }
  /// The workers that there should be; if the size is not known, at least.
  [[nodiscard]] std::size_t size() const;
  /// 0 if the logs do not tell workers apart.
  [[nodiscard]] std::size_t logged() const;
  /// The first few of which nothing is known; none if the logs have no names.
  [[nodiscard]] std::vector<WorkerName> silent() const;
  /// JAX numbers its tasks over all slices, and a host may have several. If it has more `tasks` than the logs
  /// account for, nothing says which host has which, and the name is "task 9".
  [[nodiscard]] WorkerName worker_of_task(int task, int tasks = 0) const;
  /// The first few of `count` workers, in words.
  [[nodiscard]] std::string names_of(const std::vector<WorkerName>& names, std::size_t count) const;

 private:
  int hosts_ = 1;  ///< Of one slice.
  int slices_ = 1;
  int processes_ = 1;  ///< Of one host.
  int first_number_ = 0;
  int lone_slice_ = 0;  ///< The number that the names give it.
  bool knows_size_ = false;
  bool knows_first_number_ = true;
  bool hides_slices_ = false;
};

}  // namespace detail
TPUTOPO_END_NAMESPACE
