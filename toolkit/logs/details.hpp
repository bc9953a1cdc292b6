// What can be worked out from the numbers in a message.
#pragma once

#include <string>
#include <vector>

#include "logs/facts.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// Such as "a batch of 8 or 16 divides"; empty if the message has no numbers to work with.
std::string answer_to(const LoggedMessage& logged);

/// The tasks that a message blames, numbered over all slices.
std::vector<int> tasks_blamed_in(const LoggedMessage& logged);

}  // namespace detail
TPUTOPO_END_NAMESPACE
