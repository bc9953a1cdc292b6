// What is kept of each process of a job, and the values in which they must agree.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tputopo/check/environment_facts.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

inline constexpr std::string_view same_in_a_job[] = {"TPU_ACCELERATOR_TYPE",
                                                     "ACCELERATOR_TYPE",
                                                     "TPU_TOPOLOGY",
                                                     "TPU_HOST_BOUNDS",
                                                     "HOST_BOUNDS",
                                                     "TPU_CHIPS_PER_HOST_BOUNDS",
                                                     "TPU_PROCESS_BOUNDS",
                                                     "TPU_CHIPS_PER_PROCESS_BOUNDS",
                                                     "TORCH_TPU_TOPOLOGY",
                                                     "XRT_SHARD_WORLD_SIZE",
                                                     "XRT_MESH_SERVICE_ADDRESS",
                                                     "MEGASCALE_NUM_SLICES",
                                                     "MEGASCALE_COORDINATOR_ADDRESS"};
/// As libtpu logs a long list: its start and its end.
inline constexpr std::string_view abridged_addresses = "the list of addresses";
inline constexpr std::string_view same_in_a_slice[] = {
    "TPU_WORKER_HOSTNAMES", "TPU_PROCESS_ADDRESSES", "TORCH_TPU_SLICEBUILDER_ADDRESSES", abridged_addresses};

// What is no variable, and still the same throughout a job.
inline constexpr std::string_view chips_of_host = "the hardware";
inline constexpr std::string_view build_of_libtpu = "libtpu's build";
inline constexpr std::string_view alike_in_a_job[] = {chips_of_host, build_of_libtpu};

/// What a member is known from.
enum class Evidence { environment, snapshot };

/// What the check of a job keeps of one process's dump, and where its findings go.
struct Member {
  std::string label;  ///< What the others' findings call it.
  Findings* findings = nullptr;
  Findings* of_job = nullptr;
  std::vector<StatedText> values;
  std::string_view visible;  ///< Its chips, if it has only some.
  StatedText selection;      ///< The variable of those, with no text.
  unsigned devices = 0;      ///< Those chips, with a bit for each half of one.
  std::string_view host;     ///< That of its own address, with its slice; empty if that is not known.
  bool is_local = false;     ///< All its peers are at a loopback address.
  StatedNumber id;           ///< What tells it from the others of its slice.
  StatedNumber slices;
  int slice_id = 0;
  std::optional<int> processes;  ///< Of one slice.
  std::optional<int> ids;        ///< How many ids one slice has.
  Position where;                ///< Of its first TPU variable.
  Position grid;
  Evidence evidence = Evidence::environment;

  [[nodiscard]] StatedText find(std::string_view name) const {
    for (const StatedText& value : values) {
      if (value.name == name) return value;
    }
    return {};
  }
  [[nodiscard]] long long size_of_job() const {
    return 1LL * slices.value.value_or(1) * processes.value_or(1);
  }
  /// What tells its job from others on its host.
  [[nodiscard]] StatedText addresses() const {
    return find("TORCH_TPU_SLICEBUILDER_ADDRESSES").otherwise(find("TPU_PROCESS_ADDRESSES"));
  }

  [[nodiscard]] StatedText peers() const {
    StatedText list;
    for (const std::string_view name : same_in_a_slice) list = list.otherwise(find(name));
    return list;
  }
};

using Members = std::vector<const Member*>;

/// A count or an index, by a number or an address. It serves for every table here, because each further kind
/// of map costs all who include these headers a fifth of <string>.
using Tally = std::map<std::intptr_t, int>;

inline std::intptr_t tally_key(const void* address) { return reinterpret_cast<std::intptr_t>(address); }
/// Equal values are kept once, so their address stands for them. It is 0 for no value.
inline std::intptr_t tally_key(const StatedText& kept) { return kept ? tally_key(kept->data()) : 0; }

/// Long lists are often alike for longer than a message shows, so it names the first entry that differs.
inline void report_disagreement(const Member& member, const StatedText& own, std::string_view others_have,
                                std::string_view theirs) {
  constexpr std::size_t longest_shown_whole = 40;
  Text<191> found{describe(own)};
  Text<100> expected{Quoted{theirs}};
  if (own->size() > longest_shown_whole || theirs.size() > longest_shown_whole) {
    Fields ours{*own, ','};
    Fields others{theirs, ','};
    for (int index = 0; !ours.done() || !others.done(); ++index) {
      const std::string_view a = ours.next();
      const std::string_view b = others.next();
      if (a == b) continue;
      std::size_t skipped = 0;
      while (skipped + longest_shown_whole < a.size() &&
             a.substr(0, skipped + 20) == b.substr(0, skipped + 20))
        ++skipped;
      const char* dots = skipped == 0 ? "" : "...";
      found = {"entry ", index, " of ", own.name, " is ", dots, Quoted{a.substr(skipped)}};
      expected = {dots, Quoted{b.substr(skipped)}};
      break;
    }
  }
  const bool is_build = own.name == build_of_libtpu;
  // No source says that different builds can never work together.
  member.findings->add(
      is_build ? Severity::warning : Severity::error, Code::workers_disagree, own.where, {found},
      {others_have, expected},
      {is_build                    ? "install the same libtpu on every worker"
       : own.name == chips_of_host ? "check which machine this is; the hosts of a slice are alike"
                                   : "give every worker the same value, with lists in the same order"});
}

/// Holds each member's value to the one that most have; in a tie, to that of `first`. It adds those that
/// differ to `odd`.
inline void check_agreement(const Members& members, const Member& first, std::string_view name, Tally& odd) {
  Tally votes;
  const auto votes_for = [&](const Member& member) -> int& { return votes[tally_key(member.find(name))]; };
  for (const Member* member : members) votes_for(*member) += member->find(name) ? 1 : 0;
  const Member* usual = &first;
  for (const Member* member : members) usual = votes_for(*member) > votes_for(*usual) ? member : usual;
  const StatedText theirs = usual->find(name);
  for (const Member* member : members) {
    const StatedText own = member->find(name);
    if (!own || own->data() == theirs->data()) continue;
    // Two spellings of one slice agree.
    if (contains(name, "ACCELERATOR") && parse(*own) && parse(*theirs) && *parse(*own) == *parse(*theirs))
      continue;
    const int count = votes_for(*usual);
    report_disagreement(*member, own,
                        count > 1 ? Text<191>{count, " others have "} : Text<191>{usual->label, " has "},
                        *theirs);
    ++odd[tally_key(member)];
  }
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
