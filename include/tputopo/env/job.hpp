// Job: what a launcher asks for. Nothing is validated until it becomes a plan.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string_view>

#include "tputopo/env/lists.hpp"
#include "tputopo/env/ports.hpp"
#include "tputopo/slice/slice.hpp"

TPUTOPO_BEGIN_NAMESPACE

/// Whose variables a block holds. docs/profiles.md describes each.
enum class Profile { host, pjrt, xrt, xrt_node, torch_tpu, split };

namespace detail {

struct JobSettings {
  Slice slice;
  Profile profile = Profile::host;
  TextList hosts = {};
  TextList service_hosts = {};
  std::optional<int> num_slices = {};
  /// With a coordinator, the hosts are those of this one slice.
  std::optional<int> own_slice = {};
  TextList coordinator = {};
  std::optional<int> processes_per_host = {};
  std::optional<int> chips_per_job = {};
  std::optional<Bounds> job_bounds = {};
  std::optional<NumberList> chips = {};
  std::optional<ShortText> subslice = {};
  std::optional<NumberList> worker_map = {};
  // Two arrays, because g++ 12 cannot copy an array of std::optional at compile time.
  int ports[port_kinds] = {};
  bool has_port[port_kinds] = {};
  bool has_unknown_port = false;
  bool no_metadata = false;
  TextList extras = {};
  TextList unset = {};
  Copies copies = {};

  [[nodiscard]] constexpr int slices() const { return num_slices.value_or(1); }
  /// The slices whose hosts are given.
  [[nodiscard]] constexpr int listed_slices() const { return own_slice ? 1 : slices(); }
  [[nodiscard]] constexpr int listed_hosts() const { return listed_slices() * slice.hosts(); }
  [[nodiscard]] constexpr std::optional<int> port(Port kind) const {
    const auto index = static_cast<std::size_t>(kind);
    return has_port[index] ? std::optional<int>{ports[index]} : std::nullopt;
  }
  [[nodiscard]] constexpr int chip(std::size_t index) const { return chips->at(index, copies); }
  /// How many chips the job has on each host.
  [[nodiscard]] constexpr int chip_count() const {
    return chips ? static_cast<int>(chips->size()) : slice.chips_per_host();
  }
  /// Whether it keeps to chosen chips of one host. All the chips of a slice of one host are only an order.
  [[nodiscard]] constexpr bool is_part() const { return chips && chip_count() != slice.chips(); }
  [[nodiscard]] constexpr int process_index_of(int worker) const {
    return worker_map->at(static_cast<std::size_t>(worker), copies);
  }
};

}  // namespace detail

class Job;
namespace detail {
/// With each container as it is now.
constexpr JobSettings settings_of(const Job& job);
}  // namespace detail

/// A slice, a profile and hosts. Each setter returns a changed copy. A Job views the containers that it is
/// given, so they must last until make_plan() reads them. It copies braced lists, up to 4 KiB in all. JobSpec
/// owns all that it holds.
class Job {
  using Settings = detail::JobSettings;
  using ListName = detail::ListName;
  using Strings = std::initializer_list<std::string_view>;
  using Hosts = detail::GivenList<detail::Items::hosts>;
  using Names = detail::GivenList<detail::Items::names>;
  using Variables = detail::GivenList<detail::Items::variables>;
  using Indexes = detail::GivenList<detail::Items::numbers, detail::NumberList>;

  // Ahead of their callers, or clang cannot evaluate them at compile time.
  template <class Member, class Value>
  [[nodiscard]] constexpr Job with(Member Settings::*member, Value value) const {
    Job job = *this;
    job.settings_.*member = Member{value};
    return job;
  }

  template <class Member, class Given>
  [[nodiscard]] constexpr Job with_view(Member Settings::*member, ListName name, const Given& given) const {
    Job job = with(member, given.list);
    job.settings_.copies.replace(name);
    return job;
  }

  template <class List = detail::TextList, class Member, class Braced>
  [[nodiscard]] constexpr Job with_copy(Member Settings::*member, ListName name, const Braced& items) const {
    Job job = *this;
    job.settings_.copies.replace(name);
    job.settings_.*member = Member{List::copying(items, name, job.settings_.copies)};
    return job;
  }

 public:
  constexpr explicit Job(const Slice& slice) : settings_{slice} {}

  [[nodiscard]] constexpr Job profile(Profile value) const { return with(&Settings::profile, value); }

  /// Names or IPv4 addresses in worker order, slice after slice: a comma list, or a container of strings. A
  /// null pointer is an empty list. One host defaults to localhost, and `split` needs none.
  [[nodiscard]] constexpr Job hosts(Hosts list TPUTOPO_LIFETIMEBOUND) const {
    return with_view(&Settings::hosts, ListName::hosts, list);
  }
  [[nodiscard]] constexpr Job hosts(Strings list) const {
    return with_copy(&Settings::hosts, ListName::hosts, list);
  }

  /// `xrt_node`: the TPU hosts, one for each client in hosts().
  [[nodiscard]] constexpr Job service_hosts(Hosts list TPUTOPO_LIFETIMEBOUND) const {
    return with_view(&Settings::service_hosts, ListName::service_hosts, list);
  }
  [[nodiscard]] constexpr Job service_hosts(Strings list) const {
    return with_copy(&Settings::service_hosts, ListName::service_hosts, list);
  }

  /// Multislice. Giving it, even as 1, adds the MEGASCALE variables, as GKE does.
  [[nodiscard]] constexpr Job num_slices(int count) const { return with(&Settings::num_slices, count); }

  /// Multislice, for a scheduler that knows only its own slice: hosts() are those of slice `slice_id`, the
  /// plan has only that slice's blocks, and `host` is worker 0 of slice 0.
  [[nodiscard]] constexpr Job coordinator(std::string_view host, int slice_id) const {
    return with_copy(&Settings::coordinator, ListName::coordinator, Strings{host})
        .with(&Settings::own_slice, slice_id);
  }

  /// `host` on tpu7x may have 2. Any other count than the profile's own is refused, with what would work.
  [[nodiscard]] constexpr Job processes_per_host(int count) const {
    return with(&Settings::processes_per_host, count);
  }

  /// `split`: the chips of each independent job; 1 by default.
  [[nodiscard]] constexpr Job chips_per_job(int count) const { return with(&Settings::chips_per_job, count); }

  /// The box of the chosen chips, or under `split` of each job's, in place of the one that public launchers
  /// use.
  [[nodiscard]] constexpr Job job_bounds(Bounds bounds) const { return with(&Settings::job_bounds, bounds); }

  /// One job on exactly these chips of each host, which its processes take in this order. With
  /// chips_per_job(), `split` cuts the list into jobs.
  template <class Numbers = std::initializer_list<int>>
  [[nodiscard]] constexpr Job chips(const Numbers& indexes) const {
    return with_copy<detail::NumberList>(&Settings::chips, ListName::chips, indexes);
  }

  /// Runs each tile of this shape as a slice of its own. It needs worker_map().
  [[nodiscard]] constexpr Job subslice(std::string_view shape) const {
    return with(&Settings::subslice, ShortText{shape});
  }

  /// The process index of each worker, which says where its host is: an array or vector of int.
  [[nodiscard]] constexpr Job worker_map(Indexes process_indexes TPUTOPO_LIFETIMEBOUND) const {
    return with_view(&Settings::worker_map, ListName::worker_map, process_indexes);
  }
  [[nodiscard]] constexpr Job worker_map(std::initializer_list<int> process_indexes) const {
    return with_copy<detail::NumberList>(&Settings::worker_map, ListName::worker_map, process_indexes);
  }

  /// For a place with no metadata server: each block also sets all that its consumers would ask that for.
  [[nodiscard]] constexpr Job no_metadata(bool value = true) const {
    return with(&Settings::no_metadata, value);
  }

  [[nodiscard]] constexpr Job port(Port kind, int number) const {
    const auto index = static_cast<std::size_t>(kind);
    if (index >= detail::port_kinds) return with(&Settings::has_unknown_port, true);
    Job job = *this;
    job.settings_.ports[index] = number;
    job.settings_.has_port[index] = true;
    return job;
  }

  /// Variables to add to every block: a map, or a container of Variable or of pairs. One that the profile
  /// also has overrides it, with a note. Of two with one name, the later wins.
  [[nodiscard]] constexpr Job extra_variables(Variables variables TPUTOPO_LIFETIMEBOUND) const {
    return with_view(&Settings::extras, ListName::extras, variables);
  }
  /// This form copies, so a value may be computed in place: `{{"SEED", std::to_string(seed)}}`.
  [[nodiscard]] constexpr Job extra_variables(std::initializer_list<Variable> variables) const {
    return with_copy(&Settings::extras, ListName::extras, variables);
  }

  /// Names to leave out of every block, and to unset: a comma list, or a container of strings.
  [[nodiscard]] constexpr Job unset(Names names TPUTOPO_LIFETIMEBOUND) const {
    return with_view(&Settings::unset, ListName::unset, names);
  }
  [[nodiscard]] constexpr Job unset(Strings names) const {
    return with_copy(&Settings::unset, ListName::unset, names);
  }

  template <class Out>
  friend detail::Printed<Out> operator<<(Out& out, const Job& job) {
    return out << job.settings_.slice << " on " << detail::settings_of(job).hosts.size() << " hosts, "
               << job.settings_.profile;
  }

 private:
  friend constexpr Settings detail::settings_of(const Job& job);

  Settings settings_;
};

constexpr detail::JobSettings detail::settings_of(const Job& job) {
  JobSettings settings = job.settings_;
  for (TextList* list : {&settings.hosts, &settings.service_hosts, &settings.extras, &settings.unset})
    list->refresh();
  if (settings.worker_map) settings.worker_map = std::optional<NumberList>{settings.worker_map->refreshed()};
  return settings;
}

TPUTOPO_END_NAMESPACE
