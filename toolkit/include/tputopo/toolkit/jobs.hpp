// From what a user gave to a plan, and to one of its processes. The command and the bindings all go this way.
#pragma once

#include <functional>

#include "tputopo/detect.hpp"
#include "tputopo/toolkit/hosts.hpp"

TPUTOPO_BEGIN_NAMESPACE

/// How a message names a setting: as `--slice-id 1`, or as `slice_id=1`.
enum class Wording { flags, keywords };

/// A slice, and for `auto` what else the platform said.
struct ChosenSlice {
  Slice slice;
  std::optional<Detection> detection = {};
};

/// The slice of a name, which may be "auto". An option wins over what is detected.
Result<ChosenSlice> choose_slice(std::string_view name, const SliceOptions& options = {});

/// All that a user gave for a job.
struct JobRequest {
  JobSpec spec;  ///< Its `slice_id` is not read.
  /// The user's own words for `spec.slice`. What they leave open, `listed` may give; with no name, nothing is
  /// open.
  std::string_view slice_name = {};
  SliceOptions slice_options = {};
  /// It fills in whatever the rest leaves open.
  std::optional<Detection> detection = {};
  /// In place of `spec.hosts`: what a file says, or a name with {worker} and {slice} in it.
  std::optional<HostList> listed = {};
  std::string host_pattern = {};
  /// The slice that is meant; with a coordinator, that whose hosts are given.
  std::optional<int> slice_id = {};
  /// Leaves a coordinator with no slice id to be refused later, as `Placement::lacks_slice_id`.
  bool slice_id_may_follow = false;
  Wording wording = Wording::keywords;
  /// This machine is one of the hosts. If its metadata server has the very slice that is named, that is the
  /// detection.
  bool runs_here = false;
  /// The hosts that `spec.worker_map` was made on, by worker. With them, a map of an earlier slice is
  /// refused.
  std::vector<std::string> map_hosts = {};
};

/// A job on its hosts.
struct Placement {
  JobSpec spec;
  Plan plan;
  std::optional<Detection> detection = {};
  std::optional<int> slice_id = {};  ///< As given, or as detected.
  /// If it is set, the plan's slice id is a stand-in, and no block of it may be used.
  std::optional<Error> lacks_slice_id = {};
  Wording wording = Wording::keywords;
};

/// Joins the parts of a request into a plan. It adds to `notices` even if it fails, because they may say why.
Result<Placement> place_job(JobRequest request, Notices& notices);

/// What a user said of which process is meant.
struct ProcessChoice {
  std::optional<int> worker = {};
  bool finds_worker = false;  ///< The worker is "auto". With a detection and no worker, it is anyway.
  std::optional<int> slice_id = {};
  std::optional<int> local_rank = {};
  /// Refuses to leave the rank open on a host of several processes.
  bool needs_rank = false;
};

/// One host of a job, or one of its processes.
struct ChosenProcess {
  Process process;          ///< It exists in the plan.
  bool whole_host = false;  ///< No rank was chosen, so each is meant.
  /// False if the worker is a stand-in, as it may be under `split`, whose blocks are the same on every host.
  bool knows_worker = true;
  Notices notices = {};  ///< What it went by.
};

/// Which process of a placed job is meant.
Result<ChosenProcess> choose_process(const Placement& job, const ProcessChoice& choice);

/// What a launcher logs when a host's job has not ended well. From these lines of all hosts, a check tells
/// which had another list.
std::string job_end_note(const Placement& job, Process host);

/// One job of a sweep.
struct JobLine {
  int line;  ///< In its file, from 1.
  std::string text;
};

/// The lines of a file, less blank ones and those that start with "#"; "-" is standard input. It fails if
/// none is left.
Result<std::vector<JobLine>> read_jobs_file(std::string_view path);

/// A field of JobSpec as an option of the command, which a launch script can pass on.
struct JobOption {
  std::string name;
  std::string_view value;  ///< What help calls its value; empty for a switch.
  std::string_view help;
  std::function<std::optional<Error>(JobSpec&, std::string_view)> read;
  /// The values that give the field of a job; none if it is not set.
  std::function<std::vector<std::string>(const JobSpec&)> write;
  bool repeatable = false;
  /// It belongs to particular hosts, so a scheduler that picks the hosts cannot take it.
  bool is_placed = false;
  /// Set for one that few people need, as in "Ports".
  std::string_view heading = {};
};

/// An option for each field but the slice, the hosts, the slice id and the worker map.
std::vector<JobOption> job_options();

TPUTOPO_END_NAMESPACE
