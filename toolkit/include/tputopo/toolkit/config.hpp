// Launch scripts and settings for other tools: the targets of `tputopo config`.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "tputopo/check/notice.hpp"
#include "tputopo/env.hpp"
#include "tputopo/env/job_spec.hpp"

TPUTOPO_BEGIN_NAMESPACE

/// The text of a file, and what its user should know.
struct Config {
  std::string text;
  Notices notices = {};
};

/// Names and values. Of two with one name, the later wins.
using ExtraVariables = std::vector<std::pair<std::string, std::string>>;

/// What write_config() takes. A target refuses a setting that is not among its own.
struct ConfigOptions {
  std::string name = "tpu-job";
  int num_slices = 1;
  std::vector<std::string> command = {};
  ExtraVariables extra_variables = {};

  // The capacity: at most one of these, or else on demand.
  bool spot = false;
  bool flex_start = false;
  std::string reservation = {};
  bool reserved = false;  ///< The Cloud TPU API names no reservation.

  std::string zone = {};  ///< If empty, a script reads $ZONE.
  std::string project = {};
  std::string runtime_version = {};  ///< If empty, the generation's usual one.
  bool queued = false;
  std::string cluster = {};  ///< If empty, a script reads $CLUSTER.
  std::string format = "gcloud";
  std::string placement_policy = {};
  std::string image = {};  ///< If empty, the target's usual one.
  std::string queue = {};
  int max_restarts = 0;
  std::string bucket = {};
  std::string pathways_tag = "latest";

  std::string workdir =
      {};                  ///< A folder that the script copies to each host. It is read when the script runs.
  std::string setup = {};  ///< A shell line that each host runs before the smoke test.
  bool delete_after = false;

  std::string leader_command = {};  ///< A shell line that the leader runs in place of the command.
  int port = 0;                     ///< On which the leader serves; 0 for none.
};

/// A text, a switch or a number of ConfigOptions, as an option of a command.
struct ConfigSetting {
  const char* name;        ///< "flex-start"
  std::string_view value;  ///< What a help calls its value; empty for a switch.
  std::string_view help;
  std::variant<std::string ConfigOptions::*, bool ConfigOptions::*, int ConfigOptions::*> field;
};

/// One way to order a slice or to run on it.
struct ConfigTarget {
  std::string_view name;  ///< "node-pool"
  std::string_view summary;
  std::vector<ConfigSetting> settings;
  bool takes_command;
  bool takes_variables;
  std::string_view examples;  ///< Command lines.
  /// Options that ask for what it never offers. It refuses them, and names a target that has that.
  std::vector<std::string_view> refused = {};
};

/// gcloud, gce, node-pool, jobset, lws, raycluster and pathways.
std::vector<ConfigTarget> config_targets();

/// The script or the manifest of one of those. If it lacks the slice, the error names one that has it.
Result<Config> write_config(std::string_view target, const Slice& slice, const ConfigOptions& options = {});

/// What gcloud_script() takes.
struct GcloudOptions {
  std::string name = "tpu-job";
  std::string zone = {};  ///< If empty, the script reads $ZONE.
  std::string project = {};
  std::string runtime_version = {};  ///< If empty, the generation's usual one.
  bool spot = false;
  bool reserved = false;
  bool queued = false;  ///< Ask for a queued resource, and wait for it.
  int num_slices = 1;   ///< More than one implies `queued`.
  std::vector<std::string> command = {};
  ExtraVariables extra_variables = {};
  std::string workdir =
      {};                  ///< A folder that the script copies to each host. It is read when the script runs.
  std::string setup = {};  ///< A shell line that each host runs before the smoke test.
  bool delete_after = false;
};

/// write_config() for "gcloud": a script that creates the slice, tests it and runs a command on it.
Result<Config> gcloud_script(const Slice& slice, const GcloudOptions& options = {});

/// What jobset_manifest() takes.
struct JobSetOptions {
  std::string name = "tpu-job";
  std::string image = {};  ///< If empty, a public one with Python.
  int num_slices = 1;
  std::string placement_policy = {};      ///< The workload policy of the node pool.
  std::vector<std::string> command = {};  ///< If empty, a smoke test.
  ExtraVariables extra_variables = {};
};

/// write_config() for "jobset", with its most common settings.
Result<Config> jobset_manifest(const Slice& slice, const JobSetOptions& options = {});

/// What slurm_script() takes beside the job.
struct SlurmOptions {
  std::string name = "tpu-job";
  std::vector<std::string> command = {};  ///< If empty, the script's own arguments.
};

/// An sbatch script around `tputopo exec`. Slurm picks the hosts, so `job` has none.
Result<Config> slurm_script(const JobSpec& job, const SlurmOptions& options = {});

/// What accelerate_config() takes. All but the first are for the pod launcher.
struct AccelerateOptions {
  bool tpu_use_cluster = false;
  std::string name = {};
  std::string zone = {};
  std::vector<std::string> vms = {};
  ExtraVariables extra_variables = {};
};

/// A config file for `accelerate launch`.
Result<Config> accelerate_config(const Slice& slice, const AccelerateOptions& options = {});

/// The devices and num_nodes to tell Lightning, as YAML or as a line of JSON.
Config lightning_config(const Slice& slice, bool as_json = false);

/// What to know before ordering a slice: its caveat, and the other layout if it has one.
Notices notices_about(const Slice& slice);

TPUTOPO_END_NAMESPACE
