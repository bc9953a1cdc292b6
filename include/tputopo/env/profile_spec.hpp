// All that tells one profile from another. Each profile fills one in, in its own file.
#pragma once

#include <cstddef>
#include <string_view>

#include "tputopo/core/result.hpp"
#include "tputopo/env/job.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

class PlanBuilder;

struct ProfileSpec {
  /// It refuses what the profile cannot do; otherwise it gives the processes on each host.
  using CountProcesses = Result<int> (*)(const JobSettings&);
  using Write = void (*)(PlanBuilder&);

  // g++ 9 cannot evaluate the table of profiles if this is an aggregate.
  constexpr ProfileSpec(Profile profile, std::string_view its_name, CountProcesses count, Write write_block)
      : id(profile), name(its_name), processes_per_host(count), write(write_block) {}

  Profile id;
  std::string_view name;
  CountProcesses processes_per_host;
  Write write;

  bool multislice = false;
  bool subslices = false;
  /// It can run on chosen chips of a host.
  bool parts = false;
  /// Its ranks follow the positions of the hosts, where a worker map gives those.
  bool ranks_by_position = false;
  /// Its processes are separate jobs on chips of one host, so it needs no list of hosts.
  bool independent_jobs = false;
  /// A host is named even when it is alone.
  bool needs_lone_host = false;
  /// The TPUs are other machines than the hosts.
  bool service_hosts = false;
  /// Names that no extra variable may have, comma separated.
  std::string_view reserved_names = {};
  /// In the order of Port; 0 for one that the profile never uses.
  int default_ports[port_kinds] = {};

  constexpr void uses(Port kind, int by_default) {
    default_ports[static_cast<std::size_t>(kind)] = by_default;
  }
  [[nodiscard]] constexpr int default_port(Port kind) const {
    return default_ports[static_cast<std::size_t>(kind)];
  }
};

}  // namespace detail
TPUTOPO_END_NAMESPACE
