// The values that follow a slice: what each of them says of it, and what it must be for another.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "check/checked_file.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

enum class Role {
  // These say which slice it is.
  name,
  label,
  machine_type,
  topology,
  // These follow it.
  runtime_version,
  image,
  hosts,
  largest_size,
  launcher_hosts,
  chips,
  ray_chips,
  host_devices,
};

constexpr bool defines_slice(Role role) { return role <= Role::topology; }
constexpr bool is_count(Role role) { return role >= Role::hosts; }

/// One value of a statement.
struct Slot {
  Role role;
  std::string text;  ///< Empty if it is not known.
  std::string_view name;
  Position where;
  bool by_default = false;
  bool is_unset = false;  ///< The text is what the platform takes for a key that is left out.

  // A count of hosts is `slices` times those of one, plus `spare`.
  int slices = 1;  ///< 0 for any number.
  int spare = 0;
  bool counts_single_hosts = true;  ///< On a slice of one host it counts slices, so any number is right.

  // A name.
  std::optional<Dialect> dialect = {};
  bool says_shape = true;  ///< False where a topology stands beside it.
};

/// One statement of a slice, with its values.
struct SliceSlots {
  const CheckedFile* file;
  StatementId id;
  MaybeSlice known;
  std::vector<Slot> slots = {};
  bool is_template = false;  ///< It describes a host of any slice, and `known` is just such a host.
  bool is_on_gke = false;

  [[nodiscard]] bool has(Role role) const;
};

/// It views the file's facts.
std::vector<SliceSlots> slots_of(const CheckedFile& file);

/// Whether a value is right for a slice. One that is not known is taken to be.
bool fits(const Slot& slot, const Slice& slice);

/// The one right value of a slot that does not fit its slice; empty if there are several.
std::string mended_value(const Slot& slot, const Slice& slice);

/// What a known value becomes when its statement moves to another slice, or why a person must choose.
Result<std::string> moved_value(const Slot& slot, const Slice& from, const Slice& to);

}  // namespace detail
TPUTOPO_END_NAMESPACE
