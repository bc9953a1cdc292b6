// The workers of a job's logs: how many there should be, and what each has said.
#pragma once

#include <initializer_list>
#include <map>
#include <string>
#include <vector>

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
  std::vector<const JobLogs::Entry*> entries;

  [[nodiscard]] Saying first(std::initializer_list<LogMessage::Role> roles) const;
  [[nodiscard]] bool follows() const;
  /// What shows a fault of its own. An exception may be only how a follower ends.
  [[nodiscard]] Saying own_fault() const;
  /// The log that has its exit status; null if none does.
  [[nodiscard]] const JobLogs::Entry* with_status() const;
};

class WorkerTable {
 public:
  explicit WorkerTable(const JobLogs& logs);

  /// A lone slice has the number 0 here, whatever its workers' names say.
  std::map<WorkerName, LoggedWorker> named;
  std::vector<LoggedWorker> unnamed;

  [[nodiscard]] bool knows_size() const { return knows_size_; }
  /// The workers that there should be; if the size is not known, at least.
  [[nodiscard]] std::size_t size() const;
  /// 0 if the logs do not tell workers apart.
  [[nodiscard]] std::size_t logged() const;
  /// The first few that did not log; none if the logs have no names.
  [[nodiscard]] std::vector<WorkerName> silent() const;
  [[nodiscard]] std::size_t followers() const;
  /// JAX numbers its tasks over all slices.
  [[nodiscard]] WorkerName worker_of_task(int task) const;
  /// The first few of `count` workers, in words.
  [[nodiscard]] std::string names_of(const std::vector<WorkerName>& workers, std::size_t count) const;

 private:
  int hosts_ = 1;  ///< Of one slice.
  int slices_ = 1;
  int first_number_ = 0;
  int lone_slice_ = 0;  ///< The number that the names give it.
  bool knows_size_ = false;
};

}  // namespace detail
TPUTOPO_END_NAMESPACE
