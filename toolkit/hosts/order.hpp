// In which order the rows of a hosts file are the workers. It is never guessed: docs/launching.md gives the
// rule.
#pragma once

#include "hosts/rows.hpp"
#include "tputopo/toolkit/hosts.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// Sorts the rows by what says of itself that it numbers the slices or the workers, and records the slices in
/// `list`. It refuses such a column if it is not complete, and warns of one that only looks like it.
void put_in_worker_order(Table& table, HostList& list);

}  // namespace detail
TPUTOPO_END_NAMESPACE
