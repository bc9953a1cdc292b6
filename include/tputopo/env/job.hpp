// Job: what a launcher asks for. Nothing is validated until it becomes a plan.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

#include "tputopo/slice/facts.hpp"

namespace tputopo {

/// Whose variables a block holds. docs/profiles.md describes each.
enum class Profile { host, pjrt, xrt, xrt_node, torch_tpu, split };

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

/// One environment variable.
struct Variable {
  std::string_view name;
  std::string_view value;
};

namespace detail {

inline constexpr std::size_t port_kinds = static_cast<std::size_t>(Port::jax_coordinator) + 1;

/// True for a temporary that owns what a view of it would point at.
template <class T>
inline constexpr bool is_dying_owner =
    !std::is_lvalue_reference_v<T> && !std::is_same_v<std::decay_t<T>, std::string_view> &&
    !std::is_pointer_v<std::decay_t<T>>;

/// A view of hosts: a comma list, or a contiguous container of any kind of string.
class HostList {
 public:
  constexpr HostList() = default;

  template <class Hosts>
  static constexpr HostList of(Hosts&& hosts) {
    static_assert(!is_dying_owner<Hosts>, "tputopo: a Job views its hosts, so keep them in a variable");
    HostList list;
    if constexpr (std::is_convertible_v<Hosts, std::string_view>) {
      list.joined_ = hosts;
      list.size_ = list.joined_.empty() ? 0 : 1;
      for (const char c : list.joined_) list.size_ += c == ',' ? 1 : 0;
    } else {
      list.point_at(std::data(hosts));
      list.size_ = std::size(hosts);
    }
    return list;
  }

  [[nodiscard]] constexpr std::size_t size() const { return size_; }

  /// Fills `out[0]` to `out[size() - 1]`.
  constexpr void copy_to(std::string_view* out) const {
    Fields fields{joined_, ','};
    for (std::size_t i = 0; i < size_; ++i) {
      if (kind_ == Kind::joined) out[i] = trim(fields.next());
      if (kind_ == Kind::views) out[i] = views_[i];
      if (kind_ == Kind::c_strings) out[i] = c_strings_[i];
      if (kind_ == Kind::strings) out[i] = view_of(strings_[i]);
    }
  }

 private:
  enum class Kind { joined, views, c_strings, strings };

  static std::string_view view_of(const std::string& text) { return text; }

  constexpr void point_at(const std::string_view* hosts) {
    views_ = hosts;
    kind_ = Kind::views;
  }
  constexpr void point_at(const char* const* hosts) {
    c_strings_ = hosts;
    kind_ = Kind::c_strings;
  }
  constexpr void point_at(const std::string* hosts) {
    strings_ = hosts;
    kind_ = Kind::strings;
  }

  // A pointer per type, because a constant expression cannot cast from void*.
  std::string_view joined_;
  const std::string_view* views_ = nullptr;
  const char* const* c_strings_ = nullptr;
  const std::string* strings_ = nullptr;
  std::size_t size_ = 0;
  Kind kind_ = Kind::joined;
};

struct JobSettings {
  Slice slice;
  Profile profile = Profile::host;
  HostList hosts = {};
  HostList service_hosts = {};
  std::optional<int> num_slices = {};
  std::optional<int> processes_per_host = {};
  std::optional<int> chips_per_job = {};
  Maybe<Bounds> job_bounds = {};
  // Two arrays, because g++ 12 cannot copy an array of std::optional at compile time.
  int ports[port_kinds] = {};
  bool has_port[port_kinds] = {};
  const Variable* extras = nullptr;
  std::size_t extra_count = 0;

  [[nodiscard]] constexpr int slices() const { return num_slices.value_or(1); }
  [[nodiscard]] constexpr int total_hosts() const { return slices() * slice.hosts(); }
  [[nodiscard]] constexpr std::optional<int> port(Port kind) const {
    const auto index = static_cast<std::size_t>(kind);
    return has_port[index] ? std::optional<int>{ports[index]} : std::nullopt;
  }
};

}  // namespace detail

class Job;
namespace detail {
constexpr const JobSettings& settings_of(const Job& job);
}  // namespace detail

/// A slice, a profile and hosts. Each setter returns a changed copy. A Job only views the hosts and variables
/// that it is given; the plan copies them.
class Job {
  using Settings = detail::JobSettings;

  // Ahead of its callers, or clang cannot evaluate it at compile time.
  template <class Member, class Value>
  [[nodiscard]] constexpr Job with(Member Settings::*member, Value value) const {
    Job job = *this;
    job.settings_.*member = Member{value};
    return job;
  }

 public:
  constexpr explicit Job(const Slice& slice) : settings_{slice} {}

  [[nodiscard]] constexpr Job profile(Profile value) const { return with(&Settings::profile, value); }

  /// Names or IPv4 addresses in worker order, slice after slice: a comma list, or an array or vector of
  /// strings. One host defaults to localhost, and `split` needs none.
  template <class Hosts>
  [[nodiscard]] constexpr Job hosts(Hosts&& list) const {
    return with(&Settings::hosts, detail::HostList::of(static_cast<Hosts&&>(list)));
  }

  /// `xrt_node`: the TPU hosts, one for each client in hosts().
  template <class Hosts>
  [[nodiscard]] constexpr Job service_hosts(Hosts&& list) const {
    return with(&Settings::service_hosts, detail::HostList::of(static_cast<Hosts&&>(list)));
  }

  /// Multislice. Giving it, even as 1, adds the MEGASCALE variables, as GKE does.
  [[nodiscard]] constexpr Job num_slices(int count) const { return with(&Settings::num_slices, count); }

  /// `host` on tpu7x may have 2. Any other count than the profile's own is refused, with what would work.
  [[nodiscard]] constexpr Job processes_per_host(int count) const {
    return with(&Settings::processes_per_host, count);
  }

  /// `split`: the chips of each independent job; 1 by default.
  [[nodiscard]] constexpr Job chips_per_job(int chips) const { return with(&Settings::chips_per_job, chips); }

  /// `split`: the shape of each job's chips, in place of the one that public launchers use.
  [[nodiscard]] constexpr Job job_bounds(Bounds bounds) const { return with(&Settings::job_bounds, bounds); }

  [[nodiscard]] constexpr Job port(Port kind, int number) const {
    Job job = *this;
    job.settings_.ports[static_cast<std::size_t>(kind)] = number;
    job.settings_.has_port[static_cast<std::size_t>(kind)] = true;
    return job;
  }

  /// An array or vector of Variable to add to every block. One that the profile also has overrides it, with a
  /// note. Of two with one name, the later wins.
  template <class Variables>
  [[nodiscard]] constexpr Job extra_variables(Variables&& variables) const {
    static_assert(!detail::is_dying_owner<Variables>,
                  "tputopo: a Job views its extra variables, so keep them in a variable");
    return with(&Settings::extras, std::data(variables)).with(&Settings::extra_count, std::size(variables));
  }

 private:
  friend constexpr const Settings& detail::settings_of(const Job& job);

  Settings settings_;
};

constexpr const detail::JobSettings& detail::settings_of(const Job& job) { return job.settings_; }

}  // namespace tputopo
