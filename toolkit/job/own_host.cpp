#include "job/own_host.hpp"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <netinet/in.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "job/wording.hpp"
#include "platform/files.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

/// What one source says. `host` is empty if the source is there but names no host of this job.
struct Clue {
  std::string source;
  std::optional<Process> host;
};

std::vector<std::string> own_addresses() {
  std::vector<std::string> addresses;
  ifaddrs* interfaces = nullptr;
  if (::getifaddrs(&interfaces) != 0) return addresses;
  for (const ifaddrs* at = interfaces; at != nullptr; at = at->ifa_next) {
    if (at->ifa_addr == nullptr || at->ifa_addr->sa_family != AF_INET) continue;
    char text[INET_ADDRSTRLEN] = {};
    ::inet_ntop(AF_INET, &reinterpret_cast<const sockaddr_in*>(at->ifa_addr)->sin_addr, text, sizeof text);
    if (!starts_with(text, "127.")) addresses.emplace_back(text);
  }
  ::freeifaddrs(interfaces);
  return addresses;
}

/// Equal, or one is the other with more of its domain.
bool is_same_name(std::string_view a, std::string_view b) {
  if (a.size() < b.size()) std::swap(a, b);
  return !b.empty() && strip_prefix(a, b) && (a.empty() || a.front() == '.');
}

class Clues {
 public:
  Clues(const Plan& plan, std::optional<int> slice_id) : plan_(plan), slice_id_(slice_id) {}

  void add_own_name() {
    char name[256] = {};
    if (::gethostname(name, sizeof name - 1) != 0 || is_same_name(name, "localhost")) name[0] = '\0';
    const std::vector<std::string> addresses = own_addresses();
    std::vector<Block> matches;
    for (const Block block : plan_.blocks()) {
      const std::string_view host = block.host();
      const bool own = is_ipv4(host) ? std::find(addresses.begin(), addresses.end(), host) != addresses.end()
                                     : is_same_name(host, name);
      if (own && block.process().local_rank == 0) matches.push_back(block);
    }
    if (matches.size() == 1)
      clues_.push_back(
          {concat({"this machine being ", matches[0].host(), " in the host list"}), matches[0].process()});
  }

  void add_worker_variable(const char* name) {
    const std::string_view worker = variable(name);
    if (worker.empty()) return;
    std::string source = concat({name, "=", worker});
    int slice = slice_id_.value_or(0);
    if (plan_.num_slices() > 1 && !slice_id_) {
      const std::string_view slice_text = variable("MEGASCALE_SLICE_ID");
      if (slice_text.empty()) return;
      source += concat({" with MEGASCALE_SLICE_ID=", slice_text});
      slice = read_natural(slice_text);
    }
    clues_.push_back({source, if_in_job({slice, read_natural(worker), 0})});
  }

  void add_rank_variable(const char* name) {
    const std::string_view rank = variable(name);
    if (!rank.empty()) clues_.push_back({concat({name, "=", rank}), host_numbered(read_natural(rank))});
  }

  [[nodiscard]] const std::vector<Clue>& all() const { return clues_; }

 private:
  [[nodiscard]] std::optional<Process> if_in_job(Process host) const {
    return plan_.find_block(host) ? std::optional{host} : std::nullopt;
  }

  [[nodiscard]] std::optional<Process> host_numbered(int number) const {
    const int hosts = plan_.slice().hosts();
    if (number < 0) return std::nullopt;
    // With a coordinator, a launcher may count only the hosts of its own slice.
    const int first_slice = plan_.blocks()[0].process().slice;
    return if_in_job({number < hosts ? first_slice : number / hosts, number % hosts, 0});
  }

  const Plan& plan_;
  std::optional<int> slice_id_;
  std::vector<Clue> clues_;
};

std::string place_of(const Plan& plan, Process host) {
  std::string place = concat({"worker ", host.worker});
  return plan.num_slices() == 1 ? place : concat({place, " of slice ", host.slice});
}

}  // namespace

OwnHost own_host_in(const Plan& plan, std::optional<int> slice_id, Wording wording) {
  const std::string automatic = setting(wording, "worker", "auto");
  const int total = plan.processes() / plan.processes_per_host();
  if (total == 1) {
    return {{slice_id.value_or(plan.blocks()[0].process().slice), 0, 0},
            {{Severity::note, concat({automatic, ": worker 0, because the job has one host"})}}};
  }
  Clues clues{plan, slice_id};
  clues.add_own_name();
  clues.add_worker_variable("TPU_WORKER_ID");
  clues.add_worker_variable("JOB_COMPLETION_INDEX");
  clues.add_rank_variable("OMPI_COMM_WORLD_RANK");
  clues.add_rank_variable("SLURM_NODEID");
  if (clues.all().empty()) {
    fail(ErrorCode::not_detected,
         {automatic,
          " cannot tell which host this is: its name or address is not in the host list exactly "
          "once, and none of TPU_WORKER_ID or JOB_COMPLETION_INDEX",
          plan.num_slices() > 1 ? " (with MEGASCALE_SLICE_ID)" : "",
          ", OMPI_COMM_WORLD_RANK and SLURM_NODEID is set; give ", setting(wording, "worker", "N")});
  }
  const Clue& best = clues.all().front();
  if (!best.host) {
    fail(ErrorCode::not_detected,
         {automatic, ": ", best.source, " names none of the job's ", total,
          " hosts; start one copy on each host, or give ", setting(wording, "worker", "N")});
  }
  const std::string place = place_of(plan, *best.host);
  if (slice_id && *slice_id != best.host->slice) {
    fail(ErrorCode::not_detected, {"the slice id is ", *slice_id, ", but ", best.source, " makes this ",
                                   place, "; leave ", setting(wording, "slice-id"), " out"});
  }
  OwnHost own{*best.host, {{Severity::note, concat({automatic, ": ", place, ", by ", best.source})}}};
  for (const Clue& other : clues.all()) {
    if (other.host == best.host) continue;
    own.notices.push_back(
        {Severity::warning, concat({other.source, " disagrees: it would make this ",
                                    other.host ? place_of(plan, *other.host) : "no host of the job"})});
  }
  return own;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE

tputopo::Result<tputopo::OwnHost> tputopo::find_own_host(const Plan& plan, std::optional<int> slice_id) {
  Result<OwnHost> own = detail::guarded([&] { return detail::own_host_in(plan, slice_id, Wording::flags); });
  if (own || !runs_independent_jobs(plan.profile())) return own;
  return OwnHost{
      {}, {{Severity::note, "--worker auto: worker 0, because split sets the same variables on every host"}}};
}
