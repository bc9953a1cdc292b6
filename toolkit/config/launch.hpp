// From a slice that exists to a job on all its hosts: the part that the scripts of gcloud and gce share.
#pragma once

#include "config/script.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// How a script reaches its hosts. It has the names that gcloud takes in $targets, each a host or a slice.
struct HostAccess {
  std::string ssh;  ///< A command for the target "$1", without its --command.
  std::string scp;  ///< One that copies "$archive" there.
  /// A word of the host's shell for its worker, as `check --together` reads it. "$2" counts the targets.
  std::string_view worker;
  int own_attempts;  ///< How often gcloud itself tries to connect.
};

/// Writes what must stand before anything is billed: it packs the folder, and then claims the resources.
void prepare_launch(const Slice& slice, const ConfigOptions& options, const HostAccess& access,
                    const std::vector<Resource>& resources, Script& script,
                    std::string_view delete_flags = {});

/// Writes the steps on the hosts: the copy, the set-up, the smoke test and the command.
void write_launch(const Slice& slice, const ConfigOptions& options, Script& script, Config& config);

}  // namespace detail
TPUTOPO_END_NAMESPACE
