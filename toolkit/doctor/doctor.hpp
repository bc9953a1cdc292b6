// What the rest of the toolkit may ask of the reader of snapshots and its rules.
#pragma once

#include <string_view>
#include <vector>

#include "check/read/reading.hpp"
#include "check/rules/context.hpp"
#include "doctor/job_hosts.hpp"
#include "tputopo/toolkit/doctor.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

struct ObservedHost {
  HostSnapshot host;
  Position where;
  StatementId id;
};

/// All that one file has of snapshots.
struct HostFacts {
  std::vector<ObservedHost> hosts;
  std::vector<Position> broken = {};  ///< Where those start that are no JSON.
};

/// The offset of the first key that only a host's snapshot has, at or after `from`.
std::size_t find_snapshot(std::string_view text, std::size_t from = 0);

void read_host_snapshots(const SourceText& input, FileReading& file, HostFacts& facts);

/// With a `job`, what runs on each host is left to a comparison of all.
void check_hosts(const HostFacts& facts, RuleContext& context, JobHosts* job = nullptr);

}  // namespace detail
TPUTOPO_END_NAMESPACE
