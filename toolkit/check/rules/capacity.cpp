// Workloads against the hardware that is created for them.
#include <algorithm>
#include <unordered_map>

#include "check/rules/across.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

struct Offer {
  const CheckedFile* file;
  ResolvedSlice* statement;  ///< Null for any hardware, and for a queue.
  StatedText passes_to;
  long long slices;
};

using OfferList = std::vector<Offer>;

bool is_same_offer(const Offer& a, const Offer& b) {
  if (a.statement == nullptr || b.statement == nullptr)
    return a.statement == b.statement && a.passes_to.value == b.passes_to.value;
  const ResolvedSlice& x = *a.statement;
  const ResolvedSlice& y = *b.statement;
  if (x.is_on_demand != y.is_on_demand) return false;
  if (x.known && y.known) return x.known->slice == y.known->slice;
  return !x.known && !y.known && x.hosts && y.hosts && x.hosts->row == y.hosts->row &&
         x.hosts->chips_per_host == y.hosts->chips_per_host && x.is_one_host == y.is_one_host;
}

class Offers {
 public:
  explicit Offers(const CheckedFiles& files) {
    for (CheckedFile* file : files) {
      for (const Capacity& offer : file->facts.offers) add(offer, *file);
    }
  }

  /// Null if there is none, or if a nearer one whose name is not known may be the one that is meant.
  [[nodiscard]] const OfferList* find(Provider provider, std::string_view name,
                                      const CheckedFile& from) const {
    const std::vector<std::string> keys = keys_of_name(from, static_cast<int>(provider), name);
    const std::vector<std::string> unnamed = keys_of_name(from, static_cast<int>(provider), {});
    if (provider == Provider::any_pool) return at(keys[1]);
    for (std::size_t scope = 0; scope < keys.size(); ++scope) {
      if (at(keys[scope]) != nullptr || at(unnamed[scope]) != nullptr) return at(keys[scope]);
    }
    return nullptr;
  }

  /// The flavors behind a queue. None if a link is missing.
  [[nodiscard]] OfferList behind(Provider provider, std::string_view name, const CheckedFile& from) const {
    const OfferList* own = find(provider, name, from);
    if (own == nullptr) return {};
    if (provider != Provider::local_queue && provider != Provider::cluster_queue) return *own;
    const Provider next = provider == Provider::local_queue ? Provider::cluster_queue : Provider::flavor;
    OfferList all;
    for (const Offer& queue : *own) {
      const OfferList more = queue.passes_to ? behind(next, *queue.passes_to, *queue.file) : OfferList{};
      if (more.empty() || all.size() > most_kinds) return {};
      all.insert(all.end(), more.begin(), more.end());
    }
    return all;
  }

 private:
  static constexpr std::size_t most_kinds = 64;  // Past that, a name offers anything.

  [[nodiscard]] const OfferList* at(const std::string& key) const {
    const auto found = lists_.find(key);
    return found == lists_.end() ? nullptr : &found->second;
  }

  void add(const Capacity& stated, CheckedFile& file) {
    ResolvedSlice* statement = stated.statement == npos ? nullptr : &file.statements[stated.statement];
    const Offer offer{&file, statement, stated.passes_to,
                      statement != nullptr && stated.provider == Provider::cluster
                          ? statement->slices.value_or(most_slices)
                          : most_slices};
    const auto kind = static_cast<int>(stated.provider);
    const std::string_view name = stated.name.value.value_or("");
    std::vector<std::string> keys = keys_of_name(file, kind, name);
    // For the other files, the name in a variable may be any.
    if (is_local_name(name)) keys.push_back(keys_of_name(file, kind, {})[1]);
    if (name.empty()) keys.pop_back();
    for (const std::string& key : keys) {
      OfferList& list = lists_[key];
      const auto same =
          std::find_if(list.begin(), list.end(), [&](const Offer& one) { return is_same_offer(one, offer); });
      if (same != list.end()) {
        same->slices += offer.slices;
      } else if (list.size() <= most_kinds) {
        list.push_back(list.size() < most_kinds ? offer : Offer{&file, nullptr, {}, most_slices});
      }
    }
  }

  std::unordered_map<std::string, OfferList> lists_;
};

bool can_run(const ResolvedSlice* offer, const ResolvedSlice& wanted) {
  if (offer == nullptr) return true;
  if (offer->hosts && wanted.hosts && offer->hosts->row != wanted.hosts->row) return false;
  if (!wanted.known) return true;
  const Slice& slice = wanted.known->slice;
  const bool has_layout =
      wanted.known->generation_known && (wanted.compared >> static_cast<unsigned>(Aspect::chips) & 1U) != 0;
  if (offer->hosts && offer->hosts->chips_per_host != 0 && has_layout &&
      offer->hosts->chips_per_host != slice.chips_per_host())
    return false;
  if (offer->known) return is_same_shape(*offer->known, *wanted.known);
  if (offer->hosts && wanted.known->generation_known && offer->hosts->row->id != slice.generation())
    return false;
  return !offer->hosts || !offer->is_one_host || slice.chips() == offer->hosts->chips_per_host;
}

Text<80> hardware_text(const ResolvedSlice& statement) {
  if (statement.known) return {statement.known->text()};
  if (!statement.is_one_host) return {statement.hosts->row->name};
  return {"single ", statement.hosts->row->name, " hosts of ",
          Counted{statement.hosts->chips_per_host, "chip"}};
}

void check_spot(const OfferList& offers, const ResolvedSlice& wanted, CheckedFile& file) {
  const Offer* pool = nullptr;
  for (const Offer& offer : offers) {
    if (!can_run(offer.statement, wanted)) continue;
    if (offer.statement == nullptr || !offer.statement->is_on_demand) return;
    pool = &offer;
  }
  if (pool == nullptr) return;
  file.diagnostics.findings.warning(
      Code::no_matching_pool, wanted.where, {"these pods select Spot nodes"},
      {"the pool for their slice is not Spot, so they stay pending"},
      {"create the pool with --spot, or drop the selector, unless the cluster has other node pools"});
  file.diagnostics.findings.relate(file.sources->adopt(pool->statement->where, *pool->file->sources),
                                   "that is created here");
}

void check_demand(const Capacity& demand, const OfferList& offers, CheckedFile& file) {
  // In the order of Provider.
  constexpr std::string_view providers[] = {"",     "pool", "cluster", "ComputeClass", "workload policy",
                                            "queue"};
  ResolvedSlice& wanted = file.statements[demand.statement];
  if (offers.empty() || (!wanted.known && !wanted.hosts)) return;
  if (wanted.selects_spot) check_spot(offers, wanted, file);
  long long slices = 0;
  for (const Offer& offer : offers) slices += can_run(offer.statement, wanted) ? offer.slices : 0;
  const int needed = wanted.slices.value_or(1);
  if (slices >= std::min(needed, most_slices)) return;
  const Offer& nearest = *std::find_if(offers.begin(), offers.end(), [&](const Offer& one) {
    return slices == 0 || can_run(one.statement, wanted);
  });
  for (const Offer& offer : offers) {
    if (slices == 0) offer.statement->doubt = wanted.doubt = "a workload and its pool disagree on the slice";
  }
  const Text<120> provider = demand.name
                                 ? Text<120>{"the ", providers[static_cast<int>(demand.provider)], " ",
                                             Quoted{*demand.name}, " has "}
                                 : Text<120>{nearest.file == &file ? "this file" : "its folder", " creates "};
  file.diagnostics.findings.warning(
      Code::no_matching_pool, wanted.where,
      {"this workload needs ", Counted{needed, "slice"}, " of ",
       wanted.known ? Text<80>{wanted.known->text()} : Text<80>{wanted.hosts->row->name}},
      {provider, slices == 0 ? hardware_text(*nearest.statement) : Text<80>{"only ", slices}},
      {"make them agree, unless the cluster has other node pools"});
  file.diagnostics.findings.relate(file.sources->adopt(nearest.statement->where, *nearest.file->sources),
                                   "that is created here");
}

}  // namespace

void check_demands(const CheckedFiles& files) {
  const Offers offers{files};
  for (CheckedFile* file : files) {
    for (const Capacity& demand : file->facts.demands)
      check_demand(demand, offers.behind(demand.provider, demand.name.value.value_or(""), *file), *file);
  }
}

void check_quotas(const CheckedFiles& files) {
  const Offers offers{files};
  for (CheckedFile* file : files) {
    for (const auto& [name, chips] : file->facts.quotas) {
      const OfferList* flavors = name ? offers.find(Provider::flavor, *name, *file) : nullptr;
      const ResolvedSlice* flavor =
          flavors != nullptr && flavors->size() == 1 ? flavors->front().statement : nullptr;
      if (flavor == nullptr || !flavor->known || *chips >= flavor->known->slice.chips()) continue;
      const int needed = flavor->known->slice.chips();
      file->diagnostics.findings.warning(
          Code::quota, chips.where, {"the quota of google.com/tpu is ", *chips},
          {"it counts chips, and the flavor's ", flavor->known->text(), " has ", needed},
          {"make it ", needed, " for each slice"});
      file->diagnostics.findings.relate(file->sources->adopt(flavor->where, *flavors->front().file->sources),
                                        "the slice is stated here");
    }
  }
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
