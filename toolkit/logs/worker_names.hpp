// Which worker a line or a file of a log is from.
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
  /// A name such as "train-0-3" or "4711", whose numbers mean something only beside the job's other names.
  /// Until then `worker` is the last of them.
  std::string numbered = {};
  // The rest tells how far the numbers can be trusted, and is no part of a comparison.
  bool has_slice = false;           ///< Otherwise `slice` is 0 for lack of any other.
  bool may_count_from_one = false;  ///< As people number their hosts and nodes.
  std::string pod = {};             ///< The random end of a pod's name, which is new in each run.

  friend bool operator<(const WorkerName& a, const WorkerName& b) {
    return std::tie(a.slice, a.worker, a.numbered) < std::tie(b.slice, b.worker, b.numbered);
  }
  friend bool operator==(const WorkerName& a, const WorkerName& b) { return !(a < b) && !(b < a); }
};

/// "worker 2", or "worker 2 of slice 1".
std::string text_of(const WorkerName& name, bool has_slices);

/// Of a pod of an indexed Job or a JobSet, or else of a StatefulSet or a LeaderWorkerSet.
std::optional<WorkerName> worker_of_pod(std::string_view name);

/// By a name such as "w2.log", "host2.txt", "worker-2/train.log", "job-0-2-x7k2p.log" or gcloud's "2.log".
std::optional<WorkerName> worker_of_file(std::string_view path);

/// The start of a line, up to the label that names its worker.
struct Speaker {
  std::optional<WorkerName> name;
  std::string label = {};  ///< It also tells the containers and the processes of a worker apart.
  std::size_t size = 0;
};

/// By a prefix such as "[w2.0]", "[s1.w2.0]", "[pod/job-0-2-x7k2p/main]", "[task-2]", "vm-w-2:", srun's "2:"
/// or Open MPI's "[1,2]<stdout>:". In one worker's file, the numbers of srun and the like are those of its
/// processes, and the name is that of the file.
Speaker speaker_of(std::string_view line, const std::optional<WorkerName>& of_file = {});

}  // namespace detail
TPUTOPO_END_NAMESPACE
