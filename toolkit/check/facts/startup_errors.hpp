// The errors that a TPU's runtime prints at start-up. docs/findings.md gives the reports that these come
// from.
#pragma once

#include <string_view>

namespace tputopo::detail {

struct StartupError {
  std::string_view fragment;
  std::string_view cause;
  std::string_view fix;
};

inline constexpr std::string_view box_cause = "a slice's hosts and chips must form a box, and these do not";
inline constexpr std::string_view box_fix =
    "choose hosts by their position, as --subslice does with a worker map; other bounds do not help";
inline constexpr std::string_view lock_cause =
    "only one process may load libtpu, and a live one holds the lock, or another user's lock file remains";
inline constexpr std::string_view lock_fix =
    "stop the holder, and remove /tmp/libtpu_lockfile only if there is none; the split profile shares a host";
inline constexpr std::string_view holder_fix =
    "find the process that has the device in /proc/*/fd, and stop it";

inline constexpr StartupError startup_errors[] = {
    {"initialization is taking more than", "a slice waits for all its hosts, and some did not start",
     "start the program on every worker, or give one host its own block with the split profile"},
    {"Failed to establish SliceBuilder grpc channel", "the peer that it names is not listening",
     "start every worker, and check the host list, port 8471 and that all have one libtpu"},
    {"worker addresses, got",
     "the process bounds need more addresses than TPU_PROCESS_ADDRESSES has; on Kaggle it is 'local'",
     "unset TPU_PROCESS_ADDRESSES and CLOUD_TPU_TASK_ID, or give an address for each process"},
    {"Could not find SliceBuilder port",
     "the metrics server cannot find this process in the address list, which alone can be harmless",
     "if the job fails, unset TPU_PROCESS_ADDRESSES and CLOUD_TPU_TASK_ID"},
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
     "neither the variables nor the metadata server gave the hosts", "export the block of `tputopo env`"},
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
    {"already in use by", lock_cause, lock_fix},
    {"multi-process lockfile", lock_cause, lock_fix},
    {"Device or resource busy", "another process has the chip's vfio group, often a parent that imported JAX",
     holder_fix},
    {"/dev/accel0): Operation not permitted",
     "that usually means another process has the chip, not that a file mode is wrong", holder_fix},
    {"Couldn't mmap: Resource temporarily", "the limit on locked memory is too low",
     "raise it; a container needs IPC_LOCK and SYS_RESOURCE"},
    {"Failed to get global TPU topology",
     "no chip is usable: a generic image on v6e, a visible index that the container lacks, or a libtpu that "
     "does not match",
     "use the generation's runtime version, and count visible chips from 0"},
    {"No jellyfish device found", "no TPU is attached or visible",
     "check that the machine has one on its PCI bus, and its /dev/accel or /dev/vfio nodes"},
    {"coordinator_address should be defined",
     "JAX detected no cluster, as when the metadata server is skipped and there is no host list",
     "set TPU_WORKER_HOSTNAMES and TPU_WORKER_ID"},
    {"does not match with the expected instances",
     "Pathways workers that lack the slice's name and bounds come up unwrapped",
     "set those variables, or upgrade GKE"},
};

}  // namespace tputopo::detail
