// The messages of TPU jobs that the check knows. docs/findings.md gives the reports that these come from.
#pragma once

#include <string_view>

#include "tputopo/version.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

struct LogMessage {
  /// What it shows of the worker that prints it. culprit.cpp weighs these.
  enum class Role {
    // A fault of its own, unless the worker goes on after it.
    fails,
    crashes,  ///< Any program says this, so it counts only beside other logs.
    raises,   ///< The same, and its exception may be how a victim ends.
    // A fault of its own that it goes on with.
    strays,
    // That it is a victim.
    waits,    ///< For another, unless it goes on after it.
    follows,  ///< Its own wait for another has failed.
    // Nothing, because the culprit says it too.
    blames,    ///< The coordinator's word on which tasks are at fault.
    echoes,    ///< That the whole job stops.
    grumbles,  ///< A job may run despite it.
  };
  /// What can be worked out from the rest of its lines, or what kind of wait it is.
  enum class Detail {
    nothing,
    mesh_product,
    mesh_axis,
    batch,
    peer,
    tasks,
    barrier,
    shutdown,
    start,
    coordinator
  };

  std::string_view fragment;
  std::string_view cause;
  std::string_view fix;
  Role role = Role::fails;
  /// If other programs say it too: what its line must also have, as alternatives with '|' between them.
  std::string_view beside = {};
  Detail detail = Detail::nothing;
  std::string_view unless = {};  ///< What its line must not have.

  [[nodiscard]] constexpr bool is_own_fault() const { return role <= Role::strays; }
  /// Whether the job is over, so that ordinary lines after it can only be those of another run.
  [[nodiscard]] constexpr bool is_final() const { return role >= Role::follows && role <= Role::echoes; }
};

using LogRole = LogMessage::Role;
using LogDetail = LogMessage::Detail;

inline constexpr std::string_view about_tpus = "TPU|tpu.|vfio|/dev/accel|iommu";
inline constexpr std::string_view together_fix =
    "check the logs of all workers with --together, which names the one that failed first";
inline constexpr std::string_view product_cause = "the axes of the mesh do not multiply to the devices";
inline constexpr std::string_view product_fix = "change the mesh; `tputopo mesh` shows what fits a slice";
inline constexpr std::string_view batch_cause = "the batch is no multiple of its shards";
inline constexpr std::string_view batch_fix = "change the batch, or move devices to another axis of the mesh";
inline constexpr std::string_view memory_fix =
    "use a smaller batch, shard more, or take a larger slice; examples/will_it_fit.py compiles with no TPU";
inline constexpr std::string_view array_cause = "one array does not fit on a chip";
inline constexpr std::string_view cpu_cause = "it found no TPU that it can use, so it runs on the CPU";
inline constexpr std::string_view cpu_fix =
    "install jax[tpu], and set JAX_PLATFORMS=tpu so that JAX says why it fails; `tputopo doctor` checks the "
    "host";
inline constexpr std::string_view traceback_words = "Traceback (most recent call last)";
inline constexpr std::string_view lost_coordinator = "it has lost worker 0, where JAX's coordinator runs";
inline constexpr std::string_view hardware_fix =
    "start the job again; if it is the same host each time, replace that host";
inline constexpr std::string_view box_cause = "a slice's hosts and chips must form a box, and these do not";
inline constexpr std::string_view box_fix =
    "choose hosts by their position, as --subslice does with a worker map; other bounds do not help";
inline constexpr std::string_view lock_cause =
    "only one process may load libtpu, and a live one holds the lock, or another user's lock file remains";
inline constexpr std::string_view lock_fix =
    "stop the holder, which `tputopo doctor` names, and remove /tmp/libtpu_lockfile only if there is none; "
    "the split "
    "profile shares a host";
inline constexpr std::string_view holder_fix =
    "stop the process that has the device, which `tputopo doctor` names";

/// That a worker waits for another is no news once that other has been named.
constexpr bool is_told_only_with_no_culprit(const LogMessage& message) {
  return message.role == LogRole::follows || message.role == LogRole::echoes ||
         (message.role == LogRole::waits && message.fix == together_fix);
}

inline constexpr LogMessage log_messages[] = {
    // libtpu, at start-up.
    {"initialization is taking more than",
     "a slice waits for all its hosts, and some did not start",
     "start the program on every worker, or run one host alone with the split profile",
     LogRole::waits,
     {},
     LogDetail::start},
    {"Failed to establish SliceBuilder grpc channel",
     "the peer that it names is not listening",
     "start every worker, and check the host list, port 8471 and that all have one libtpu",
     LogRole::waits,
     {},
     LogDetail::start},
    {"worker addresses, got",
     "the process bounds need more addresses than TPU_PROCESS_ADDRESSES has; on Kaggle it is 'local'",
     "unset TPU_PROCESS_ADDRESSES and CLOUD_TPU_TASK_ID, or give an address for each process"},
    {"Could not find SliceBuilder port",
     "the metrics server cannot find this process in the address list, which alone can be harmless",
     "if the job fails, unset TPU_PROCESS_ADDRESSES and CLOUD_TPU_TASK_ID", LogRole::grumbles},
    {"Invalid task id specified by", "an id must be the host's index in the list, not the VM's own number",
     "number the workers from 0"},
    {"unexpected worker hostname",
     "an entry of TPU_WORKER_HOSTNAMES has a port, or is the text of a failed look-up",
     "set it to bare hosts"},
    {"ERROR: Illegal value",
     "libtpu made a flag of a TPU variable or of LIBTPU_INIT_ARGS, and exits on its value",
     "check the environment of that process; the flag that the line names tells which variable"},
    {"ERROR: Unknown command line flag",
     "LIBTPU_INIT_ARGS has a flag that this libtpu does not know, so it exits",
     "remove the flag that the line names, or install the libtpu that has it"},
    {"could not determine TPU worker hostnames",
     "neither the variables nor the metadata server gave the hosts",
     "export the variables that `tputopo env` prints"},
    {"does not match the topology, expected", "the visible chips were narrowed, and the bounds were not",
     "set both, as the split profile does"},
    {"duplicate coordinate assignment", "the pair of chips lies along the other axis",
     "swap the bounds 1,2,1 and 2,1,1"},
    {"Mesh build was incomplete", box_cause, box_fix},
    {"any 2x2 corner", box_cause, box_fix},
    {"index_on_host() == i",
     "the visible chips span two PCI roots or, with all visible, the v6e host is faulty",
     "take the four chips of one root, or replace the host"},
    {"START_SESSION failed",
     "two chips of a v6e host do not start as a job; on tpu7x a link or a machine is bad",
     "use one chip or all, or other hosts"},
    {"already in use by", lock_cause, lock_fix, LogRole::fails, about_tpus},
    {"multi-process lockfile", lock_cause, lock_fix},
    {"Device or resource busy", "another process has the chip's vfio group, often a parent that imported JAX",
     holder_fix, LogRole::fails, about_tpus},
    {"Failed to acquire a TPU device node", "another process has the chip's vfio group", holder_fix},
    {"): Operation not permitted",
     "that usually means another process has the chip, not that a file mode is wrong", holder_fix,
     LogRole::fails, "(/dev/accel"},
    {"Couldn't mmap: Resource temporarily", "the limit on locked memory is too low",
     "raise it; a container needs IPC_LOCK and SYS_RESOURCE"},
    {"Failed to get global TPU topology",
     "no chip is usable: a container that was given none, a generic image on v6e, a visible index that is "
     "not there, "
     "or a libtpu that does not match",
     "give a container --privileged, or --device for each node (/dev/accelN up to v4); `tputopo doctor` "
     "checks the "
     "rest"},
    {"Failed to connect to [::]:8353", "libtpu cannot reach the host's agent",
     "give a container --network=host, and keep GKE's VBAR_CONTROL_SERVICE_URL; on a VM, start "
     "tpu-runtime.service"},
    {"Could not open the log file '/tmp/tpu_logs", "that folder is another user's",
     "set TPU_LOG_DIR, or run `sudo chmod 1777 /tmp/tpu_logs`", LogRole::grumbles},
    {"Failed to retrieve credentials from the Google Metadata Server",
     "the pod cannot get its service account's token",
     "check Workload Identity, and that the node's metadata server is up"},
    {"No jellyfish device found", "no TPU is attached or visible",
     "check that the machine has one on its PCI bus, and its /dev/accel or /dev/vfio nodes"},
    {"coordinator_address should be defined",
     "JAX detected no cluster, as when the metadata server is skipped and there is no host list",
     "set TPU_WORKER_HOSTNAMES and TPU_WORKER_ID"},
    {"/computeMetadata/v1/instance/attributes",
     "the framework asked the metadata server for the slice, and got no answer",
     "if this host has none, start the job with `tputopo exec --no-metadata`; a container needs "
     "--network=host",
     LogRole::fails, "Error|failed"},
    {"does not match with the expected instances",
     "Pathways workers that lack the slice's name and bounds come up unwrapped",
     "set those variables, or upgrade GKE"},

    // The platform.
    {"argument list too long",
     "a variable is past Linux's 128 KiB, as the addresses of a large JobSet can be",
     "shorten the names of the JobSet and its job", LogRole::fails, "exec "},
    {"with placement policy is not supported", "a multi-host tpu7x pool needs a workload policy",
     "create one, as `tputopo config node-pool` does"},
    {"Memory cgroup out of memory", "the host's memory ran out, not the chips'",
     "raise the container's limit, or load and checkpoint less at once"},

    // Frameworks.
    {"Falling back to cpu", cpu_cause, cpu_fix, LogRole::strays, "TPU"},
    {"falling back to CPU", cpu_cause, cpu_fix, LogRole::strays, "TPU"},
    {"PJRT_DEVICE=CPU", cpu_cause,
     "install torch_xla[tpu] and set PJRT_DEVICE=TPU; `tputopo doctor` checks the host", LogRole::strays,
     "Defaulting to"},
    {"Pallas TPU requires a", "libtpu is too old for this jax",
     "install both at once, with `pip install -U 'jax[tpu]'`"},
    {"Unsupported nprocs", "torch_xla's spawn takes only 1 or None",
     "pass nprocs=None, which uses every device of the host"},
    {"must have the same product", product_cause, product_fix, LogRole::fails, "logical_shape",
     LogDetail::mesh_product},
    {"the product of ", product_cause, product_fix, LogRole::fails,
     "of mesh_shape|of dcn_mesh_shape|ICI parallelism|DCN parallelism", LogDetail::mesh_product, "{"},
    {"Failed to find assignment for logical_axis_index",
     "the mesh would have to split a physical axis",
     "change that size, or pass allow_split_physical_axes=True",
     LogRole::fails,
     {},
     LogDetail::mesh_axis},
    {"jax_devices=[", "the chosen devices form no box",
     "pick devices that fill a box of neighbouring chips, or reshape their list into the mesh yourself",
     LogRole::fails, "] dims="},
    {"should be divisible by", batch_cause, batch_fix, LogRole::fails, "but it is equal to",
     LogDetail::batch},
    {"must be divisible by number of replicas", batch_cause, batch_fix, LogRole::fails, {}, LogDetail::batch},
    {" is partitioned ", batch_cause, batch_fix, LogRole::fails, "the dimension size", LogDetail::batch,
     "f\""},
    {"Ran out of memory", "the compiled program does not fit on a chip", memory_fix, LogRole::fails,
     "hbm|HBM"},
    {"would exceed memory", array_cause, memory_fix, LogRole::fails, "Allocation (size="},
    {"Attempting to allocate", array_cause, memory_fix, LogRole::fails, "HBM|hbm|That was not possible"},
    {"Attempting to reserve", "the program does not fit beside what the chip already holds", memory_fix,
     LogRole::fails, "HBM|hbm|That was not possible"},

    // Any program.
    {"Fatal Python error", "crashed", "read its stack", LogRole::crashes, {}, LogDetail::nothing, "Aborted"},
    {"Segmentation fault", "crashed", "run it with `python -X faulthandler`", LogRole::crashes},
    {" Killed  ", "was killed", "look for a lack of host memory, in dmesg", LogRole::crashes, ": line "},
    {"can't open file", "could not open its script", "copy the code to every worker", LogRole::raises,
     "python"},
    {": command not found", "could not find a command", "install it on every worker", LogRole::raises},
    {traceback_words, "raised an exception", "read its traceback", LogRole::raises},
    {"KeyboardInterrupt", "it was stopped by hand", together_fix, LogRole::echoes},

    // The doctor, where its snapshot was meant to be.
    {"tputopo: command not found", "a host does not have the command",
     "copy it to every worker, as docs/embedding.md shows"},
    {"CHIP  ADDRESS", "this is the doctor's table, not its snapshot", "add --format json to the doctor",
     LogRole::grumbles, "HOLDER"},

    // Hardware, and hangs of a running job.
    {"HBM ECC uncorrectable error", "a chip's memory is faulty", hardware_fix},
    {"Fatal TPU PCIe bus error", "a chip has lost its link to the host", hardware_fix},
    {"FATAL ERROR !!!! observed errors are", "a chip has halted, for the reason that follows", hardware_fix},
    {"SLICE_FAILURE_CHIP_DRIVER_ERROR", "a chip of the slice has failed", hardware_fix, LogRole::waits},
    {"SLICE_FAILURE_INIT_ERROR", "the slice could not set up its links", hardware_fix, LogRole::waits},
    {"SLICE_FAILURE_WORKER_UNAVAILABLE", "a worker of the slice has gone", together_fix, LogRole::waits},
    {"SLICE_FAILURE_FLAPPING_TASK_ERROR", "one worker was started again while the others ran",
     "restart all workers of a slice together", LogRole::waits},
    {"likely caused by bad TPU", "Megascale blames a chip, which its report names", hardware_fix,
     LogRole::waits},
    {"a networking issue", "Megascale blames the network between the slices",
     "check the hosts that its report names", LogRole::waits, "Megascale"},
    {"running different modules", "the workers are in different compiled programs",
     "make every worker take the same path through the code", LogRole::waits, "Megascale"},
    {"inconsistent HLO module", "the workers compiled one function differently",
     "look for what differs between workers when they trace it, such as the order of a set", LogRole::waits},
    {"data input stall", "some workers wait for their input",
     "check the data loader of the hosts that it names", LogRole::waits, "Megascale"},
    {"Timeout from watchdog 'step-timebomb'", "a step took longer than its limit", together_fix,
     LogRole::echoes},
    {"Wait timeout on sflag", "a chip waited in vain for another", together_fix, LogRole::follows},
    {"Megascale hang detected", "a transfer between slices did not end",
     "read the digest in the log of worker 0 of slice 0, which needs TPU_STDERR_LOG_LEVEL=2 or less",
     LogRole::echoes},
    {"Some workers have halted with an unrecoverable error", "another worker has failed", together_fix,
     LogRole::echoes},
    {"Aborting the coordinator as an unrecoverable error", "another worker has failed", together_fix,
     LogRole::echoes},
    {"PRE_STOP_SESSION_BARRIER timed out", "another worker did not stop with the rest", together_fix,
     LogRole::follows},
    {"detected TPU session error from worker",
     "another worker failed first",
     "read that worker's log",
     LogRole::waits,
     {},
     LogDetail::peer},
    {"lost connection from worker with address",
     "another worker has gone",
     "read that worker's log",
     LogRole::waits,
     {},
     LogDetail::peer},

    // Pathways.
    {"Unable to establish connection to ifrt_proxy server",
     "the Pathways proxy is not up, or not at that address",
     "check its container's log, and JAX_BACKEND_TARGET"},
    {"failed to agree on the protocol version", "jax and the Pathways images are too far apart",
     "use the images that are tagged for this jax"},
    {"allows to fit only", "Kueue finds room for only some of the slices",
     "free capacity, or ask for fewer slices", LogRole::fails, "slice"},
    {"unable to acquire any slices", "no Pathways worker has reached the resource manager",
     "check that the workers run, and can resolve the head's name"},
    {"lost connection to peer at", "another worker has gone", together_fix, LogRole::follows},

    // JAX's coordination service, as 0.6 and 0.12 word it.
    {"(stopped sending heartbeats)", "stopped sending heartbeats", {}, LogRole::blames, {}, LogDetail::tasks},
    {" heartbeat timeout",
     "stopped sending heartbeats",
     {},
     LogRole::blames,
     "task:|Task ",
     LogDetail::tasks},
    {" unexpectedly tried to connect with a different incarnation",
     "was started again while the others ran",
     {},
     LogRole::blames,
     {},
     LogDetail::tasks},
    {"Barrier timed out",
     "did not come to a barrier at which the others waited",
     {},
     LogRole::blames,
     {},
     LogDetail::barrier,
     "Shutdown::"},
    {"Barrier timed out",
     "left its work while the others were still at theirs",
     {},
     LogRole::blames,
     "Shutdown::",
     LogDetail::shutdown},
    {"CoordinationService/RegisterTask",
     "it waited at start-up, and not every worker came",
     "start the program on every worker, each with the same host list",
     LogRole::follows,
     {},
     LogDetail::start},
    {"CoordinationService/Heartbeat",
     lost_coordinator,
     together_fix,
     LogRole::echoes,
     {},
     LogDetail::coordinator},
    {"Either the leader task was preempted",
     lost_coordinator,
     together_fix,
     LogRole::echoes,
     {},
     LogDetail::coordinator},
    {"Error polling RPC failed", lost_coordinator, together_fix, LogRole::waits, {}, LogDetail::coordinator},
    {"gloo/transport/", "a collective on the CPU has lost a peer", together_fix, LogRole::follows,
     "by peer|Timed out|timeout|Connection refused"},
    {"Terminating process because the JAX distributed service", "another worker has failed, or never started",
     together_fix, LogRole::echoes},
    {"Polled an error from coordination", "another worker has failed", together_fix, LogRole::echoes},
};

}  // namespace detail
TPUTOPO_END_NAMESPACE
