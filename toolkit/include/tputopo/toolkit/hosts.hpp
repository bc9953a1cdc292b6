// Host lists and worker maps, as people have them. docs/launching.md shows every form.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tputopo/check/notice.hpp"
#include "tputopo/core/owning_result.hpp"
#include "tputopo/slice.hpp"

TPUTOPO_BEGIN_NAMESPACE

/// The hosts of a job, in worker order.
struct HostList {
  std::vector<std::string> hosts;
  /// The slice, with its shape and layout, if the text is the output of `gcloud ... describe`.
  std::optional<Slice> slice = {};
  /// What is almost surely a mistake.
  Notices notices = {};
  /// How many slices the text tells apart; 0 if it does not say.
  int slices = 0;
};

/// Reads the bytes of a hosts file. `name` is what messages call it.
Result<HostList> read_hosts(std::string_view text, std::string_view name = "<text>");

/// Reads the hosts file at `path`; "-" is standard input.
Result<HostList> read_hosts_file(std::string_view path);

/// Splits a comma list, as of `--hosts`. It keeps a bad entry, which the plan then refuses.
HostList split_hosts(std::string_view list);

/// `pattern` with {slice} and {worker} filled in, for every host of a job.
Result<std::vector<std::string>> expand_host_pattern(std::string_view pattern, const Slice& slice,
                                                     int num_slices = 1);

/// The slice that `name` and `options` give, with what they leave open taken from `known`, which a hosts file
/// or the platform has stated. It fails if they contradict it.
Result<Slice> refine_slice(const Slice& known, std::string_view name, const SliceOptions& options = {});

/// The process index of each worker, from lines that hold `worker=N` and `process_index=M`.
Result<std::vector<int>> read_worker_map(std::string_view text, std::string_view name = "<text>");

/// The same from each worker's process index. It fails unless the workers count from 0.
Result<std::vector<int>> make_worker_map(const std::map<int, int>& process_indexes,
                                         std::string_view name = "the worker map");

/// The same from a file; "-" is standard input.
Result<std::vector<int>> read_worker_map_file(std::string_view path);

/// A worker map, with the name after `host=` in each line; that is empty where a line has none.
struct NamedWorkerMap {
  std::vector<int> process_indexes;
  std::vector<std::string> hosts;
};

/// As read_worker_map_file(), with those names, for `JobRequest::map_hosts`.
Result<NamedWorkerMap> read_named_worker_map_file(std::string_view path);

/// A shell command that prints this worker's line of a worker map, when all workers run it together.
std::string worker_map_command();

TPUTOPO_END_NAMESPACE
