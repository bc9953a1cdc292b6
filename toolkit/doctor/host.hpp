// What the rules on one host's snapshot share.
#pragma once

#include <optional>
#include <string>

#include "doctor/doctor.hpp"
#include "doctor/holders.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

struct HostCase {
  const HostSnapshot& host;
  Position where;
  std::optional<Slice> slice;
  /// The generation that its chips are of; null with no chip, with several kinds, or with an unknown one.
  const GenerationRow* row;
  const EnvironmentFacts& variables;
  Findings& findings;
};

/// Their kind and number, their drivers and their nodes. False if there was nothing to hold them to.
bool check_chips(const HostCase& it);
/// The lock file and the ports. What runs is judged by report_holdings(), or beside the other hosts.
void check_holders(const HostCase& it, const Holdings& running);

/// What would keep a process that starts here from joining the other hosts, or from using the TPU at all.
void check_joining(const HostCase& it, bool variables_have_errors);
/// Limits, the kernel and the agent.
void check_setup(const HostCase& it);

}  // namespace detail
TPUTOPO_END_NAMESPACE
