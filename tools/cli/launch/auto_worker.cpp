#include "launch/auto_worker.hpp"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <netinet/in.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "io/failure.hpp"

namespace tputopo::cli {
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
    if (!detail::starts_with(text, "127.")) addresses.emplace_back(text);
  }
  ::freeifaddrs(interfaces);
  return addresses;
}

/// Equal, or one is the other with more of its domain.
bool is_same_name(std::string_view a, std::string_view b) {
  if (a.size() < b.size()) std::swap(a, b);
  return !b.empty() && detail::strip_prefix(a, b) && (a.empty() || a.front() == '.');
}

class Clues {
 public:
  Clues(const Plan& plan, std::optional<int> slice_id) : plan_(plan), slice_id_(slice_id) {}

  void add_own_name(const std::vector<std::string>& hosts) {
    char name[256] = {};
    if (::gethostname(name, sizeof name - 1) != 0 || is_same_name(name, "localhost")) name[0] = '\0';
    const std::vector<std::string> addresses = own_addresses();
    std::vector<std::size_t> matches;
    for (std::size_t i = 0; i < hosts.size(); ++i) {
      const bool own = detail::is_ipv4(hosts[i])
                           ? std::find(addresses.begin(), addresses.end(), hosts[i]) != addresses.end()
                           : is_same_name(hosts[i], name);
      if (own) matches.push_back(i);
    }
    if (matches.size() != 1) return;
    clues_.push_back({concat({"this machine being ", hosts[matches[0]], " in the host list"}),
                      host_numbered(static_cast<int>(matches[0]))});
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
      slice = detail::read_natural(slice_text);
    }
    clues_.push_back({source, if_in_job({slice, detail::read_natural(worker), 0})});
  }

  void add_rank_variable(const char* name) {
    const std::string_view rank = variable(name);
    if (!rank.empty())
      clues_.push_back({concat({name, "=", rank}), host_numbered(detail::read_natural(rank))});
  }

  [[nodiscard]] const std::vector<Clue>& all() const { return clues_; }

 private:
  static std::string_view variable(const char* name) {
    const char* value = std::getenv(name);
    return value == nullptr ? "" : value;
  }

  [[nodiscard]] std::optional<Process> if_in_job(Process host) const {
    return plan_.find_block(host) ? std::optional{host} : std::nullopt;
  }

  [[nodiscard]] std::optional<Process> host_numbered(int number) const {
    const int hosts = plan_.slice().hosts();
    return number < 0 ? std::nullopt : if_in_job({number / hosts, number % hosts, 0});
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

Process find_own_host(const Plan& plan, const std::vector<std::string>& hosts, std::optional<int> slice_id) {
  const int total = plan.num_slices() * plan.slice().hosts();
  if (total == 1 || plan.profile() == Profile::split) {
    tell("note", {"--worker auto: worker 0, because ",
                  total == 1 ? "the job has one host" : "split's blocks are the same on every host"});
    return {slice_id.value_or(0), 0, 0};
  }
  Clues clues{plan, slice_id};
  clues.add_own_name(hosts);
  clues.add_worker_variable("TPU_WORKER_ID");
  clues.add_worker_variable("JOB_COMPLETION_INDEX");
  clues.add_rank_variable("OMPI_COMM_WORLD_RANK");
  clues.add_rank_variable("SLURM_NODEID");
  if (clues.all().empty()) {
    fail(
        {"--worker auto cannot tell which host this is: its name or address is not in the host list exactly "
         "once, and none of TPU_WORKER_ID or JOB_COMPLETION_INDEX",
         plan.num_slices() > 1 ? " (with MEGASCALE_SLICE_ID)" : "",
         ", OMPI_COMM_WORLD_RANK and SLURM_NODEID is set; give --worker N"});
  }
  const Clue& best = clues.all().front();
  if (!best.host) {
    fail({"--worker auto: ", best.source, " names none of the job's ", total,
          " hosts; start one copy on each "
          "host, or give --worker N"});
  }
  const std::string place = place_of(plan, *best.host);
  if (slice_id && *slice_id != best.host->slice) {
    fail({"--slice-id is ", *slice_id, ", but ", best.source, " makes this ", place,
          "; leave --slice-id out"});
  }
  tell("note", {"--worker auto: ", place, ", by ", best.source});
  for (const Clue& other : clues.all()) {
    if (other.host == best.host) continue;
    tell("warning", {other.source, " disagrees: it would make this ",
                     other.host ? place_of(plan, *other.host) : "no host of the job"});
  }
  return *best.host;
}

}  // namespace tputopo::cli
