// Rules on the geometry of an environment: its bounds, wraparound and visible chips.
#pragma once

#include "tputopo/check/environment_facts.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// Whether a mesh of chips can be the slice. A name alone leaves a custom shape open.
inline bool is_mesh_of(const EnvironmentFacts& facts, Bounds mesh) {
  const Slice& slice = facts.known->slice;
  const Bounds shape = slice.chip_bounds();
  if (facts.box && mesh == *facts.box) return true;
  // JAX's own tests treat 2x4 as 4x2.
  if (mesh == shape || (has_two_layouts(row_of(slice), slice.chips()) && mesh == Bounds{shape.y, shape.x, 1}))
    return true;
  return facts.topology.absent() && mesh.product() == slice.chips() && has_shape(row_of(slice), mesh);
}

inline bool is_part_of_host(Bounds part, const Slice& slice) {
  const Bounds host = slice.chips_per_host_bounds();
  return divides(part, host) || (has_two_layouts(slice) && part == Bounds{host.y, host.x, 1});
}

/// `grid` times `chips` must be the slice, or lie within one host. False after an error.
inline bool check_bounds_pair(const EnvironmentFacts& facts, const StatedBounds& grid,
                              const StatedBounds& chips, Findings& findings) {
  if (!facts.known || (!grid && !chips) || chips.is_unknown) return true;
  findings.judged();
  const Slice& slice = facts.known->slice;
  const Bounds each = chips ? chips->bounds : slice.chips_per_host_bounds();
  if (each.product() > slice.chips_per_host()) {
    findings.error(Code::chips_per_host, chips.where,
                   {describe(chips), ", which is ", Counted{each.product(), "chip"}},
                   {"a host of ", facts.known->text(), " has ", slice.chips_per_host()},
                   {"write ", slice.chips_per_host_bounds().text()});
    return false;
  }
  const bool is_line = facts.is_lone_process() && grid.name == facts.process_bounds.name &&
                       each == Bounds{1, each.y, 1} && slice.chips_per_host() % each.y == 0;
  if (!is_part_of_host(each, slice) && !is_line) {
    findings.error(Code::bounds_mismatch, chips.where, {describe(chips)},
                   {"that is no part of a host of ", facts.known->text(), ", which is ",
                    slice.chips_per_host_bounds().text()},
                   {"write that, or 1,1,1 for one chip"});
    return false;
  }
  if (!grid) return true;
  if (grid->fourth > most_processes_per_host(slice) / slice.chips_per_host()) {
    findings.error(Code::bounds_mismatch, grid.where, {describe(grid)},
                   {"a chip of ", facts.known->text(), " cannot be shared by ", grid->fourth, " processes"},
                   {"drop the fourth field"});
    return false;
  }
  const Bounds mesh = grid->bounds * each;
  if (is_mesh_of(facts, mesh)) return true;
  const bool per_process = grid.name != facts.host_bounds.name || each.product() < slice.chips_per_host();
  if (grid->product() == 1 ||
      (per_process && mesh.product() < slice.chips() && mesh.product() <= slice.chips_per_host())) {
    return true;
  }
  const Bounds right_each = divides(each, slice.chip_bounds()) ? each : slice.chips_per_host_bounds();
  const bool cores_as_chips =
      facts.known->generation_known && mesh.product() == slice.cores() && slice.cores() != slice.chips();
  findings.error(
      Code::bounds_mismatch, grid.where,
      {describe(grid), ", which with ", each.text(), " chips each makes ", mesh.text(), " (",
       Counted{mesh.product(), "chip"}, ")"},
      {facts.known->text(), " has ", slice.chip_bounds().text(), " (", Counted{slice.chips(), "chip"}, ")",
       cores_as_chips ? ": the number in its name counts TensorCores, not chips" : ""},
      {"write ", (slice.chip_bounds() / right_each).text(), " with ", right_each.text(), " chips each"});
  return false;
}

/// With no slice to compare them to, the two families of bounds can still be compared with each other.
inline void check_families_agree(const EnvironmentFacts& facts, Findings& findings) {
  if (!facts.host_bounds || !facts.host_chips || !facts.process_bounds || !facts.own_chips()) return;
  findings.judged();
  const Bounds by_hosts = facts.host_bounds->bounds * facts.host_chips->bounds;
  const Bounds by_processes = facts.process_bounds->bounds * facts.own_chips()->bounds;
  if (by_hosts == by_processes || by_processes.product() <= facts.host_chips->product()) return;
  findings.error(Code::bounds_mismatch, facts.process_bounds.where,
                 {describe(facts.process_bounds), ", which makes a mesh of ", by_processes.text()},
                 {"the host bounds make ", by_hosts.text()},
                 {"unset the pair that is left over from another launch"});
}

inline void check_bounds(const EnvironmentFacts& facts, Findings& findings) {
  if (!facts.known) return check_families_agree(facts, findings);
  if (!check_bounds_pair(facts, facts.host_bounds, facts.host_chips, findings)) return;
  const bool has_process_pair = !facts.process_bounds.absent() || !facts.process_chips.absent();
  if (has_process_pair && !check_bounds_pair(facts, facts.process_bounds, facts.own_chips(), findings))
    return;
  const StatedBounds grid = facts.grid();
  const Slice& slice = facts.known->slice;
  if (facts.host_bounds && facts.process_bounds) {
    const Bounds by_hosts = facts.host_bounds->bounds *
                            (facts.host_chips ? facts.host_chips->bounds : slice.chips_per_host_bounds());
    if (by_hosts != slice.chip_bounds() && has_shape(row_of(slice), by_hosts) &&
        by_hosts.product() == slice.chips()) {
      findings.warning(
          Code::conflicting_variables, facts.host_bounds.where,
          {describe(facts.host_bounds), ", which makes ", by_hosts.text()},
          {"libtpu takes ", facts.process_bounds.name, ", which makes ", slice.chip_bounds().text()},
          {"unset the one that is left over from another launch"});
    }
  }
  if (grid && grid->product() == 1 && facts.known->slice.hosts() > 1) {
    findings.add(Severity::note, Code::part_of_slice, grid.where,
                 {describe(grid), ", so this host runs alone"},
                 {facts.known->text(), " has ", facts.known->slice.hosts(), " hosts"},
                 {"if that is meant, `tputopo env --profile split` gives the whole environment for it"});
  }
}

/// These go by two names, and tools read either.
inline void check_twins(const EnvironmentFacts& facts, Findings& findings) {
  constexpr std::string_view twins[][2] = {{"TPU_HOST_BOUNDS", "HOST_BOUNDS"},
                                           {"TPU_CHIPS_PER_HOST_BOUNDS", "CHIPS_PER_HOST_BOUNDS"},
                                           {"TPU_VISIBLE_CHIPS", "TPU_VISIBLE_DEVICES"}};
  for (const auto& [name, other_name] : twins) {
    const StatedText own = facts.find(name);
    const StatedText twin = facts.find(other_name);
    if (!own || !twin || bare_numbers(*own) == bare_numbers(*twin)) continue;
    findings.warning(Code::conflicting_variables, twin.where, {describe(twin)}, {describe(own)},
                     {"make them equal, or unset ", twin.name});
  }
}

inline void check_wrap(const EnvironmentFacts& facts, Findings& findings) {
  const StatedText wrap = facts.wrap();
  if (!wrap || !read_wrap(*wrap) || !facts.known || !facts.known->generation_known || facts.within_parent)
    return;
  const Slice& slice = facts.known->slice;
  const bool established = row_of(slice).axes == 3 || row_of(slice).ring_length != 0;
  if (!established || equal_ignoring_case(*wrap, slice.wrap().text())) return;
  findings.warning(Code::wrap_mismatch, wrap.where, {describe(wrap)},
                   {"GKE gives ", facts.known->text(), " ", slice.wrap().text()},
                   {"write ", slice.wrap().text()});
}

enum class VisibleCount { fits, may_count_chiplets, narrows_lone_host, conflicts };

inline VisibleCount compare_visible(const EnvironmentFacts& facts, int visible, int in_bounds) {
  if (visible == in_bounds) return VisibleCount::fits;
  if (visible == 2 * in_bounds) {
    // Some launchers list both devices of each tpu7x chip.
    if (facts.known && row_of(facts.known->slice).has(Feature::chiplets)) return VisibleCount::fits;
    if (!facts.known && in_bounds == fewest_chips_of_a_peer) return VisibleCount::may_count_chiplets;
  }
  // Ray narrows a lone host by this list alone. To one chip, JAX's own tests do so on hardware.
  const bool whole_lone_host = facts.process_chips.absent() && in_bounds >= fewest_chips_of_a_peer &&
                               facts.processes().value_or(1) == 1;
  if (visible == 1 && whole_lone_host) return VisibleCount::fits;
  return visible < in_bounds && whole_lone_host ? VisibleCount::narrows_lone_host : VisibleCount::conflicts;
}

/// A bit for each of the first 32 numbers that a list has.
inline unsigned listed_numbers(std::string_view list) {
  unsigned bits = 0;
  for (Fields fields{list, ','}; !fields.done();) {
    const int number = read_natural(trim(fields.next()));
    if (number != not_a_number && number < 32) bits |= 1U << static_cast<unsigned>(number);
  }
  return bits;
}

/// A rank of torch_tpu opens the device that TPU_VISIBLE_DEVICES names if that is one number, and otherwise
/// that of its LOCAL_RANK.
inline void check_device_of_rank(const EnvironmentFacts& facts, const StatedText& visible, int count,
                                 Findings& findings) {
  const int local_rank = read_natural(facts.find("LOCAL_RANK").value.value_or(""));
  const int ranks = facts.process_bounds ? facts.process_bounds->product() : 1;
  const unsigned listed = listed_numbers(*visible);
  const bool lists_chips = facts.process_bounds && facts.process_bounds->fourth == 2 && 2 * count == ranks;
  const bool is_listed =
      local_rank == not_a_number
          ? (listed & (listed + 1)) == 0
          : local_rank < 32 &&
                (listed >> static_cast<unsigned>(lists_chips && count > 1 ? local_rank / 2 : local_rank) &
                 1U) != 0;
  // Bounds of one process show that the number was meant for a whole job.
  const bool is_of_job = ranks > 1 && facts.find("TPU_PROCESS_BOUNDS").value == "1,1,1";
  if (is_listed || (count == 1 && !is_of_job)) return;
  findings.warning(Code::visible_chips, visible.where, {describe(visible)},
                   {count == 1 ? "every rank of torch_tpu that inherits this opens that one device"
                               : "torch_tpu ignores a list, and opens the device of LOCAL_RANK"},
                   {"give each rank its device in LOCAL_RANK and TPU_VISIBLE_DEVICES, as `tputopo env "
                    "--profile torch-tpu --chips` does"});
}

/// 0 after an error.
inline int count_chip_indexes(const EnvironmentFacts& facts, const StatedText& visible, Findings& findings) {
  const int available = facts.known ? most_processes_per_host(facts.known->slice) : maxima.devices_per_host;
  unsigned seen = 0;
  int count = 0;
  for (Fields fields{*visible, ','}; !fields.done(); ++count) {
    const int index = read_natural(trim(fields.next()));
    if (index == not_a_number || index >= available || (seen >> static_cast<unsigned>(index) & 1U) != 0) {
      findings.error(
          Code::visible_chips, visible.where, {describe(visible)},
          {"it must list distinct indexes from 0 to ", available - 1,
           ", with commas: they start again on each host"},
          {contains(*visible, ' ') ? "separate them with commas" : "use the local rank, not the global one"});
      return 0;
    }
    seen |= 1U << static_cast<unsigned>(index);
  }
  return count;
}

/// 0 after an error.
inline int count_device_paths(const StatedText& visible, Findings& findings) {
  std::vector<std::string_view> paths;
  bool are_paths = true;
  for (Fields fields{*visible, ','}; !fields.done();)
    are_paths = contains(paths.emplace_back(trim(fields.next())), '/') && are_paths;
  if (are_paths && repeated_entry(paths).empty()) return static_cast<int>(paths.size());
  findings.error(Code::visible_chips, visible.where, {describe(visible)},
                 {"it must list distinct device nodes, with commas"},
                 {"write paths such as /dev/vfio/0, or give indexes in TPU_VISIBLE_CHIPS"});
  return 0;
}

inline void check_visible_chips(const EnvironmentFacts& facts, Findings& findings) {
  const StatedText visible = facts.visible();
  if (!visible) return;
  const int count = visible.name == "TPU_VISIBLE_DEVICE_PATHS" ? count_device_paths(visible, findings)
                                                               : count_chip_indexes(facts, visible, findings);
  if (count == 0) return;
  const StatedBounds own = facts.own_chips();
  if (facts.known || own) findings.judged();
  if (facts.is_torch_tpu() && visible.name != "TPU_VISIBLE_DEVICE_PATHS")
    return check_device_of_rank(facts, visible, count, findings);
  const VisibleCount fit = own ? compare_visible(facts, count, own->product()) : VisibleCount::fits;
  if (fit == VisibleCount::fits) return;
  findings.add(fit == VisibleCount::conflicts ? Severity::error : Severity::warning, Code::visible_chips,
               visible.where, {visible.name, " lists ", Counted{count, "chip"}},
               {describe(own), ", which is ", own->product()},
               {"make them agree; `tputopo env --chips` sets both"});
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
