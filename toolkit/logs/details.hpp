// What can be worked out from the numbers in a message.
#pragma once

#include <string>
#include <vector>

#include "logs/facts.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// Such as "a batch of 8 or 16 divides"; empty if the message has no numbers to work with.
std::string answer_to(const LoggedMessage& logged);

inline bool has_detail_in_text(const LogMessage& message) {
  return message.detail != LogDetail::nothing && message.detail < LogDetail::start;
}

/// Whether a mesh was refused because the framework has one device, as it does on a CPU.
bool has_one_device(const LoggedMessage& logged);

/// Those that a message about heartbeats or an incarnation names. Tasks are numbered over all slices.
std::vector<int> tasks_blamed_in(const LoggedMessage& logged);

/// A barrier of JAX's coordinator that timed out.
struct Barrier {
  int reached;
  int tasks;
  int first;                ///< The task that came first.
  std::vector<int> absent;  ///< Some of those that did not come.
};
std::optional<Barrier> barrier_in(const LoggedMessage& logged);

}  // namespace detail
TPUTOPO_END_NAMESPACE
