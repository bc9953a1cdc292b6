// Accelerator names, in every spelling that public launchers use.
#pragma once

#include <string_view>

#include "tputopo/slice/gke.hpp"
#include "tputopo/slice/validate.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// A name cut at the end of its generation: "tpu-v4-8" is "tpu-v4", '-' and "8".
struct NameParts {
  std::string_view generation;
  char separator = '\0';
  std::string_view size;
};

constexpr NameParts split_name(std::string_view name) {
  std::size_t end = equal_ignoring_case(name.substr(0, 4), "tpu-") ? 4 : 0;
  while (end < name.size() && name[end] != '-' && name[end] != ':') ++end;
  if (end == name.size()) return {name, '\0', {}};
  return {name.substr(0, end), name[end], name.substr(end + 1)};
}

constexpr Error malformed_name(std::string_view name) {
  for (const char c : name) {
    if (static_cast<unsigned char>(c) < 0x80) continue;
    return {ErrorCode::malformed_name,
            {Quoted{name},
             " is not an accelerator name: it has a character outside ASCII, such as a no-break space or a "
             "long dash; type it again, as in v4-32"}};
  }
  return {ErrorCode::malformed_name,
          {Quoted{name},
           " is not an accelerator name; write a generation and a size or a shape, as in v4-32, "
           "v5e-16 or tpu7x-4x4x4"}};
}

constexpr Error ambiguous_v5(std::string_view name, std::string_view size) {
  Names nearest;
  for (const Generation generation : {Generation::v5e, Generation::v5p}) {
    const GenerationRow& row = row_of(generation);
    if (make_slice(row, read_natural(size), {})) nearest.push_back({row.prefix, "-", read_natural(size)});
  }
  return {ErrorCode::ambiguous_generation,
          {Quoted{name}, " is ambiguous: write v5e (also called v5litepod) or v5p in place of v5"},
          nearest};
}

/// No tool takes such a name, so accepting it would let a config pass that cannot work.
constexpr Error product_name_given(const GenerationRow& row, std::string_view size) {
  const bool shaped = read_topology(row, size).operator bool();
  const Result<Slice> meant = make_slice(row, read_natural(size), {shaped ? size : ""});
  Names nearest;
  if (meant) nearest.push_back(shaped ? ShortText{row.name, "-", meant->suffixed_topology()} : meant->name());
  return {ErrorCode::malformed_name,
          {row.product_name, " is Google's product name for ", row.name, ", and no tool takes it; write ",
           meant ? nearest[0] : ShortText{row.prefix, " in its place"}},
          nearest};
}

constexpr bool is_product_name(std::string_view name) {
  bool found = false;
  for (const GenerationRow& row : generation_table)
    found = found || is_one_of_any_case(name, row.product_name);
  return found;
}

constexpr bool is_spelling_of(const GenerationRow& row, std::string_view spelling) {
  return is_one_of_any_case(spelling, row.name) || is_one_of_any_case(spelling, row.prefix) ||
         is_one_of_any_case(spelling, row.aliases);
}

/// The chips of the host that Pathways means by `prefix`, or 0 if that is not one of its names.
constexpr int pathways_host(const GenerationRow& row, std::string_view prefix) {
  for (const HostType& lone : row.lone_hosts) {
    if (is_one_of_any_case(prefix, lone.pathways_prefix)) return lone.chips.product();
  }
  return is_one_of_any_case(prefix, row.pathways_prefix) ? usual_chips_per_host(row) : 0;
}

constexpr Result<Generation> find_generation(std::string_view name, const NameParts& parts) {
  // As in Ray, a leading "tpu", "tpu-" or "tpu-v" stands for "v".
  std::string_view rest = parts.generation;
  const bool has_tpu = strip_prefix(rest, "tpu-") || strip_prefix(rest, "tpu ") || strip_prefix(rest, "tpu");
  const bool has_v = strip_prefix(rest, "v");
  const ShortText spelling{has_tpu || has_v ? "v" : "", rest};
  for (const GenerationRow& row : generation_table) {
    if (is_spelling_of(row, spelling) || is_spelling_of(row, parts.generation)) return row.id;
    // A bare v5 is v5p to JAX, Pathways and MaxText's compile targets, and ambiguous in any other form.
    const bool shaped = parts.separator == ':';
    if (is_one_of_any_case(name, row.device_kinds) ||
        (shaped && is_one_of_any_case(spelling, row.compiler_prefix)) ||
        (parts.separator != '-' && pathways_host(row, parts.generation) != 0)) {
      return row.id;
    }
  }
  if (spelling == "v5") return ambiguous_v5(name, parts.size);
  for (const GenerationRow& row : generation_table) {
    if (is_one_of_any_case(parts.generation, row.product_name) || is_one_of_any_case(rest, row.product_name))
      return product_name_given(row, parts.size);
  }
  strip_suffix(rest, " lite");
  bool plausible = (has_tpu || has_v) && !rest.empty() && is_digit(rest.front());
  for (const char c : rest) plausible = plausible && is_word_char(c);
  if (!plausible) return malformed_name(name);
  return Error{
      ErrorCode::unknown_generation,
      {"this release knows no TPU generation ", Quoted{parts.generation}, "; it knows ", generations_with()}};
}

/// "projects/P/locations/Z/acceleratorTypes/v4-8" is v4-8.
constexpr std::string_view without_resource_path(std::string_view name) {
  std::size_t start = name.size();
  while (start > 0 && name[start - 1] != '/') --start;
  std::string_view path = name.substr(0, start);
  return strip_suffix(path, "acceleratorTypes/") ? name.substr(start) : name;
}

constexpr Result<Slice> parse_shaped_name(const GenerationRow& row, std::string_view name,
                                          std::string_view shape, SliceOptions options) {
  const Result<Topology> own = read_topology(row, shape);
  if (own && !options.topology.empty()) {
    const Result<Topology> given = read_topology(row, options.topology);
    if (!given) return given.error();
    if (own->shape != given->shape) {
      return Error{
          ErrorCode::topology_mismatch,
          {Quoted{name}, " has its own shape, which is not ", Quoted{options.topology}, "; give one"}};
    }
    if (const Result<Twist> twist = both_twists(own->twist, given->twist); !twist) return twist.error();
    if (own->twist == Twist::no) shape = options.topology;
  }
  options.topology = shape;
  return make_slice(row, not_a_number, options);
}

constexpr Result<Slice> parse_any_spelling(std::string_view text, SliceOptions options) {
  const std::string_view name = without_resource_path(trim(text));
  const NameParts parts = split_name(name);
  if (parts.separator != '\0') {
    if (const auto gke = find_gke_name(name)) return slice_of_gke_name(name, *gke, options);
  }
  if (const std::size_t colon = find_char(name, ':'); colon != npos) {
    if (const auto gke = find_gke_name(name.substr(0, colon)); gke && parts.separator == '-') {
      // After the shape, the chips of a pod tell the two layouts of a 2x4 apart.
      Fields fields{name.substr(colon + 1), ':'};
      const std::string_view shape = fields.next();
      if (!fields.done()) {
        const int chips = read_natural(fields.next());
        if (chips == not_a_number || chips == 0 || !fields.done()) return malformed_name(name);
        if (options.chips_per_host != 0 && options.chips_per_host != chips) {
          return Error{
              ErrorCode::invalid_chips_per_host,
              {Quoted{name}, " has ", Counted{chips, "chip"}, " on a host, not ", options.chips_per_host}};
        }
        options.chips_per_host = chips;
      }
      const Result<Slice> shaped = parse_shaped_name(*gke->row, name, shape, options);
      if (!shaped) return shaped;
      const ShortText topology = shaped->suffixed_topology();
      return slice_of_gke_name(name.substr(0, colon), *gke, {topology, options.chips_per_host});
    }
  }
  const Result<Generation> generation = find_generation(name, parts);
  if (!generation) return generation.error();
  const GenerationRow& row = row_of(*generation);
  const int named_host = pathways_host(row, parts.generation);
  if (named_host > usual_chips_per_host(row) && options.chips_per_host == 0)
    options.chips_per_host = named_host;
  if (parts.separator == '\0') return make_slice(row, not_a_number, options);

  std::string_view size = parts.size;
  if (size.empty() || !is_digit(size.front())) return malformed_name(name);
  if (contains(size, 'x') || contains(size, 'X')) {
    const Result<Slice> slice = parse_shaped_name(row, name, size, options);
    if (!slice || parts.separator != ':' || named_host == 0 || !has_two_layouts(*slice) ||
        options.chips_per_host != 0)
      return slice;
    return slice_of_shape(row, slice->chip_bounds(), named_host, Twist::no);
  }
  // AXLearn's name for the one-VM layout.
  if (std::string_view lone = size; strip_suffix(lone, "-1") &&
                                    read_natural(lone) == row.most_chips_per_host() &&
                                    has_two_layouts(row, row.most_chips_per_host())) {
    if (options.chips_per_host == usual_chips_per_host(row)) {
      return Error{ErrorCode::invalid_chips_per_host,
                   {Quoted{name}, " is the one-host layout; write ", row.prefix, "-", lone, " for hosts of ",
                    options.chips_per_host, " chips"}};
    }
    size = lone;
  }
  const int cores = read_natural(size);
  const bool padded = size.size() > 1 && size.front() == '0';
  if (cores == not_a_number || padded || parts.separator == ':') return malformed_name(name);
  return make_slice(row, cores, options);
}

/// As read_natural(), for up to five digits. Those cannot overflow and the loop unrolls, which saves a tenth
/// of parse()'s time.
constexpr int read_short_natural(std::string_view digits) {
  constexpr std::size_t most = 5;
  if (digits.empty() || digits.size() > most) return not_a_number;
  int value = 0;
#pragma GCC unroll 5
  for (std::size_t i = 0; i < most; ++i) {
    if (i == digits.size()) break;
    if (!is_digit(digits[i])) return not_a_number;
    value = value * 10 + (digits[i] - '0');
  }
  return value;
}

/// Small enough to be returned in registers; a Slice would go through memory, and stall the caller.
struct NamedSize {
  const GenerationRow* row = nullptr;
  int chips = 0;  ///< 0 for no slice.
};

/// The platform's own spelling is nearly all the traffic, and needs none of the general machinery. A template
/// for each row makes that row's prefix and sizes constants, which halves the time.
template <std::size_t Row>
[[gnu::flatten]] constexpr NamedSize parse_canonical(std::string_view name) {
  if constexpr (Row == generation_count) {
    return {};
  } else {
    constexpr const GenerationRow& row = generation_table[Row];
    constexpr std::size_t dash = row.prefix.size();
    if (name.size() < dash + 2 || name.substr(0, dash) != row.prefix) return parse_canonical<Row + 1>(name);
    const int cores = read_short_natural(name.substr(dash + 1));
    const int chips = cores / row.cores_per_chip;
    const bool whole =
        name[dash] == '-' && name[dash + 1] != '0' && cores > 0 && cores % row.cores_per_chip == 0;
    return {&row, whole && has_size(row, chips) ? chips : 0};
  }
}

}  // namespace detail

/// The slice that an accelerator name stands for: "v4-32", "tpu-v5e-16", "tpu7x-4x4x4", and every other
/// spelling in docs/slices.md, in any letter case.
constexpr Result<Slice> parse(std::string_view name) {
  const detail::NamedSize size = detail::parse_canonical<0>(name);
  if (size.chips != 0) return detail::named_slice(*size.row, size.chips);
  return detail::parse_any_spelling(name, {});
}

/// As above, with a topology, a host layout or a twist. Given a topology, the name may be just a generation,
/// a GKE label or a machine type.
constexpr Result<Slice> parse(std::string_view name, const SliceOptions& options) {
  return detail::parse_any_spelling(name, options);
}

/// The generation that a spelling with no size names: "v5e", "TPU-V7X", "TPU v5 lite", "tpu-v6e-slice".
constexpr Result<Generation> parse_generation(std::string_view text) {
  const std::string_view name = detail::trim(text);
  if (const auto gke = detail::find_gke_name(name)) return gke->row->id;
  const detail::NameParts parts = detail::split_name(name);
  const Result<Generation> generation = detail::find_generation(name, parts);
  const bool malformed =
      generation ? parts.separator != '\0' : generation.error().code() == ErrorCode::malformed_name;
  if (!malformed || (!generation && detail::is_product_name(name))) return generation;
  return Error{ErrorCode::malformed_name,
               {detail::Quoted{name}, " is not a generation; write one of ", detail::generations_with()}};
}

TPUTOPO_END_NAMESPACE
