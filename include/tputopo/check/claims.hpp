// From what a config says of its slice to the Slice, with a finding for each claim that does not fit.
#pragma once

#include <optional>
#include <string_view>

#include "tputopo/check/guesses.hpp"
#include "tputopo/check/stated.hpp"
#include "tputopo/slice/parse.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

struct SliceClaims {
  StatedText accelerator = {};
  StatedText gke_accelerator = {};
  StatedText machine_type = {};
  StatedText topology = {};
  StatedNumber chips_per_host = {};
  /// Picks the layout of 2x4 if nothing else does. The caller compares it.
  std::optional<int> hosts = {};

  static constexpr SliceClaims named(const StatedText& accelerator) {
    SliceClaims claims;
    claims.accelerator = accelerator;
    return claims;
  }
};

struct KnownSlice {
  Slice slice;
  /// False where only a topology was stated, and the generation is just one that has it.
  bool generation_known = true;

  /// "v4-32 (2x2x4)", or "a 2x2x4 slice".
  [[nodiscard]] constexpr Text<63> text() const {
    if (!generation_known) return {"a ", slice.topology(), " slice"};
    return {slice.name(), " (", slice.topology(), ")"};
  }
};

using MaybeSlice = std::optional<KnownSlice>;

/// Equal as far as both are known, whatever their host layouts.
constexpr bool is_same_shape(const KnownSlice& a, const KnownSlice& b) {
  const bool comparable = a.generation_known && b.generation_known;
  return a.slice.chip_bounds() == b.slice.chip_bounds() &&
         (!comparable || a.slice.generation() == b.slice.generation());
}

/// Where the size of the slice is unknown, a count of chips must still be that of some host.
template <class Out>
constexpr void check_chips_of_any_host(const StatedNumber& chips, const GenerationRow& row, Out& out) {
  if (!chips || is_host_size(row, *chips)) return;
  out.error(Code::chips_per_host, chips.where, {chips.name, " asks for ", Counted{*chips, "chip"}},
            {"no ", row.name, " host has that many"},
            {"ask for a whole host; `tputopo list ", row.name, "` shows them"});
}

/// `has_either_layout` is for a 2x4, where no machine type says whether it is one host or two.
template <class Out>
constexpr void check_chips_of_host(const StatedNumber& stated, const KnownSlice& known,
                                   bool has_either_layout, Out& out) {
  const Slice& slice = known.slice;
  const int chips = slice.chips_per_host();
  if (stated) out.judged();
  if (stated && *stated != chips) {
    out.error(
        Code::chips_per_host, stated.where, {describe(stated)},
        {"a host of ", known.text(), " has ",
         has_either_layout ? Text<31>{usual_chips_per_host(row_of(slice)), " or ", slice.chips(), " chips"}
                           : Text<31>{Counted{chips, "chip"}}},
        {"write ", chips, ", for ", Counted{slice.hosts(), "host"}, "; a host cannot be shared or exceeded"});
  }
  out.expect(stated, chips);
}

template <class Out>
class SliceResolver {
 public:
  constexpr SliceResolver(const SliceClaims& claims, Out& out) : claims_(claims), out_(out) {}

  constexpr MaybeSlice resolve() {
    const bool readable = read_accelerator() &&
                          read_gke_name(claims_.gke_accelerator, Code::gke_label, label_) &&
                          read_gke_name(claims_.machine_type, Code::machine_type, machine_);
    if (!readable) return std::nullopt;
    if (generation_ && !named_ && !claims_.topology)
      check_chips_of_any_host(claims_.chips_per_host, known_row(), out_);
    if (claims_.topology.is_unknown) return std::nullopt;
    const bool generation_known = static_cast<bool>(generation_);
    const std::optional<Topology> topology = claims_.topology ? stated_topology() : named_topology();
    if (!topology) return std::nullopt;
    const KnownSlice known{
        trusted_slice(known_row(), topology->shape, layout(topology->shape.product()),
                      can_twist(known_row(), topology->shape) ? topology->twist : Twist::no),
        generation_known};
    check_hosts_have(known);
    if (generation_known && !is_on_sale(known_row(), known.slice.chips())) {
      out_.add(Severity::note, Code::invalid_topology, claims_.topology.otherwise(claims_.accelerator).where,
               {"this is a ", known.text()},
               {"Google offers at most ", size_name(known_row(), known_row().cubes_on_sale * cube_chips)},
               {"use several smaller slices, unless you have reserved a whole installation"});
    }
    return known;
  }

 private:
  [[nodiscard]] constexpr const GenerationRow& known_row() const { return row_of(*generation_); }

  constexpr bool set_generation(const GenerationRow& row, const StatedText& source) {
    if (generation_ && *generation_ != row.id) {
      out_.error(Code::generation_mismatch, source.where, {describe(source), ", which is ", row.name},
                 {"the accelerator is ", known_row().name}, {"make both name one generation"});
      return false;
    }
    generation_ = row.id;
    return true;
  }

  constexpr void report_unlisted(const StatedText& name) {
    out_.warning(Code::unknown_generation, name.where, {describe(name)},
                 {"this release knows only ", generations_with()},
                 {"check the spelling; if the hardware is real, a later tputopo may know it"});
  }

  constexpr bool read_accelerator() {
    const StatedText& name = claims_.accelerator;
    if (!name) return true;
    const Result<Slice> slice = parse(*name);
    if (slice) {
      named_ = std::optional{*slice};
      return set_generation(row_of(*slice), name);
    }
    const Error& error = slice.error();
    if (const std::optional<GkeName> machine = find_gke_name(*name); machine && machine->chips_per_host != 0)
      machine_ = machine;
    if (const Result<Generation> generation = parse_generation(*name))
      return set_generation(row_of(*generation), name);
    if (error.code() == ErrorCode::unknown_generation && may_be_unlisted_hardware(*name)) {
      report_unlisted(name);
      return false;
    }
    Text<120> fix{"use a name that `tputopo list` shows"};
    if (!error.nearest().empty()) fix.write({", such as ", error.nearest()[error.nearest().size() - 1]});
    out_.error(Code::invalid_accelerator, name.where, {describe(name)}, {error.message()}, {fix});
    return false;
  }

  constexpr bool read_gke_name(const StatedText& text, Code code, std::optional<GkeName>& found) {
    if (!text) return true;
    const bool wants_label = code == Code::gke_label;
    const std::optional<GkeName> name = find_gke_name(*text);
    bool lower_case = true;
    for (const char c : *text) lower_case = lower_case && !is_upper(c);
    if (name && lower_case && (name->chips_per_host == 0) == wants_label) {
      found = name;
      return set_generation(*name->row, text);
    }
    if (!wants_label && is_part_of_v5p_host(*text)) return set_generation(row_of(Generation::v5p), text);
    if (!name && may_be_unlisted_hardware(*text)) {
      report_unlisted(text);
      return false;
    }
    const GenerationRow& row = name ? *name->row : likely_generation(*text);
    const char* mix_up = wants_label ? ", a machine type" : ", a label";
    out_.error(code, text.where, {describe(text), name && lower_case ? mix_up : ""},
               {"it must be ", wants_label ? "one of GKE's accelerator labels" : "a TPU machine type"},
               {"for ", row.name, " write ", wants_label ? row.gke.label : row.gke.machine_family,
                wants_label ? ShortText{} : ShortText{"-", usual_chips_per_host(row), "t"}});
    // Where it names its generation, as "tpu-v6e-podslice" and a machine type do, the shape gives the label.
    if (wants_label && claims_.topology && (name || contains(*text, row.name))) {
      if (const Result<Slice> slice = from_gke(row.gke.label, *claims_.topology))
        out_.expect(text, slice->gke_accelerator());
    }
    return false;
  }

  [[nodiscard]] constexpr std::optional<Topology> named_topology() const {
    if (!named_) return std::nullopt;
    return Topology{named_->chip_bounds(), twist_of(*named_)};
  }

  /// The newest that has the shape; a row that rests on weak evidence only if no other does.
  static constexpr std::optional<Generation> any_generation_with(std::string_view topology) {
    std::optional<Generation> found;
    for (const GenerationRow& row : generation_table) {
      if (read_topology(row, topology) && (!found || row.caveat.empty())) found = row.id;
    }
    return found;
  }

  constexpr std::optional<Topology> stated_topology() {
    const StatedText& text = claims_.topology;
    if (!generation_) generation_ = any_generation_with(*text);
    if (!generation_) {
      out_.error(Code::invalid_topology, text.where, {describe(text)}, {"no generation has that shape"},
                 {"use a topology that `tputopo list --shapes` shows"});
      return std::nullopt;
    }
    const Result<Topology> topology = read_topology(known_row(), *text);
    if (!topology) {
      out_.error(Code::invalid_topology, text.where, {describe(text)}, {topology.error().message()},
                 {"use a topology that `tputopo list ", known_row().name, " --shapes` shows"});
      return std::nullopt;
    }
    const int chips = topology->shape.product();
    if (named_ && named_->chips() != chips) {
      out_.error(Code::topology_mismatch, text.where,
                 {describe(text), ", which has ", Counted{chips, "chip"}},
                 {named_->name(), " has ", named_->chips(), ": the number in a name counts TensorCores"},
                 {"write ", named_->topology(), ", or name the slice ", size_name(known_row(), chips)});
      return std::nullopt;
    }
    return *topology;
  }

  [[nodiscard]] constexpr int layout(int chips) const {
    if (!has_two_layouts(known_row(), chips)) return default_chips_per_host(known_row(), chips);
    const int usual = usual_chips_per_host(known_row());
    for (const int stated :
         {machine_ ? machine_->chips_per_host : 0, claims_.chips_per_host.value.value_or(0)}) {
      if (stated == usual || stated == chips) return stated;
    }
    if (claims_.hosts) return *claims_.hosts * usual == chips ? usual : chips;
    return named_ ? named_->chips_per_host() : chips;
  }

  constexpr void check_hosts_have(const KnownSlice& known) {
    const Slice& slice = known.slice;
    const int chips = slice.chips_per_host();
    if (machine_) out_.judged();
    if (machine_ && (machine_->chips_per_host != chips || !gke_name_fits(*machine_, slice))) {
      const StatedText machine = claims_.machine_type.otherwise(claims_.accelerator);
      out_.error(Code::machine_type, machine.where, {describe(machine)},
                 {"the hosts of ", known.text(), " are ", slice.machine_type()},
                 {"write ", slice.machine_type()});
    }
    if (label_ && !gke_name_fits(*label_, slice)) {
      out_.error(Code::gke_label, claims_.gke_accelerator.where, {describe(claims_.gke_accelerator)},
                 {"that label is not for ", known.text(), " on ", Counted{slice.hosts(), "host"}},
                 {"write ", slice.gke_accelerator()});
      out_.expect(claims_.gke_accelerator, slice.gke_accelerator());
    }
    check_chips_of_host(claims_.chips_per_host, known,
                        has_two_layouts(known_row(), slice.chips()) && !machine_, out_);
  }

  const SliceClaims& claims_;
  Out& out_;
  // Not a pointer to its row: under UBSan, g++ cannot compare one with null at compile time.
  std::optional<Generation> generation_;
  std::optional<Slice> named_;
  std::optional<GkeName> label_;
  std::optional<GkeName> machine_;
};

/// The slice that the claims describe; none if they say too little, or something that no slice fits.
template <class Out>
constexpr MaybeSlice resolve(const SliceClaims& claims, Out& out) {
  return SliceResolver<Out>{claims, out}.resolve();
}

/// As resolve(), with `supplied` standing in for a name or a shape that the claims lack.
inline MaybeSlice resolve(SliceClaims claims, const std::optional<Slice>& supplied, Findings& findings) {
  if (!supplied || claims.accelerator) return resolve(claims, findings);
  const ShortText name = supplied->name();
  const ShortText topology = supplied->topology();
  const bool names_generation = claims.gke_accelerator || claims.machine_type;
  if (names_generation && claims.topology) return resolve(claims, findings);
  claims.accelerator = {name.view(), "the accelerator"};
  if (!claims.topology) claims.topology = {topology.view(), "the topology"};
  if (!claims.hosts) claims.hosts = supplied->hosts();
  return resolve(claims, findings);
}

/// False if `hosts` is stated and wrong.
template <class Out>
constexpr bool check_host_count(const StatedNumber& hosts, const KnownSlice& known, Out& out,
                                std::string_view advice = {}) {
  const Slice& slice = known.slice;
  const bool is_wrong = hosts && *hosts != slice.hosts();
  if (hosts) out.judged();
  if (is_wrong) {
    const bool cores_as_chips = known.generation_known && *hosts == slice.hosts() * slice.cores_per_chip();
    out.error(Code::host_count, hosts.where, {describe(hosts)},
              {known.text(), " has ", Counted{slice.hosts(), "host"}, " of ",
               Counted{slice.chips_per_host(), "chip"},
               cores_as_chips ? "; the number in its name counts TensorCores, not chips" : ""},
              {"make it ", slice.hosts(), advice.empty() ? "" : "; ", advice});
  }
  out.expect(hosts, slice.hosts());
  return !is_wrong;
}

template <class Out>
constexpr bool check_slice_count(const StatedNumber& slices, Out& out) {
  if (!slices || is_slice_count(*slices)) return true;
  out.error(Code::slice_count, slices.where, {describe(slices)}, {"a job has 1 to ", most_slices, " slices"},
            {"write 1 for a single slice"});
  return false;
}

/// For a config that orders `slices` of one kind as one job.
template <class Out>
constexpr void check_multislice_exists(const StatedNumber& slices, const KnownSlice& known, Out& out) {
  const std::string_view fault =
      slices && known.generation_known ? multislice_fault(known.slice, *slices) : "";
  if (fault.empty()) return;
  out.error(Code::multislice, slices.where, {describe(slices), " for ", known.slice.name()}, {fault},
            {"use one larger slice"});
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
