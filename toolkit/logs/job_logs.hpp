// The logs of one job, read together: who did not log, who failed first, and who only followed.
#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "check/diagnostic.hpp"
#include "logs/facts.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

struct JobLogs {
  struct Entry {
    WorkerLog log;
    Diagnostics* diagnostics;  ///< Those of its file, which must last until judge_logs().
  };

  std::deque<Entry> entries;
  std::optional<Slice> slice;  ///< As the caller or a logged environment gives it.
  int slices = 1;
  bool has_environments = false;
  bool has_all = true;  ///< False if some could not be read.
};

/// With `is_whole_job` a worker that did not log is a finding, and a failure is an error.
void judge_logs(const JobLogs& logs, bool is_whole_job);

}  // namespace detail
TPUTOPO_END_NAMESPACE
