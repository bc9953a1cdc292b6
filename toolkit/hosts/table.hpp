// The readers behind read_hosts(), and what they share.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tputopo/core/concat.hpp"
#include "tputopo/toolkit/hosts.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// No job has more hosts than a plan can hold.
inline constexpr std::size_t most_hosts = std::size_t{1} << 21U;

HostList read_host_table(std::string_view text, std::string_view name);

bool is_private_address(std::string_view host);
/// Adds a warning that names the hosts for each doubt that a plan would have, or for those with one code.
void warn_of_mistakes(const Words& hosts, Notices& notices, std::string_view only_code = {});

/// Adds the names that "tpu-[01-04,07]" (Slurm) or "w[0:3]" (Ansible) stands for; any other name as it is.
void expand_ranges(std::string_view pattern, std::vector<std::string>& names);

/// The output of `gcloud compute tpus tpu-vm describe`, for one slice or several.
bool is_description(std::string_view text);
HostList read_descriptions(std::string_view text, std::string_view name);

}  // namespace detail
TPUTOPO_END_NAMESPACE
