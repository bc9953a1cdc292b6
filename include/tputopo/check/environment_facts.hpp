// A Dump read into typed values, for `check` and `auto` alike. Each value that is malformed in itself is
// reported here. Of two names for one value, the one that libtpu takes wins.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "tputopo/check/claims.hpp"
#include "tputopo/check/dump.hpp"
#include "tputopo/core/hosts.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

using StatedBounds = Stated<Extents>;
using StatedList = Stated<std::vector<std::string_view>>;

/// No host of a multi-host slice has fewer, so smaller bounds are those of a part of a host.
inline constexpr int fewest_chips_of_a_peer = [] {
  int fewest = maxima.chips_per_host;
  for (const GenerationRow& row : generation_table)
    fewest = usual_chips_per_host(row) < fewest ? usual_chips_per_host(row) : fewest;
  return fewest;
}();

/// "TPU_HOST_BOUNDS is 1,1,4"
inline Text<127> describe(const StatedBounds& stated) {
  Text<127> text{stated.name, " is ", stated->bounds.text()};
  if (stated->fields == 4) text.write({",", stated->fourth});
  return text;
}

inline int size_of(const StatedList& list) { return static_cast<int>(list->size()); }
constexpr std::string_view host_of(std::string_view address) { return address.substr(0, address.find(':')); }
constexpr int port_of(std::string_view address) {
  return contains(address, ':') ? read_natural(address.substr(address.find(':') + 1)) : not_a_number;
}

/// The hosts of a list in which each host's entries stand together.
inline std::vector<std::string_view> host_runs(const StatedList& list) {
  std::vector<std::string_view> hosts;
  for (const std::string_view entry : *list) {
    if (hosts.empty() || !equal_ignoring_case(hosts.back(), host_of(entry))) hosts.push_back(host_of(entry));
  }
  return hosts;
}

/// The first entry that repeats an earlier one; empty if none does.
inline std::string_view repeated_entry(const std::vector<std::string_view>& entries) {
  std::vector<std::uint32_t> table(hash_slots(entries.size()));
  const std::size_t index = first_duplicate(entries.data(), entries.size(), table.data());
  return index == npos ? std::string_view{} : entries[index];
}

/// A boolean as libtpu's flags take it.
constexpr std::optional<bool> read_truth(std::string_view text) {
  if (is_one_of_any_case(trim(text), "true,t,yes,y,1")) return true;
  return is_one_of_any_case(trim(text), "false,f,no,n,0") ? std::optional<bool>{false} : std::nullopt;
}
constexpr bool is_true(std::string_view text) { return read_truth(text) && *read_truth(text); }

/// libtpu takes blanks around each number, and a plus before it.
inline std::string bare_numbers(std::string_view list) {
  std::string bare;
  for (Fields fields{list, ','}; !fields.done();) {
    std::string_view field = trim(fields.next());
    strip_prefix(field, "+");
    bare.append(field).append(fields.done() ? "" : ",");
  }
  return bare;
}

/// Three of true or false, in any letter case.
constexpr std::optional<Wrap> read_wrap(std::string_view text) {
  bool axes[3] = {};
  Fields fields{text, ','};
  for (bool& axis : axes) {
    const std::string_view field = fields.next();
    axis = equal_ignoring_case(field, "true");
    if (!axis && !equal_ignoring_case(field, "false")) return std::nullopt;
  }
  return fields.done() ? std::optional<Wrap>{{axes[0], axes[1], axes[2]}} : std::nullopt;
}

/// Whether an environment may describe just a box of the hosts of the slice that is supplied for it.
enum class Parts { allowed, refused };

/// It views its Dump.
struct EnvironmentFacts {
  /// Reads a dump, and reports each value that is malformed in itself.
  static EnvironmentFacts read(const Dump& dump, const std::optional<Slice>& supplied, Parts parts,
                               Findings& findings) {
    EnvironmentFacts facts;
    facts.dump = &dump;
    facts.read_bounds(findings);
    facts.read_lists(findings);
    facts.read_slice(supplied, parts, findings);
    facts.take_shape_from_bounds();
    facts.read_twist(findings);
    facts.read_ids(findings);
    return facts;
  }

  [[nodiscard]] StatedText find(std::string_view name) const { return DumpAccess::find(*dump, name); }

  /// False for an environment that has no TPU variable and names no slice.
  [[nodiscard]] bool about_tpus() const {
    return DumpAccess::first_tpu_variable(*dump) || !accelerator.absent();
  }

  /// Whether it has what only the environment of a TPU process has. Scripts use the other names for their own
  /// ends.
  [[nodiscard]] bool is_of_a_process() const {
    return !find("TPU_SKIP_MDS_QUERY").absent() || !grid().absent() || !own_chips().absent() ||
           !hosts.absent() || !addresses.absent();
  }

  /// libtpu takes each new name over its old one.
  [[nodiscard]] StatedBounds grid() const { return process_bounds.otherwise(host_bounds); }
  [[nodiscard]] StatedBounds own_chips() const { return process_chips.otherwise(host_chips); }

  [[nodiscard]] StatedText visible() const {
    return find("TPU_VISIBLE_DEVICE_PATHS")
        .otherwise(find("TPU_VISIBLE_CHIPS"))
        .otherwise(find("TPU_VISIBLE_DEVICES"));
  }
  /// torch_tpu overwrites the bounds, the list, the port and the task id that a rank inherits.
  [[nodiscard]] bool is_torch_tpu() const { return !find("TORCH_TPU_TOPOLOGY").absent(); }

  /// A job of one process on chips of its own. It meets no peer, so only their count matters, and its list
  /// may have other jobs, as the stages of vLLM's pipelines do.
  [[nodiscard]] bool is_lone_process() const {
    return process_bounds && process_bounds->product() == 1 && process_chips && visible() && !is_torch_tpu();
  }

  /// Other programs use WRAP and ALT too. They count with a TPU's kind of value, or where libtpu has nothing
  /// else to ask.
  [[nodiscard]] StatedText wrap() const {
    const StatedText plain = find("WRAP");
    const bool counts = !find("TPU_SKIP_MDS_QUERY").absent() ||
                        starts_with(plain.value.value_or(""), "true,") ||
                        starts_with(plain.value.value_or(""), "false,");
    return find("TPU_TOPOLOGY_WRAP").otherwise(counts ? plain : StatedText{});
  }
  [[nodiscard]] StatedText twist() const {
    const StatedText plain = find("ALT");
    const bool counts =
        !find("TPU_SKIP_MDS_QUERY").absent() || is_one_of_any_case(plain.value.value_or(""), "true,false");
    return find("TPU_TOPOLOGY_ALT").otherwise(counts ? plain : StatedText{});
  }

  /// The mesh of chips that the bounds make. Where they state no chips, the host is the slice's or else the
  /// usual one.
  [[nodiscard]] std::optional<Bounds> mesh_on(const GenerationRow& row) const {
    if (!grid() || own_chips().is_unknown) return std::nullopt;
    const Bounds host = known ? known->slice.chips_per_host_bounds() : row.host.chips;
    return grid()->bounds * (own_chips() ? own_chips()->bounds : host);
  }

  /// How many hosts the environment means. Where GKE gives containers parts of a host, it counts those.
  [[nodiscard]] std::optional<int> host_places() const {
    if (host_bounds) return host_bounds->product();
    if (box) return box->product() / known->slice.chips_per_host();
    return known && host_bounds.absent() ? std::optional{known->slice.hosts()} : std::nullopt;
  }

  /// How many processes one slice has.
  [[nodiscard]] std::optional<int> processes() const {
    if (grid()) return grid()->product();
    if (addresses) return size_of(addresses);
    if (hosts) return size_of(hosts);
    return xrt_hosts ? xrt_hosts.value : host_places();
  }

  const Dump* dump = nullptr;
  StatedText accelerator;
  StatedText topology;
  MaybeSlice known;
  bool states_shape = false;   ///< The shape of `known` is not just the default of its name.
  bool within_parent = false;  ///< It runs on some of the hosts of a larger slice.
  std::optional<Bounds> box;   ///< The chips of those hosts, if `known` is still the larger slice.
  StatedBounds host_bounds, host_chips, process_bounds, process_chips;
  StatedList hosts, addresses;
  StatedText local_addresses;  ///< The address list, if it is the word "local".
  StatedNumber worker, task, slices, slice_id, xrt_hosts, xrt_ordinal, rank, world_size;

 private:
  /// WORKER_ID and TOPOLOGY are too common as names to trust without the neighbours that tpu-env gives them.
  [[nodiscard]] bool has_plain_names() const {
    return (accelerator.name == "ACCELERATOR_TYPE" && !accelerator.absent()) || !find("HOST_BOUNDS").absent();
  }

  /// A name alone leaves the shape open, and bounds that make another of its size say which.
  void take_shape_from_bounds() {
    if (!known) return;
    const Slice slice = known->slice;
    states_shape =
        topology || (accelerator && contains(accelerator->substr(accelerator->find('-') + 1), 'x'));
    const std::optional<Bounds> mesh = mesh_on(row_of(slice));
    if (states_shape || !mesh || mesh->product() != slice.chips() || !has_shape(row_of(slice), *mesh)) return;
    states_shape = true;
    if (*mesh != slice.chip_bounds())
      known = KnownSlice{trusted_slice(row_of(slice), *mesh, slice.chips_per_host(), Twist::no)};
  }

  void read_twist(Findings& findings) {
    const StatedText text = twist();
    if (!text || !known || !known->generation_known || !is_true(*text)) return;
    const Slice slice = known->slice;
    const Result<Slice> twisted =
        slice_of_shape(row_of(slice), slice.chip_bounds(), slice.chips_per_host(), Twist::yes);
    if (twisted) known = KnownSlice{*twisted};
    // libtpu reads no twist on a 2D generation.
    if (twisted || row_of(slice).axes == 2) return;
    findings.error(Code::invalid_topology, text.where, {describe(text), ", which asks for a twisted torus"},
                   {twisted.error().message()}, {"write false"});
  }

  void read_ids(Findings& findings) {
    worker = read_number(
        find("TPU_WORKER_ID").otherwise(has_plain_names() ? find("WORKER_ID") : StatedText{}), findings);
    if (!is_torch_tpu()) task = read_number(find("CLOUD_TPU_TASK_ID"), findings);
    slices = read_number(find("MEGASCALE_NUM_SLICES"), findings);
    slice_id = read_number(find("MEGASCALE_SLICE_ID"), findings);
    xrt_hosts = read_number(find("XRT_SHARD_WORLD_SIZE"), findings);
    xrt_ordinal = read_number(find("XRT_SHARD_ORDINAL"), findings);
    if (is_torch_tpu()) {
      rank = read_number(find("RANK"), findings);
      world_size = read_number(find("WORLD_SIZE"), findings);
    }
  }

  static StatedBounds bounds_of(const StatedText& text, Findings& findings) {
    if (!text) return text.as<Extents>(std::nullopt);
    const std::optional<Extents> extents = read_extents(bare_numbers(*text), ',');
    constexpr int most_places = 1 << 15;  // Twice any pod, and small enough that two bounds multiply safely.
    if (extents && extents->fields >= 3 && extents->product() <= most_places)
      return text.as<Extents>(*extents);
    findings.error(Code::invalid_value, text.where, {describe(text)},
                   {"bounds are three positive numbers with commas"},
                   {"write them as in 2,2,1; `tputopo describe` gives a slice's bounds"});
    return text.as<Extents>(std::nullopt);
  }

  void read_bounds(Findings& findings) {
    host_bounds = bounds_of(find("TPU_HOST_BOUNDS").otherwise(find("HOST_BOUNDS")), findings);
    host_chips =
        bounds_of(find("TPU_CHIPS_PER_HOST_BOUNDS").otherwise(find("CHIPS_PER_HOST_BOUNDS")), findings);
    // torch_tpu overwrites the process bounds from its own variable, with a device to a process.
    const StatedText torch_grid = find("TORCH_TPU_TOPOLOGY");
    process_bounds = bounds_of(torch_grid.otherwise(find("TPU_PROCESS_BOUNDS")), findings);
    process_chips = torch_grid.absent() ? bounds_of(find("TPU_CHIPS_PER_PROCESS_BOUNDS"), findings)
                                        : StatedBounds{Extents{}, "each rank's share", torch_grid.where};
  }

  static StatedList list_of(const StatedText& text, bool with_ports, Findings& findings) {
    using Entries = std::vector<std::string_view>;
    if (!text) return text.as<Entries>(std::nullopt);
    Entries entries;
    for (Fields fields{*text, ','}; !fields.done();) {
      const std::string_view entry = with_ports ? fields.next() : address_of_endpoint(fields.next());
      std::string_view fault = host_fault(with_ports && is_port(port_of(entry)) ? host_of(entry) : entry);
      if (with_ports && !is_port(port_of(entry)) && host_fault(host_of(entry)).empty())
        fault = "needs a port from 1 to 65535";
      if (!fault.empty()) {
        findings.error(
            Code::invalid_host, text.where, {text.name, " has the entry ", Quoted{entry}}, {"that ", fault},
            {with_ports ? "list one host:port for each process" : "list one name or address for each host",
             ", with commas and no spaces"});
        return text.as<Entries>(std::nullopt);
      }
      entries.push_back(entry);
    }
    return text.as<Entries>(std::move(entries));
  }

  void read_lists(Findings& findings) {
    hosts = list_of(find("TPU_WORKER_HOSTNAMES"), false, findings);
    const StatedText text = find("TORCH_TPU_SLICEBUILDER_ADDRESSES").otherwise(find("TPU_PROCESS_ADDRESSES"));
    if (const StatedText file = find("TPU_PROCESS_ADDRESSES_PATH"); !file.absent()) {
      addresses = {std::nullopt, file.name, file.where, /*unreadable=*/true};
      if (!text.absent()) {
        findings.warning(
            Code::conflicting_variables, file.where, {file.name, " is set"},
            {"so is ", text.name, ", which libtpu 0.0.55 and JAX 0.12 then pass over and older ones take"},
            {"unset the one that is left over from another launch"});
      }
      return;
    }
    if (text.value == "local") local_addresses = text;
    if (!local_addresses) addresses = list_of(text, true, findings);
  }

  /// A launcher of sub-slices may leave the parent's name or topology in place. Drops that claim, with a
  /// warning.
  void drop_claim_of_parent(SliceClaims& claims, Findings& findings) {
    const Result<Slice> named = parse(*accelerator);
    if (!named) return;
    const GenerationRow& row = row_of(*named);
    const Result<Topology> shaped = read_topology(row, *topology);
    const std::optional<Bounds> mesh = mesh_on(row);
    if (const std::optional<Extents> stated = read_extents(*topology, 'x');
        !shaped && mesh && stated && stated->bounds == *mesh && fits_in(*mesh, named->chip_bounds()) &&
        divides(named->chips_per_host_bounds(), *mesh)) {
      findings.add(Severity::note, Code::part_of_slice, topology.where,
                   {"this job has ", *topology, " chips"}, {named->name(), " has ", named->topology()},
                   {"if a sub-slice is meant, its hosts must be neighbours that fill that box"});
      claims.topology = {};
      box = mesh;
      within_parent = true;
    }
    if (!shaped || !mesh || shaped->shape.product() == named->chips()) return;
    const bool stale_name = *mesh == shaped->shape && fits_in(*mesh, named->chip_bounds());
    const bool stale_topology = *mesh == named->chip_bounds() && fits_in(*mesh, shaped->shape);
    if (!stale_name && !stale_topology) return;
    const StatedText& stale = stale_name ? accelerator : topology;
    findings.warning(
        Code::topology_mismatch, stale.where, {describe(stale)},
        {"the bounds make ", topology_text(*mesh, row.axes), ", a part of that slice"},
        {"if this is a sub-slice, write ", stale_name ? size_name(row, mesh->product()) : named->topology()});
    if (stale_name) claims.accelerator.value = row.name;
    if (stale_topology) claims.topology = {};
    within_parent = true;
  }

  /// Any box of whole hosts within a supplied slice is a part of it.
  void find_part_of(const Slice& parent, SliceClaims& claims, Findings& findings) {
    const GenerationRow& row = row_of(parent);
    std::optional<Bounds> mesh = mesh_on(row);
    if (const Result<Slice> named = parse(accelerator.value.value_or("")); accelerator && named)
      mesh = named->generation() == row.id ? named->chip_bounds() : parent.chip_bounds();
    if (const Result<Topology> shaped = read_topology(row, topology.value.value_or("")); shaped)
      mesh = shaped->shape;
    if (!mesh || *mesh == parent.chip_bounds() || !fits_in(*mesh, parent.chip_bounds()) ||
        !divides(parent.chips_per_host_bounds(), *mesh))
      return;
    within_parent = true;
    if (!accelerator.absent() || (topology.absent() && mesh->product() == parent.chips_per_host())) return;
    findings.add(Severity::note, Code::part_of_slice, topology ? topology.where : grid().where,
                 {"this job has ", topology_text(*mesh, row.axes), " chips"},
                 {parent.name(), " has ", parent.topology()},
                 {"if a sub-slice is meant, its hosts must be neighbours that fill that box"});
    if (topology) claims.accelerator = {row.name, "the accelerator"};
    if (!topology) box = mesh;
  }

  void read_slice(const std::optional<Slice>& supplied, Parts parts, Findings& findings) {
    // The names without TPU_ also mean other things, such as a GPU, so they count only with a TPU's kind of
    // value.
    StatedText plain_type = find("ACCELERATOR_TYPE");
    if (plain_type && !parse(*plain_type) && parse(*plain_type).error().code() == ErrorCode::malformed_name)
      plain_type = {};
    accelerator = find("TPU_ACCELERATOR_TYPE").otherwise(plain_type);
    StatedText plain_topology = find("TOPOLOGY");
    if (!has_plain_names() || !plain_topology || !read_extents(*plain_topology, 'x')) plain_topology = {};
    topology = find("TPU_TOPOLOGY").otherwise(plain_topology);

    SliceClaims claims = SliceClaims::named(accelerator);
    claims.topology = topology;
    if (accelerator && topology) drop_claim_of_parent(claims, findings);
    if (supplied && parts == Parts::allowed) find_part_of(*supplied, claims, findings);
    if (addresses) claims.hosts = static_cast<int>(host_runs(addresses).size());
    if (hosts) claims.hosts = static_cast<int>(host_runs(hosts).size());
    if (host_bounds && !host_chips) claims.hosts = host_bounds->product();
    // Bounds that count the addresses of one host count processes.
    const bool counts_processes = addresses && host_bounds && size_of(addresses) == host_bounds->product() &&
                                  host_runs(addresses).size() == 1;
    if (host_bounds && host_chips && host_chips->product() >= fewest_chips_of_a_peer &&
        !(counts_processes && size_of(addresses) > 1))
      claims.hosts = host_chips->product() == maxima.chips_per_host ? 1 : host_bounds->product();
    known = resolve(claims, supplied, findings);
    if (known && accelerator && topology) findings.judged();
  }
};

}  // namespace detail
TPUTOPO_END_NAMESPACE
