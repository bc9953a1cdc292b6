// Whether a host can join its slice. docs/hangs.md says what is read, and why.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tputopo/toolkit/checks.hpp"

TPUTOPO_BEGIN_NAMESPACE

/// The version of schemas/host.schema.json that this release writes. It reads this one and all before it.
inline constexpr int snapshot_version = 2;

/// A process that has something open.
struct HostProcess {
  int pid = 0;
  std::string program;      ///< Its name alone, never its command line; empty if it is not known.
  std::string script = {};  ///< For Python, the base name of its script, or its module. Never an argument.
  std::optional<int> age_seconds = {};
  std::string state = {};  ///< As in /proc/PID/stat, where "T" is stopped and "Z" is defunct.
  std::optional<int> parent = {};
};

/// An empty list means that nobody does; no list means that it is not known.
using Holders = std::optional<std::vector<HostProcess>>;

/// Whether this user may read and write a path.
enum class Access { unknown, usable, denied, missing };

/// "unknown", "usable", "denied" or "missing".
std::string_view name_of(Access access);

/// One PCI function of a chip. tpu7x has two to a chip, and the others one.
struct ChipFunction {
  std::string address;                     ///< "0000:00:04.0"
  std::optional<std::string> driver = {};  ///< Empty if none is bound; none if sysfs shows no drivers at all.
  std::string node = {};                   ///< "/dev/vfio/3"; empty if it has none.
  Access access = Access::unknown;
  Holders holders = {};
};

struct HostChip {
  std::string address;  ///< "0000:00:04"
  std::optional<int> numa_node = {};
  std::vector<ChipFunction> functions = {};
};

/// A TCP port that TPU jobs use, on which something listens.
struct OpenPort {
  int port = 0;
  Holders holders = {};
};

/// All that the doctor reads of one host. What could not be read has no value, or is empty text.
struct HostSnapshot {
  std::string name;
  std::string kernel = {};

  /// By PCI id, and empty with no chip. A host with several has them all, with " and " between them.
  std::string generation = {};
  std::vector<HostChip> chips = {};        ///< In the order of their addresses.
  std::vector<std::string> tpu_like = {};  ///< The addresses of functions that no framework counts.

  Access lock_file = Access::unknown;  ///< /tmp/libtpu_lockfile
  Holders lock_holders = {};
  Access log_folder = Access::unknown;  ///< /tmp/tpu_logs, or TPU_LOG_DIR.
  std::optional<std::vector<OpenPort>> ports = {};
  /// The limit in KiB; -1 if there is none, or if the process may lift it.
  std::optional<long long> locked_memory_kib = {};
  std::string huge_pages = {};  ///< "always", "madvise" or "never".

  std::optional<Slice> given_slice = {};
  /// What detect() says, or else why it fails.
  std::optional<Slice> detected_slice = {};
  std::string detection_error = {};
  std::optional<int> worker = {};
  std::optional<int> slice_id = {};
  std::optional<int> num_slices = {};
  std::string hosts = {};  ///< With commas; empty where `variables` has the list.
  /// The TPU variables of the environment, and no others.
  std::map<std::string, std::string> variables = {};

  Access vfio_container = Access::unknown;  ///< /dev/vfio/vfio, through which each numbered node is used.
  /// The processes that are connected to a JAX coordinator, as one is while it waits for the other hosts.
  Holders coordinator_clients = {};
  /// The TPU variables that job() was started with, if this user may read them.
  std::optional<std::map<std::string, std::string>> job_variables = {};

  /// The oldest process that has a chip or the lock, or else the oldest client of a coordinator; null if
  /// none.
  [[nodiscard]] const HostProcess* job() const;

  /// The slice that the host is held to: the one given, in the platform's shape if it is the same slice.
  [[nodiscard]] std::optional<Slice> slice() const;
};

/// Reads this host, and asks detect() for its place. It opens no device and writes nothing. `root` is the
/// folder that has sys, proc, dev and tmp, and the only failure is that it is no folder.
Result<HostSnapshot> observe_host(const std::optional<Slice>& slice = {}, std::string_view root = "/");

/// The findings about a host. It does no I/O, and fails only on a code in `ignore` that does not exist.
Result<FileReport> diagnose(const HostSnapshot& host, const std::vector<std::string>& ignore = {});

/// The snapshots in saved lines of `tputopo doctor --format json`, whatever else stands between them.
Result<std::vector<HostSnapshot>> read_snapshots(std::string_view text);

TPUTOPO_END_NAMESPACE
