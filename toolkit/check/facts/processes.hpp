// The programs that run on a slice, and their environments.
#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <tuple>
#include <vector>

#include "check/facts/hardware.hpp"
#include "tputopo/check/dump.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// What a program runs on.
struct Hardware {
  StatementId statement = npos;
  bool is_supplied = false;    ///< The caller's slice, which no file states.
  bool is_one_worker = false;  ///< The program is started on only one host of it.
};

/// True if all of a command's words are known, and else unknown: a further one may set anything.
using AllWordsKnown = Stated<bool>;

/// One run of MaxText, or of MaxDiffusion, which has the same keys.
struct MaxTextRun {
  enum class Program { trainer, reinforcement_learning, diffusion };

  Hardware on = {};
  StatementId compiled_for = npos;  ///< That of compile_topology.
  Program program = Program::trainer;
  std::vector<StatedText> settings = {};
  bool has_other_config = false;  ///< A file other than base.yml may set what the command does not.
  AllWordsKnown is_whole = {};

  auto values() { return std::tie(settings, is_whole); }
};

struct VllmRun {
  Hardware on;
  StatedNumber tensor;
  StatedNumber data;
  StatedNumber pipeline;
  bool uses_ray;  ///< Which could give it the devices of other pods too.
  bool has_copies_elsewhere;
  AllWordsKnown is_whole;
  bool is_alone = false;  ///< Its container runs no other program, such as one that joins Ray.

  auto values() { return std::tie(tensor, data, pipeline, is_whole); }
};

struct Torchrun {
  Hardware on;
  StatedNumber nodes;
  StatedNumber processes;  ///< Of each node.

  auto values() { return std::tie(nodes, processes); }
};

/// That of `tputopo config`.
struct SmokeTest {
  Hardware on;
  StatedNumber devices;  ///< Of one slice.

  auto values() { return std::tie(devices); }
};

struct AccelerateConfig {
  StatementId id;
  StatedText distributed_type;
  StatedNumber processes;
  StatedNumber machines;
  StatedNumber machine_rank;
  StatedText use_cluster;

  auto values() { return std::tie(distributed_type, processes, machines, machine_rank, use_cluster); }
};

/// A `docker run` that asks for the TPU, or runs on a TPU VM.
struct ContainerRun {
  Hardware on;
  StatedText request;  ///< The word that asks, if any.
  bool has_accel_nodes = false;
  bool has_vfio_nodes = false;
  bool reaches_agent = false;
  bool has_vfio_container = false;  ///< /dev/vfio/vfio, through which the numbered nodes are used.
  StatedText gpus = {};

  auto values() { return std::tie(request, gpus); }
};

/// TPU_VISIBLE_CHIPS, in a pod's command that sets no bounds.
struct NarrowedChips {
  Hardware on;
  StatedText visible;

  auto values() { return std::tie(visible); }
};

/// How a variable differs between workers: by so much from each pod to the next, and from each slice to the
/// next.
struct Step {
  std::string_view variable;
  int per_pod;
  int per_slice;
};

/// The workers that get an environment, whatever carries it to them: a pod's `env`, ssh, docker or xpk.
struct Workers {
  enum class Which { not_stated, one, all };

  Which which = Which::not_stated;  ///< Of the hosts of a slice.
  StatementId slice = npos;
  StatedNumber slices = {};   ///< How many slices get it.
  std::size_t jobset = npos;  ///< Its other jobs may add slices.
  bool are_pods = false;
  bool get_more = false;         ///< From a file or a ConfigMap that could not be read.
  std::vector<Step> steps = {};  ///< The environment has the values of the last worker.

  explicit operator bool() const { return which != Which::not_stated; }
};

/// The variables of one process, or of each of some workers.
struct ProcessEnvironment {
  /// Whether something else may still add variables.
  enum class Completeness { whole, partial };

  Dump variables;
  Completeness completeness;
  Workers workers = {};
  StatedNumber addresses = {};  ///< How many libtpu says that it has, where it abridges the list.
  bool is_repeat = false;       ///< An earlier one in the file is of the same process.
  StatementId id = npos;
  // The rest is only for libtpu's summary.
  std::string worker = {};  ///< In words.
  StatedText build = {};
  StatedText abridged_list = {};

  auto values() { return std::tie(variables, workers.slices, addresses, build, abridged_list); }
};

}  // namespace detail
TPUTOPO_END_NAMESPACE
