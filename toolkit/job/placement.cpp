// Joining a slice, a detection and a list of hosts into a plan.
#include <sys/utsname.h>
#include <algorithm>
#include "base/failure.hpp"
#include "hosts/table.hpp"
#include "job/wording.hpp"
#include "tputopo/toolkit/platform.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

class Placer {
 public:
  Placer(JobRequest request, Notices& notices) : request_(std::move(request)), notices_(notices) {}

  Placement place() {
    const std::optional<Detection>& found = request_.detection;
    std::optional<int> slice_id = request_.slice_id;
    if (!slice_id && found && found->num_slices > 1) slice_id = found->slice_id;
    spec_.slice_id = slice_id.value_or(0);
    std::optional<Error> lacks_slice_id;
    if (!spec_.coordinator.empty() && !slice_id) {
      lacks_slice_id = {ErrorCode::invalid_option,
                        {say("coordinator"), " needs ", say("num-slices"), ", and ", say("slice-id"),
                         " to say whose hosts these are"}};
      if (!request_.slice_id_may_follow) throw Failure{*lacks_slice_id};
    }
    take_hosts();
    if (!found && request_.runs_here && detect_named_slice() && !slice_id && found->num_slices > 1)
      slice_id = found->slice_id;
    if (found) spec_ = found->fill(std::move(spec_));
    spec_.slice_id = slice_id.value_or(0);
    if (request_.listed) require_same_slices(request_.listed->slices);
    warn_of_mistakes({spec_.hosts.begin(), spec_.hosts.end()}, notices_);
    if (!spec_.coordinator.empty() && !spec_.hosts.empty() && spec_.slice_id != 0)
      warn_of_mistakes(Words{spec_.coordinator, spec_.hosts.front()}, notices_);

    JobSpec tried = spec_;
    // Any slice but the coordinator's own shows every other mistake.
    if (lacks_slice_id && !spec_.hosts.empty() && spec_.hosts[0] != spec_.coordinator && spec_.num_slices > 1)
      tried.slice_id = 1;
    Result<Plan> plan = tried.plan();
    if (!plan) refuse(plan.error());
    if ((found || request_.runs_here) && take_pci_order(*plan)) plan = value_of(spec_.plan());
    require_fresh_map();
    if (!found) note_wrong_master(*plan);
    if (!request_.slice_id && slice_id && plan->num_slices() == 1) slice_id = 0;
    return {std::move(spec_), *std::move(plan), found, slice_id, lacks_slice_id, request_.wording};
  }

 private:
  [[nodiscard]] std::string say(const char* name, std::string_view value = {}) const {
    return setting(request_.wording, name, value);
  }

  bool detect_named_slice() {
    if (spec_.no_metadata || keeps_to_its_host(spec_)) return false;
    const Result<Detection> own = detect();
    // The environment alone may be left from another job, which is why people name the slice.
    if (!own || !own->uses_metadata || own->slice != spec_.slice) return false;
    Detection& found = request_.detection.emplace(*own);
    found.notices.clear();
    // The platform's numbers are no places in another list.
    if (!spec_.hosts.empty() && spec_.hosts != found.hosts) {
      const bool has_address = found.worker && !found.hosts.empty() && !spec_.num_slices;
      const auto own_place = has_address ? std::find(spec_.hosts.begin(), spec_.hosts.end(),
                                                     found.hosts[static_cast<std::size_t>(*found.worker)])
                                         : spec_.hosts.end();
      found.worker.reset();
      if (own_place != spec_.hosts.end()) found.worker = static_cast<int>(own_place - spec_.hosts.begin());
      if (spec_.num_slices) found.num_slices = 1;
    }
    return true;
  }

  /// The chips of a large host have other numbers on each VM, and neighbours stand together in PCI order.
  bool take_pci_order(const Plan& plan) {
    const int chips = spec_.slice.chips_per_host();
    const int each = chips / plan.processes_per_host();
    if (spec_.chips || !has_two_layouts(one_host_of(spec_.slice)) || each == 1 || each == chips) return false;
    std::vector<int> order;
    for (const std::vector<int>& root : chips_by_pci_root())
      order.insert(order.end(), root.begin(), root.end());
    if (order.size() != static_cast<std::size_t>(chips)) {
      notices_.push_back(
          {Severity::note, concat({"sysfs does not show ", chips,
                                   " chips, so they are grouped in the order of their numbers"})});
      return false;
    }
    std::string text;
    for (const int chip : order) text += concat({text.empty() ? "" : ",", chip});
    notices_.push_back({Severity::note, concat({"by sysfs, the PCI order of the chips is ", text,
                                                "; each process takes ", each, " in turn"})});
    spec_.chips = order;
    if (runs_independent_jobs(spec_.profile)) spec_.chips_per_job = each;
    return true;
  }

  /// A TPU VM that is made anew has another name, which ends in its worker id as before. A pod's name says
  /// nothing of its slice.
  void require_fresh_map() const {
    if (request_.map_hosts.empty()) return;
    std::vector<std::string> names = spec_.hosts;
    utsname own{};
    if ((request_.detection || request_.runs_here) && ::uname(&own) == 0) names.emplace_back(own.nodename);
    for (const std::string& full_name : names) {
      const std::string_view name = Fields{full_name, '.'}.next();
      const std::size_t ending = name.rfind("-w-");
      const auto worker =
          static_cast<std::size_t>(ending == npos ? not_a_number : read_natural(name.substr(ending + 3)));
      if (worker >= request_.map_hosts.size()) continue;
      const std::string& mapped = request_.map_hosts[worker];
      if (mapped == name || !ends_with(mapped, name.substr(ending))) continue;
      fail(ErrorCode::invalid_worker_map,
           {"worker ", worker, " is ", Quoted{name}, ", but the worker map is from ", Quoted{mapped},
            "; hosts change places when a slice is made anew, so make the map again"});
    }
  }

  void note_wrong_master(const Plan& plan) {
    const bool has_own_choice =
        std::count(spec_.unset.begin(), spec_.unset.end(), "TPU_SKIP_MDS_QUERY") != 0 || spec_.no_metadata ||
        spec_.chips;
    if (plan.profile() != Profile::host || plan.slice().hosts() == 1 || !spec_.subslice.empty() ||
        has_own_choice)
      return;
    notices_.push_back(
        {Severity::note,
         concat({"if you use torch_xla on a TPU VM, write auto for the slice or unset TPU_SKIP_MDS_QUERY, "
                 "because under that variable torch_xla's spawn picks the wrong master"})});
  }

  void take_hosts() {
    if (!request_.host_pattern.empty()) spec_.hosts = hosts_of_pattern();
    if (!request_.listed) return;
    const HostList& list = *request_.listed;
    notices_.insert(notices_.end(), list.notices.begin(), list.notices.end());
    spec_.hosts = list.hosts;
    if (list.slice) take_shape_of(*list.slice);
  }

  [[nodiscard]] std::vector<std::string> hosts_of_pattern() const {
    std::string pattern = request_.host_pattern;
    if (spec_.coordinator.empty())
      return value_of(expand_host_pattern(pattern, spec_.slice, spec_.num_slices.value_or(1)));
    constexpr std::string_view slice = "{slice}";
    for (std::size_t at = 0; (at = pattern.find(slice)) != npos;)
      pattern.replace(at, slice.size(), std::to_string(spec_.slice_id));
    return value_of(expand_host_pattern(pattern, spec_.slice));
  }

  void take_shape_of(const Slice& described) {
    const Slice named = spec_.slice;
    const ShortText topology = named.suffixed_topology();
    const bool by_name = !request_.slice_name.empty() || request_.detection;
    const Result<Slice> refined =
        refine_slice(described, request_.detection || !by_name ? named.name().view() : request_.slice_name,
                     by_name ? request_.slice_options : SliceOptions{topology, named.chips_per_host()});
    if (!refined) fail(refined.error().code(), {"the hosts file does not fit: ", refined.error().message()});
    if (*refined != named) {
      notices_.push_back({Severity::note, concat({"the hosts file makes this ", refined->suffixed_topology(),
                                                  " on ", Counted{refined->hosts(), "host"}})});
    }
    spec_.slice = *refined;
  }

  void require_same_slices(int in_file) {
    const int in_job = spec_.coordinator.empty() ? spec_.num_slices.value_or(1) : 1;
    if (in_file == 0 || in_file == in_job) return;
    const std::string message =
        concat({"the hosts file has ", Counted{in_file, "slice"}, " of ",
                Counted{static_cast<int>(spec_.hosts.size()) / in_file, "host"}, ", but the job lists ",
                in_job, " of ", spec_.slice.name(), "; name the slice that each is, and give ",
                say("num-slices", std::to_string(in_file))});
    // One value throughout may be the name of the whole job.
    if (in_file > 1) fail(ErrorCode::host_count, {message});
    notices_.push_back({Severity::warning, message});
  }

  [[nodiscard]] std::string probe_command() const {
    const Slice& slice = spec_.slice;
    if (request_.detection) return "tputopo exec auto";
    return concat({"tputopo exec ", slice.name(), " --topology ", slice.suffixed_topology(),
                   " --chips-per-host ", slice.chips_per_host(), " --hosts A,B,... --worker auto"});
  }

  [[noreturn]] void refuse(const Error& error) {
    const bool flags = request_.wording == Wording::flags;
    if (error.code() == ErrorCode::host_count && spec_.hosts.empty())
      fail(error.code(),
           {error.message(), flags ? " (--hosts, --hosts-file or --host-pattern)" : " (hosts=)"});
    if (error.code() == ErrorCode::invalid_worker_map && !spec_.worker_map) {
      notices_.push_back(
          {Severity::note, concat({"run this on all workers at once, and give their lines together as ",
                                   flags ? "--worker-map FILE" : "worker_map=read_worker_map(lines)", ": ",
                                   probe_command(), " -- ", worker_map_command()})});
    }
    if (runs_independent_jobs(spec_.profile) && spec_.chips_per_job > spec_.slice.chips_per_host() &&
        spec_.slice.hosts() > 1)
      fail(error.code(), {error.message(), " (", say("subslice"), ")"});
    throw Failure{error};
  }

  JobRequest request_;
  JobSpec& spec_ = request_.spec;
  Notices& notices_;
};

}  // namespace
}  // namespace detail

Result<ChosenSlice> choose_slice(std::string_view name, const SliceOptions& options) {
  return detail::guarded([&]() -> ChosenSlice {
    if (name != "auto") return {detail::value_of(parse(name, options))};
    const Detection found = detail::value_of(detect());
    const ShortText topology = found.slice.suffixed_topology();
    return {detail::value_of(
                parse(found.slice.name(),
                      {options.topology.empty() ? topology.view() : options.topology,
                       options.chips_per_host == 0 ? found.slice.chips_per_host() : options.chips_per_host,
                       options.twisted})),
            found};
  });
}

Result<Placement> place_job(JobRequest request, Notices& notices) {
  return detail::guarded([&] { return detail::Placer{std::move(request), notices}.place(); });
}

TPUTOPO_END_NAMESPACE
