// The table of profiles. A new one is a file in profiles/, an enumerator of Profile and a line here.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "tputopo/env/profiles/host.hpp"
#include "tputopo/env/profiles/pjrt.hpp"
#include "tputopo/env/profiles/split.hpp"
#include "tputopo/env/profiles/torch_tpu.hpp"
#include "tputopo/env/profiles/xrt.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

// In the order of Profile.
inline constexpr ProfileSpec profile_table[] = {
    host_profile(), pjrt_profile(), xrt_profile(), xrt_node_profile(), torch_tpu_profile(), split_profile(),
};

constexpr const ProfileSpec& spec_of(Profile profile) {
  return profile_table[static_cast<std::size_t>(profile)];
}

constexpr bool profiles_stand_at_their_ids() {
  for (const ProfileSpec& spec : profile_table) {
    if (&spec != &spec_of(spec.id)) return false;
  }
  return true;
}

static_assert(profiles_stand_at_their_ids(), "the table must be in the order of Profile");

/// "host, pjrt or torch-tpu": the profiles that have a trait, for messages.
constexpr Text<120> profiles_with(bool ProfileSpec::*trait) {
  Text<120> names;
  std::string_view last;
  for (const ProfileSpec& spec : profile_table) {
    if (!(spec.*trait)) continue;
    if (!last.empty()) names.write({names.empty() ? "" : ", ", last});
    last = spec.name;
  }
  names.write({names.empty() ? "" : " or ", last});
  return names;
}

}  // namespace detail

/// Every Profile.
inline constexpr auto all_profiles = detail::enumerators<Profile, std::size(detail::profile_table)>();

/// The port that a profile uses unless it is moved; none if the profile has no such port.
constexpr std::optional<int> default_port(Profile profile, Port port) {
  const int number = detail::spec_of(profile).default_port(port);
  return number == 0 ? std::nullopt : std::optional<int>{number};
}

/// Whether the profile's processes are separate jobs, so that one may fail and the others go on.
constexpr bool runs_independent_jobs(Profile profile) { return detail::spec_of(profile).independent_jobs; }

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

TPUTOPO_END_NAMESPACE
