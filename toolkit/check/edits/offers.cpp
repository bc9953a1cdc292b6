#include "check/edits/offers.hpp"

#include <algorithm>
#include <deque>

#include "check/edits/wishes.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

struct Remedy {
  std::string_view code;
  Role role;
};

/// The findings that an edit can mend, each with the role of the value that it points at.
constexpr Remedy remedies[] = {
    {"host-count", Role::hosts},
    {"completions", Role::hosts},
    {"host-count", Role::launcher_hosts},
    {"node-pool", Role::largest_size},
    {"world-size", Role::launcher_hosts},
    {"world-size", Role::host_devices},
    {"accelerate-advice", Role::host_devices},
    {"chips-per-host", Role::chips},
    {"requests-limits", Role::chips},
    {"ray-resources", Role::ray_chips},
    {"gke-label", Role::label},
    {"invalid-topology", Role::topology},
    {"runtime-version", Role::runtime_version},
    {"runtime-version", Role::image},
};

using FindingKey = std::pair<PlaceKey, std::string_view>;

std::set<FindingKey> findings_with_remedies(const CheckedFile& file) {
  std::set<FindingKey> keys;
  for (const Diagnostic& one : file.diagnostics.list) {
    const Finding& finding = one.finding;
    if (std::any_of(std::begin(remedies), std::end(remedies),
                    [&](const Remedy& remedy) { return remedy.code == finding.code; }))
      keys.emplace(key_of(finding.where), finding.code);
  }
  return keys;
}

std::string_view text_of_role(const SliceSlots& statement, Role role) {
  for (const Slot& slot : statement.slots) {
    if (slot.role == role) return slot.text;
  }
  return {};
}

/// For a label that is none of GKE's, but names its generation: "tpu-v6e-podslice", or a machine type.
MaybeSlice slice_behind_label(const SliceSlots& statement) {
  const std::string_view label = text_of_role(statement, Role::label);
  const std::string_view topology = text_of_role(statement, Role::topology);
  const std::optional<GkeName> name = find_gke_name(label);
  const GenerationRow& row = name ? *name->row : likely_generation(label);
  if ((!name && !contains(label, row.name)) || topology.empty()) return std::nullopt;
  const Result<Slice> slice = from_gke(row.gke.label, topology);
  return slice ? MaybeSlice{KnownSlice{*slice}} : std::nullopt;
}

std::vector<const Slot*> misfits(const SliceSlots& statement, const Slice& slice) {
  std::vector<const Slot*> wrong;
  for (const Slot& slot : statement.slots) {
    if (!fits(slot, slice)) wrong.push_back(&slot);
  }
  return wrong;
}

/// The slice that the other values must follow; none if an edit to a different one would mend them too.
std::optional<Slice> settled_slice(const SliceSlots& statement) {
  const MaybeSlice known = statement.known ? statement.known : slice_behind_label(statement);
  if (!known) return std::nullopt;
  Slice slice = known->slice;
  if (has_two_layouts(slice) && !statement.has(Role::machine_type) && !statement.has(Role::name)) {
    const GenerationRow& row = row_of(slice);
    const int chips = slice.hosts() == 1 ? usual_chips_per_host(row) : slice.chips();
    const Slice other = trusted_slice(row, slice.chip_bounds(), chips, Twist::no);
    const std::vector<const Slot*> ours = misfits(statement, slice);
    const std::vector<const Slot*> theirs = misfits(statement, other);
    const auto is_part = [](const auto& part, const auto& whole) {
      return part.size() < whole.size() &&
             std::includes(whole.begin(), whole.end(), part.begin(), part.end());
    };
    const auto is_label = [](const Slot* slot) { return slot->role == Role::label; };
    if (is_part(theirs, ours))
      slice = other;
    else if (!is_part(ours, theirs) && !(ours == theirs && std::all_of(ours.begin(), ours.end(), is_label)))
      return std::nullopt;
  }
  for (const Slot* wrong : misfits(statement, slice)) {
    if (defines_slice(wrong->role) && known->generation_known && mended_value(*wrong, slice).empty())
      return std::nullopt;
  }
  return slice;
}

class Offering {
 public:
  void add(CheckedFile& file, const std::set<FindingKey>& findings) {
    for (SliceSlots& found : slots_of(file)) {
      const SliceSlots& statement = statements_.emplace_back(std::move(found));
      const std::optional<Slice> slice = findings.empty() ? std::nullopt : settled_slice(statement);
      std::map<Role, std::vector<const Slot*>> by_role;
      for (const Slot& slot : statement.slots) by_role[slot.role].push_back(&slot);
      for (const auto& [role, slots] : by_role) add_role(file, statement, slots, slice, findings);
    }
  }

  void finish() {
    settle(sets_);
    for (std::size_t i = 0; i < sets_.size(); ++i) {
      std::vector<Edit> edits;
      for (const Wish& wish : sets_[i]) {
        const auto is_same = [&](const Edit& edit) {
          return edit.begin == wish.edit->begin && edit.file == wish.edit->file;
        };
        if (wish.edit && std::none_of(edits.begin(), edits.end(), is_same)) edits.push_back(*wish.edit);
      }
      for (const FindingKey& key : mended_[i].second) {
        for (Diagnostic& one : mended_[i].first->diagnostics.list) {
          if (one.edits.empty() && key == FindingKey{key_of(one.finding.where), one.finding.code})
            one.edits = edits;
        }
      }
    }
  }

 private:
  /// The values of one role change together, as parallelism and completions must.
  void add_role(CheckedFile& file, const SliceSlots& statement, const std::vector<const Slot*>& slots,
                const std::optional<Slice>& slice, const std::set<FindingKey>& findings) {
    std::vector<FindingKey> keys;
    for (const Slot* slot : slots) {
      for (const auto& [code, role] : remedies) {
        const FindingKey key{key_of(slot->where), code};
        if (role == slot->role && findings.count(key) != 0) keys.push_back(key);
      }
    }
    WishSet& set = sets_.emplace_back();
    for (const Slot* slot : slots) set.push_back({&file, slot, slot->text});
    if (slice && !keys.empty()) wish_for_right_values(set, statement, *slice);
    mended_.emplace_back(&file, std::move(keys));
  }

  static void wish_for_right_values(WishSet& set, const SliceSlots& statement, const Slice& slice) {
    // The caller may give the very slice that a literal count is right for.
    const bool may_be_another =
        std::any_of(statement.slots.begin(), statement.slots.end(), [](const Slot& slot) {
          return slot.by_default && (slot.role == Role::name || slot.role == Role::topology);
        });
    const bool is_guess = statement.known && !statement.known->generation_known;
    WishSet mended = set;
    for (Wish& wish : mended) {
      const Slot& slot = *wish.slot;
      if (fits(slot, slice)) continue;
      wish.text = mended_value(slot, slice);
      if (wish.text.empty() || (may_be_another && !slot.by_default) || (is_guess && !is_count(slot.role)))
        return;
    }
    set = std::move(mended);
  }

  std::deque<SliceSlots> statements_;
  std::vector<WishSet> sets_;
  std::vector<std::pair<CheckedFile*, std::vector<FindingKey>>> mended_;  ///< For each set.
};

}  // namespace

void offer_edits(const CheckedFiles& files) {
  std::vector<std::set<FindingKey>> findings;
  findings.reserve(files.size());
  for (const CheckedFile* file : files) findings.push_back(findings_with_remedies(*file));
  if (std::all_of(findings.begin(), findings.end(), [](const auto& own) { return own.empty(); })) return;
  Offering offering;
  for (std::size_t i = 0; i < files.size(); ++i) offering.add(*files[i], findings[i]);
  offering.finish();
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
