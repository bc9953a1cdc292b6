// How each tool names slices. A new dialect is an enumerator, a line in each table, and its source in
// docs/slices.md.
#pragma once

#include <optional>
#include "tputopo/core/result.hpp"
#include "tputopo/slice/shapes.hpp"

TPUTOPO_BEGIN_NAMESPACE

/// One tool's own reading of a slice's name.
enum class Dialect { xpk, maxtext, axlearn, ray, pathways, gcluster, skypilot_kubernetes };

namespace detail {

enum class Counts { cores, chips, nothing };
enum class EightChips { one_host, two_hosts };

struct DialectRow {
  std::string_view name;
  std::string_view title;  ///< For messages.
  Counts counts;           ///< What the number in a name counts; `nothing` where a name is always a shape.
  EightChips eight_chips;  ///< What its name for an 8-chip v5e or v6e means.
};

// In the order of Dialect.
inline constexpr DialectRow dialect_table[] = {
    {"xpk", "xpk", Counts::cores, EightChips::two_hosts},
    {"maxtext", "MaxText", Counts::cores, EightChips::two_hosts},
    {"axlearn", "AXLearn", Counts::cores, EightChips::two_hosts},
    {"ray", "Ray", Counts::cores, EightChips::one_host},
    {"pathways", "Pathways", Counts::nothing, EightChips::two_hosts},
    {"gcluster", "gcluster", Counts::chips, EightChips::one_host},
    {"skypilot-kubernetes", "SkyPilot on Kubernetes", Counts::chips, EightChips::one_host},
};

constexpr const DialectRow& row_of(Dialect dialect) {
  return dialect_table[static_cast<std::size_t>(dialect)];
}

/// Some of a generation's sizes. Zeros mean all of them, because g++ 12 may leave an array's default members
/// at zero.
struct Sizes {
  int fewest_chips = 0;
  int all_cubes_to = 0;
  std::string_view further_cubes = {};  ///< Comma separated.

  [[nodiscard]] constexpr bool has(int chips) const {
    bool further = false;
    for (Fields cubes{further_cubes, ','}; !cubes.done();)
      further = read_natural(cubes.next()) * cube_chips == chips || further;
    return further || (chips >= fewest_chips && (all_cubes_to == 0 || chips <= all_cubes_to * cube_chips));
  }
};

inline constexpr Sizes no_sizes{huge_number};
// The three tools' tables come from one another.
inline constexpr Sizes listed_v4{1, 4, "8,12,16,32"};
inline constexpr Sizes listed_v5p{1, 96, "108,140"};
inline constexpr Sizes listed_tpu7x{1, 96, "108,128,140,144"};
inline constexpr Sizes gcluster_cubes{1, 2, "4,8,16,32"};

inline constexpr std::string_view any_shape = "*";

/// A dialect's names for one generation.
struct DialectNames {
  Dialect dialect;
  Generation generation;
  std::string_view prefixes;  ///< Comma separated; it writes the first.
  Sizes sizes = {};
  std::string_view shapes = {};  ///< Those that may stand in place of a size: `any_shape`, or a comma list.
  /// The sizes that have our default shape. The others have the thinnest, which xpk generates first.
  Sizes usual_shapes = {};
  /// Another name, and the chips of the one host that it means.
  std::string_view other_name = {};
  int other_chips = 0;
};

inline constexpr DialectNames dialect_names[] = {
    {Dialect::xpk, Generation::v4, "v4", {}, any_shape, listed_v4},
    {Dialect::xpk, Generation::v5e, "v5litepod", {8}, any_shape},
    {Dialect::xpk, Generation::v5p, "v5p", {}, any_shape, listed_v5p},
    {Dialect::xpk, Generation::v6e, "v6e", {}, any_shape},
    {Dialect::xpk, Generation::tpu7x, "tpu7x", {}, any_shape, listed_tpu7x},
    {Dialect::xpk, Generation::tpu7, "tpu7", {}, any_shape},
    {Dialect::maxtext, Generation::v4, "v4", listed_v4},
    {Dialect::maxtext, Generation::v5e, "v5e"},
    {Dialect::maxtext, Generation::v5p, "v5p", listed_v5p},
    {Dialect::maxtext, Generation::v6e, "v6e"},
    {Dialect::maxtext, Generation::tpu7x, "tpu7x", listed_tpu7x,
     "4x4x128,4x8x64,4x8x128,4x32x32,8x8x32,8x8x64,8x8x128,8x16x32"},
    {Dialect::axlearn, Generation::v4, "v4", {1, 2, "4,8,12,16,32"}},
    {Dialect::axlearn, Generation::v5e, "v5litepod", {8}},
    {Dialect::axlearn, Generation::v5p, "v5p", listed_v5p},
    {Dialect::axlearn, Generation::v6e, "v6e", {4}, {}, {}, "v6e-8-1", 8},
    {Dialect::axlearn, Generation::tpu7x, "7x", {4, 2, "4,8,16,32,64"}},
    {Dialect::ray, Generation::v2, "v2"},
    {Dialect::ray, Generation::v3, "v3"},
    {Dialect::ray, Generation::v4, "v4"},
    {Dialect::ray, Generation::v5e, "v5litepod"},
    {Dialect::ray, Generation::v5p, "v5p"},
    {Dialect::ray, Generation::v6e, "v6e"},
    {Dialect::ray, Generation::tpu7x, "v7x,tpu7x"},
    {Dialect::gcluster, Generation::v4, "v4", gcluster_cubes, {}, {}, "v4-8", 4},
    {Dialect::gcluster, Generation::v5e, "v5litepod"},
    {Dialect::gcluster, Generation::v5p, "v5p", gcluster_cubes},
    {Dialect::gcluster, Generation::v6e, "v6e"},
    {Dialect::gcluster, Generation::tpu7x, "tpu7x", no_sizes},
    {Dialect::skypilot_kubernetes, Generation::v4, "tpu-v4"},
    {Dialect::skypilot_kubernetes, Generation::v5e, "tpu-v5litepod,tpu-v5lite"},
    {Dialect::skypilot_kubernetes, Generation::v5p, "tpu-v5p"},
    {Dialect::skypilot_kubernetes, Generation::v6e, "tpu-v6e"},
};

constexpr std::optional<DialectNames> names_of(Dialect dialect, Generation generation) {
  for (const DialectNames& names : dialect_names) {
    if (names.dialect == dialect && names.generation == generation) return names;
  }
  return std::nullopt;
}

}  // namespace detail

/// Every Dialect.
inline constexpr auto all_dialects = detail::enumerators<Dialect, std::size(detail::dialect_table)>();

/// The dialect's name on the command line: "xpk", "skypilot-kubernetes".
constexpr std::string_view name_of(Dialect dialect) { return detail::row_of(dialect).name; }

/// The dialect of that name.
constexpr Result<Dialect> parse_dialect(std::string_view name) {
  Text<120> names;
  for (const Dialect dialect : all_dialects) {
    if (name_of(dialect) == name) return dialect;
    names.write({names.empty() ? "" : ", ", name_of(dialect)});
  }
  return Error{ErrorCode::unsupported,
               {"there is no dialect ", detail::Quoted{name}, "; choose from ", names}};
}

TPUTOPO_END_NAMESPACE
