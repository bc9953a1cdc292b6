// Which worker a line or a file of a log is from, and when a line was written.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <tuple>

#include "tputopo/version.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

struct WorkerName {
  int slice = 0;
  int worker = 0;

  friend bool operator<(WorkerName a, WorkerName b) {
    return std::tie(a.slice, a.worker) < std::tie(b.slice, b.worker);
  }
  friend bool operator==(WorkerName a, WorkerName b) { return a.slice == b.slice && a.worker == b.worker; }
};

/// "worker 2", or "worker 2 of slice 1".
std::string text_of(WorkerName name, bool has_slices);

/// By a prefix such as "[w2.0]", "[s1.w2.0]", "[pod/job-0-2-x7k2p/main]", "[task-2]", "vm-w-2:", srun's "2:"
/// or Open MPI's "[1,2]<stdout>:".
std::optional<WorkerName> worker_of_line(std::string_view line);

/// By a name such as "w2.log", "worker_2.txt", "job-0-2-x7k2p.log" or gcloud's "2.log".
std::optional<WorkerName> worker_of_file(std::string_view path);

/// Of a line in a file. In one worker's file, the numbers of other launchers' prefixes are those of its
/// processes.
std::optional<WorkerName> worker_of(std::string_view line, const std::optional<WorkerName>& of_file);

/// The month, day and time at the start of a line, as text that sorts; empty if it has none.
std::string time_of_line(std::string_view line);

}  // namespace detail
TPUTOPO_END_NAMESPACE
