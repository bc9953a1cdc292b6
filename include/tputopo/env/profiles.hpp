// The table of profiles. A new one is a file in profiles/, an enumerator of Profile and a line here.
#pragma once

#include <cstddef>
#include <string_view>

#include "tputopo/env/profiles/host.hpp"
#include "tputopo/env/profiles/pjrt.hpp"
#include "tputopo/env/profiles/split.hpp"
#include "tputopo/env/profiles/torch_tpu.hpp"
#include "tputopo/env/profiles/xrt.hpp"

namespace tputopo {
namespace detail {

// In the order of Profile.
inline constexpr ProfileSpec profile_table[] = {
    host_profile, pjrt_profile, xrt_profile, xrt_node_profile, torch_tpu_profile, split_profile,
};

constexpr const ProfileSpec& spec_of(Profile profile) {
  return profile_table[static_cast<std::size_t>(profile)];
}

}  // namespace detail

/// The profile's name on the command line: "pjrt", "xrt-node".
constexpr std::string_view name_of(Profile profile) { return detail::spec_of(profile).name; }

/// The profile of that name.
constexpr Result<Profile> parse_profile(std::string_view name) {
  Text<120> names;
  for (const detail::ProfileSpec& spec : detail::profile_table) {
    if (spec.name == name) return spec.id;
    names.write({names.empty() ? "" : ", ", spec.name});
  }
  return Error{ErrorCode::unsupported,
               {"there is no profile ", detail::Quoted{name}, "; choose from ", names}};
}

}  // namespace tputopo
