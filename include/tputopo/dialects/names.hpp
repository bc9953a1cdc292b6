// Reading and writing a slice's name as one tool does.
#pragma once

#include <optional>
#include <type_traits>

#include "tputopo/dialects/table.hpp"
#include "tputopo/slice/parse.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

constexpr Bounds thinnest_shape(const GenerationRow& row, int chips) {
  for (int y = cube_edge; y <= longest_axis; y += cube_edge) {
    const Bounds shape{cube_edge, y, chips / cube_edge / y};
    if (shape.product() == chips && has_shape(row, shape)) return shape;
  }
  return default_shape(row, chips);
}

/// The shape that a size stands for in a dialect.
constexpr Bounds shape_of_size(const DialectNames& names, int chips) {
  const GenerationRow& row = row_of(names.generation);
  return names.usual_shapes.has(chips) ? default_shape(row, chips) : thinnest_shape(row, chips);
}

constexpr int chips_per_host_in(Dialect dialect, const GenerationRow& row, int chips) {
  const bool halves = has_two_layouts(row, chips) && row_of(dialect).eight_chips == EightChips::two_hosts;
  return halves ? usual_chips_per_host(row) : default_chips_per_host(row, chips);
}

constexpr bool takes_shape(const DialectNames& names, const Slice& slice) {
  return slice.chips() >= names.sizes.fewest_chips &&
         (names.shapes == any_shape || is_one_of_any_case(slice.topology(), names.shapes));
}

constexpr Error has_no_name(Dialect dialect, const Slice& slice, Pieces why) {
  return {ErrorCode::unsupported,
          {row_of(dialect).title, " has no name for ", slice.name(), " (", slice.suffixed_topology(), " on ",
           Counted{slice.hosts(), "host"}, "): ", Text<199>(why)}};
}

}  // namespace detail

/// That tool's name for the slice, or an error if it has none. Ray takes the topology beside the name, so its
/// names do not tell the shapes of one size apart; every other one parses back to this very slice.
constexpr Result<ShortText> name_in(const Slice& slice, Dialect dialect) {
  using namespace detail;
  const GenerationRow& row = row_of(slice);
  if (dialect == Dialect::pathways && !slice.pathways_name().empty()) return slice.pathways_name();
  const std::optional<DialectNames> names = names_of(dialect, slice.generation());
  if (!names) return has_no_name(dialect, slice, {"it knows no ", row.name});
  if (slice.twisted()) return has_no_name(dialect, slice, {"none of its names says a twist"});
  const int chips = slice.chips();
  if (chips == names->other_chips && slice.hosts() == 1) return ShortText{names->other_name};
  const std::string_view prefix = Fields{names->prefixes, ','}.next();
  const ShortText sized{prefix, "-", row_of(dialect).counts == Counts::chips ? chips : slice.cores()};
  if (const int own = chips_per_host_in(dialect, row, chips); own != slice.chips_per_host())
    return has_no_name(dialect, slice,
                       {"its ", sized, " is ", Counted{chips / own, "host"}, " of ", own, " chips"});
  const bool has_size = names->sizes.has(chips) && sized != names->other_name;
  if (has_size && (shape_of_size(*names, chips) == slice.chip_bounds() || dialect == Dialect::ray))
    return sized;
  if (takes_shape(*names, slice)) return ShortText{prefix, "-", slice.topology()};
  if (dialect == Dialect::gcluster)
    return has_no_name(dialect, slice, {"give it ", slice.machine_type(), " with the topology"});
  return has_no_name(dialect, slice,
                     {has_size ? "its name for that size has another shape" : "its table lacks that size"});
}

namespace detail {

/// For a name that the dialect does not have: it says the one that was probably meant.
constexpr Error not_in_dialect(std::string_view name, Dialect dialect) {
  const Result<Slice> usual = parse(name);
  if (!usual) return usual.error();
  const GenerationRow& row = row_of(*usual);
  const Result<ShortText> same = name_in(*usual, dialect);
  const Result<ShortText> own =
      same ? same
           : name_in(trusted_slice(row, usual->chip_bounds(), chips_per_host_in(dialect, row, usual->chips()),
                                   twist_of(*usual)),
                     dialect);
  if (!own) return own.error();
  Names nearest;
  nearest.push_back(*own);
  return {ErrorCode::malformed_name,
          {row_of(dialect).title, " does not know ", Quoted{name}, "; its name for that slice is ", *own},
          nearest};
}

constexpr Result<Slice> parse_counted(std::string_view name, std::string_view size, const DialectNames& names,
                                      SliceOptions options) {
  const GenerationRow& row = row_of(names.generation);
  const DialectRow& dialect = row_of(names.dialect);
  const bool is_other = equal_ignoring_case(name, names.other_name);
  const int number = read_natural(size);
  if ((number == not_a_number || number == huge_number) && !is_other)
    return not_in_dialect(name, names.dialect);
  const int cores = is_other ? names.other_chips * row.cores_per_chip
                             : number * (dialect.counts == Counts::chips ? row.cores_per_chip : 1);
  const int chips = cores / row.cores_per_chip;
  if (dialect.counts == Counts::chips && !has_size(row, chips)) {
    return Error{ErrorCode::no_such_size,
                 {dialect.title, " counts chips, and no ", row.name, " slice has ", Counted{number, "chip"}}};
  }
  if (const Result<Slice> usual = make_slice(row, cores, {}); !usual) return usual;
  if (!names.sizes.has(chips) && options.topology.empty()) {
    return Error{ErrorCode::no_such_size,
                 {dialect.title, " has no ", Quoted{name},
                  names.dialect == Dialect::gcluster ? "; give the topology too" : " in its table"}};
  }
  const ShortText own_shape = topology_text(shape_of_size(names, chips), row.axes);
  if (options.topology.empty()) options.topology = own_shape;
  if (options.chips_per_host == 0)
    options.chips_per_host = is_other ? chips : chips_per_host_in(names.dialect, row, chips);
  return make_slice(row, cores, options);
}

/// Beside a topology, gcluster reads the number in a name only where it has a machine type of that name, such
/// as v6e-8 for ct6e-standard-8t. This gives the chips of that machine, and otherwise 0.
constexpr int gcluster_host_chips(Generation generation, std::string_view size) {
  const bool has_machine_names = generation == Generation::v5e || generation == Generation::v6e;
  return has_machine_names && is_one_of_any_case(size, "1,4,8") ? read_natural(size) : 0;
}

constexpr Result<Slice> with_own_hosts(const Result<Slice>& slice, Dialect dialect,
                                       const SliceOptions& options) {
  if (!slice || options.chips_per_host != 0) return slice;
  const GenerationRow& row = row_of(*slice);
  return trusted_slice(row, slice->chip_bounds(), chips_per_host_in(dialect, row, slice->chips()),
                       twist_of(*slice));
}

}  // namespace detail

/// The slice that a name stands for to one tool, which has only its own spellings and sizes. xpk's "v6e-2x4"
/// has two hosts, and gcluster's "v5p-128" has 128 chips. As with any tool, a generation or a machine type
/// may come with a topology.
constexpr Result<Slice> parse(std::string_view text, const SliceOptions& options, Dialect dialect) {
  using namespace detail;
  const std::string_view name = trim(text);
  if (const std::optional<GkeName> gke = find_gke_name(name); gke && gke->chips_per_host != 0)
    return parse(name, options);
  if (const Result<Generation> generation = parse_generation(name)) {
    if (dialect != Dialect::pathways && !names_of(dialect, *generation))
      return Error{ErrorCode::unsupported, {row_of(dialect).title, " knows no ", name_of(*generation)}};
    return dialect == Dialect::pathways ? parse(name, options)
                                        : with_own_hosts(parse(name, options), dialect, options);
  }
  const NameParts parts = split_name(name);
  if (dialect == Dialect::pathways) {
    const Result<Slice> slice = parse(name, options);
    const bool is_own =
        !slice || (parts.separator == ':' && pathways_host(row_of(*slice), parts.generation) != 0);
    return is_own ? slice : not_in_dialect(name, dialect);
  }
  for (const DialectNames& names : dialect_names) {
    if (names.dialect != dialect) continue;
    // SkyPilot also takes a label with a count of chips.
    const std::size_t colon = dialect == Dialect::skypilot_kubernetes ? find_char(name, ':') : npos;
    if (const std::optional<GkeName> label =
            colon == npos ? std::nullopt : find_gke_name(name.substr(0, colon));
        label && label->row->id == names.generation)
      return parse_counted(name, name.substr(colon + 1), names, options);
    if (parts.separator != '-' || !is_one_of_any_case(parts.generation, names.prefixes)) continue;
    if (dialect == Dialect::gcluster && !options.topology.empty()) {
      SliceOptions stated = options;
      if (stated.chips_per_host == 0)
        stated.chips_per_host = gcluster_host_chips(names.generation, parts.size);
      return make_slice(row_of(names.generation), not_a_number, stated);
    }
    if (!contains(parts.size, 'x') && !contains(parts.size, 'X'))
      return parse_counted(name, parts.size, names, options);
    const Result<Slice> shaped = with_own_hosts(
        parse_shaped_name(row_of(names.generation), name, parts.size, options), dialect, options);
    if (!shaped || (takes_shape(names, *shaped) && !contains(parts.size, '_'))) return shaped;
  }
  return not_in_dialect(name, dialect);
}

/// The same, with nothing beside the name. It is a template so that `parse(name, {})` still means no options.
template <class Enum, std::enable_if_t<std::is_same_v<Enum, Dialect>, int> = 0>
constexpr Result<Slice> parse(std::string_view name, Enum dialect) {
  return parse(name, {}, dialect);
}

TPUTOPO_END_NAMESPACE
