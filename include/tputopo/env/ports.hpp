// The ports that a plan hands out on each host.
#pragma once

#include <cstddef>
#include <string_view>

#include "tputopo/core/fixed_list.hpp"
#include "tputopo/core/hosts.hpp"

TPUTOPO_BEGIN_NAMESPACE

/// A port that a profile lets you move. Defaults are the launchers' own.
enum class Port {
  base,             ///< The first of the runtime's ports on each host.
  mesh_service,     ///< XRT's mesh service.
  service,          ///< XRT's TPU server.
  master,           ///< torch.distributed's store.
  megascale,        ///< The first multislice port.
  metrics,          ///< The first of the runtime's metrics ports.
  jax_coordinator,  ///< JAX's coordination service.
};

namespace detail {

struct PortNames {
  std::string_view name;
  std::string_view in_prose;
};

// In the order of Port.
inline constexpr PortNames port_names[] = {
    {"base", "base port"},
    {"mesh-service", "mesh service port"},
    {"service", "service port"},
    {"master", "master port"},
    {"megascale", "megascale port"},
    {"metrics", "metrics port"},
    {"jax-coordinator", "JAX coordinator port"},
};

inline constexpr std::size_t port_kinds = std::size(port_names);

constexpr std::string_view in_prose(Port port) { return port_names[static_cast<std::size_t>(port)].in_prose; }

enum class Listener { each_host, elsewhere };

class PortClaims {
 public:
  constexpr void claim(Port kind, int first, int count, Listener listener) {
    claims_.push_back({kind, first, first + count - 1, listener == Listener::each_host});
  }

  [[nodiscard]] constexpr bool has(Port kind) const {
    bool found = false;
    for (const Claim& claim : claims_) found = found || claim.kind == kind;
    return found;
  }

  [[nodiscard]] constexpr bool covers(int port, int count = 1) const {
    bool found = false;
    for (const Claim& claim : claims_) found = found || (claim.first < port + count && port <= claim.last);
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
    return std::nullopt;
  }

 private:
  struct Claim {
    Port kind = Port::base;
    int first = 0;
    int last = 0;
    bool shared = true;
  };

  static constexpr Text<60> text_of(const Claim& claim) {
    Text<60> text{"the ", in_prose(claim.kind)};
    if (claim.last == claim.first) text.write({" ", claim.first});
    if (claim.last != claim.first) text.write({" range ", claim.first, " to ", claim.last});
    return text;
  }

  FixedList<Claim, port_kinds> claims_;
};

}  // namespace detail

/// Every Port.
inline constexpr auto all_ports = detail::enumerators<Port, detail::port_kinds>();

/// The port's name on the command line, less its "-port": "base", "jax-coordinator".
constexpr std::string_view name_of(Port port) {
  return detail::port_names[static_cast<std::size_t>(port)].name;
}

TPUTOPO_END_NAMESPACE
