// Macros that system headers define, ahead of the include. Standard headers that they would break come first.
#include <optional>
#include <string>
#include <vector>

// NOLINTBEGIN(readability-identifier-naming)
#define min(a, b) broken
#define max(a, b) broken
#define check(condition) broken
#define verify(condition) broken
#define require(condition, label) broken
#define major(device) broken
#define minor(device) broken
// NOLINTEND(readability-identifier-naming)

#include <tputopo/topology.hpp>

static_assert((tputopo::check)(tputopo::Cluster{"v4-8"}).ok());

int hosts_of_other_unit() { return tputopo::parse("v3-64")->hosts(); }
