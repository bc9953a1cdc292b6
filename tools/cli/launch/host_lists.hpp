// Host lists as people have them. The plan validates the hosts themselves.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tputopo/slice/facts.hpp"

namespace tputopo::cli {

/// A comma list of hosts, or of the name:id:address triples of `worker-network-endpoints`.
std::vector<std::string> hosts_of_list(std::string_view list);

/// Such lists on any number of lines, an MPI hostfile, or the output of `gcloud compute tpus tpu-vm
/// describe`.
std::vector<std::string> hosts_of_file(std::string_view text, std::string_view name, const Slice& slice);

/// `pattern` with {slice} and {worker} filled in, for every host of the job.
std::vector<std::string> hosts_of_pattern(std::string_view pattern, int slices, int hosts_per_slice);

}  // namespace tputopo::cli
