// The output of `gcloud compute tpus tpu-vm describe`, for the hosts reader and for `check`.
#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "syntax/tree.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// The keys of one TPU.
struct Description {
  std::map<std::string_view, Node> values;

  Node operator[](std::string_view key) const;
};

/// Outputs that were appended to one file read as one mapping, so a key that repeats starts the next TPU.
std::vector<Description> descriptions_in(const Node& mapping);

/// A worker has an endpoint on each of the networks, and its first is the one to use.
std::vector<Node> worker_endpoints(const Node& endpoints, const Node& networks);

}  // namespace detail
TPUTOPO_END_NAMESPACE
