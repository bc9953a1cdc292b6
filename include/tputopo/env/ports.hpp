// The ports that a plan hands out on each host.
#pragma once

#include <cstddef>
#include <string_view>

#include "tputopo/core/fixed_list.hpp"
#include "tputopo/core/hosts.hpp"
#include "tputopo/env/job.hpp"

namespace tputopo::detail {

// In the order of Port.
inline constexpr std::string_view port_names[port_kinds] = {
    "base port",      "mesh service port", "service port",        "master port",
    "megascale port", "metrics port",      "JAX coordinator port"};

constexpr std::string_view name_of(Port port) { return port_names[static_cast<std::size_t>(port)]; }

class PortClaims {
 public:
  /// `shared` is false for a port on other machines than the job's hosts.
  constexpr void claim(Port kind, int first, int count, bool shared) {
    claims_.push_back({kind, first, first + count - 1, shared});
  }

  [[nodiscard]] constexpr bool has(Port kind) const {
    bool found = false;
    for (const Claim& claim : claims_) found = found || claim.kind == kind;
    return found;
  }

  [[nodiscard]] constexpr bool covers(int port) const {
    bool found = false;
    for (const Claim& claim : claims_) found = found || (claim.first <= port && port <= claim.last);
    return found;
  }

  [[nodiscard]] constexpr MaybeError validate() const {
    for (std::size_t i = 0; i < claims_.size(); ++i) {
      const Claim& claim = claims_[i];
      if (claim.last > highest_port) {
        return Error{ErrorCode::invalid_port,
                     {text_of(claim), " runs past ", highest_port, "; start at ",
                      highest_port - (claim.last - claim.first), " or lower"}};
      }
      for (std::size_t j = 0; j < i; ++j) {
        const Claim& other = claims_[j];
        if (claim.shared && other.shared && claim.first <= other.last && other.first <= claim.last) {
          return Error{ErrorCode::port_collision,
                       {text_of(claim), " collides with ", text_of(other), "; move one of them"}};
        }
      }
    }
    return none;
  }

 private:
  struct Claim {
    Port kind = Port::base;
    int first = 0;
    int last = 0;
    bool shared = true;
  };

  static constexpr Text<60> text_of(const Claim& claim) {
    Text<60> text{"the ", name_of(claim.kind)};
    if (claim.last == claim.first) text.write({" ", claim.first});
    if (claim.last != claim.first) text.write({" range ", claim.first, " to ", claim.last});
    return text;
  }

  FixedList<Claim, port_kinds> claims_;
};

}  // namespace tputopo::detail
