#include "check/rules/hardware.hpp"

#include <algorithm>

#include "check/mentions.hpp"

namespace tputopo::detail {
namespace {

void check_multi_host_pool(const NodePool& pool, const KnownSlice& known, Findings& findings) {
  const int hosts = known.slice.hosts();
  // A pool that scales, or waits for capacity, starts empty.
  if (pool.nodes.value != 0)
    check_host_count(pool.nodes, known, findings, "a multi-host pool is exactly one slice");
  if (pool.max_nodes && *pool.max_nodes != hosts) {
    findings.warning(Code::node_pool, pool.max_nodes.where, {said(pool.max_nodes)},
                     {"a pool of ", known.text(), " scales from none to all ", hosts, " of its hosts"},
                     {"make it ", hosts});
  }
  if (pool.total_max_nodes && pool.max_nodes.absent()) {
    findings.warning(Code::node_pool, pool.total_max_nodes.where, {said(pool.total_max_nodes)},
                     {"GKE is reported to refuse a multi-host pool that has only a total limit"},
                     {"set the limit for each zone to ", hosts, " instead (max_node_count, --max-nodes)"});
  }
  if (pool.zones && *pool.zones > 1) {
    findings.warning(Code::node_pool, pool.zones.where, {pool.zones.name, " has ", *pool.zones, " zones"},
                     {"the hosts of a slice stand in one"}, {"make a pool for each zone"});
  }
  const bool compact = pool.placement_type && equal_ignoring_case(*pool.placement_type, "COMPACT");
  if (row_of(known.slice).has(Feature::workload_policy) && compact && pool.policy_name.absent() &&
      !pool.open) {
    findings.warning(Code::node_pool, pool.placement_type.where, {said(pool.placement_type)},
                     {"a multi-host ", row_of(known.slice).name, " pool needs a workload policy"},
                     {"create one with the topology, and name it as the placement policy"});
  }
}

void explain_unknown_topology(const StatedText& topology, Findings& findings) {
  findings.incomplete(topology.where, {topology.name, " is not known here"},
                      {"the check needs the slice's shape"}, {"check the rendered file, or a plan"});
}

bool has_word(std::string_view name, std::string_view word) {
  return std::search(name.begin(), name.end(), word.begin(), word.end(),
                     [](char a, char b) { return to_lower(a) == b; }) != name.end();
}

bool is_of_hardware(std::string_view key) {
  return has_word(key, "accelerator") || has_word(key, "tpu") || has_word(key, "slice") ||
         has_word(key, "device") || equal_ignoring_case(key, "type");
}

bool states_slice(const StatedText& value, Defaults& defaults) {
  if (!looks_like_slice_name(*value) || has_word(value.name, "name") || has_word(value.name, "_id") ||
      !(is_of_hardware(value.name) || has_word(value.name, "type")))
    return false;
  if (parse(*value)) return true;
  // Under a key that may be about something else, a name that is no slice is only a doubt.
  return looks_like_misspelt_slice(*value) && !has_word(value.name, "tag") && !has_word(value.name, "key") &&
         !has_word(value.name, "image") && (is_of_hardware(value.name) || defaults.trust());
}

/// The digit of the generation in an image's name, as in tpu-vm-v4-base and v2-alpha-tpuv5-lite; else '\0'.
/// The "v2" at the start is that of the API.
char generation_in_image(std::string_view image) {
  Fields words{image, '-'};
  for (words.next(); !words.done();) {
    std::string_view word = words.next();
    const bool has_prefix = strip_prefix(word, "tpu");
    if ((strip_prefix(word, "v") || has_prefix) && !word.empty() && word.size() < 3 && word[0] >= '4' &&
        word[0] <= '9')
      return word[0];
  }
  return '\0';
}

}  // namespace

StatedText unless_stand_in(StatedText text) {
  if (!text) return text;
  const std::string_view value = *text;
  const std::string_view size = value.substr(value.rfind('-') + 1);
  const bool sketched = value.find_first_of("[]|*/ ") != npos || contains(value, "..") ||
                        contains(value, "\xe2\x80\xa6") || has_word(value, "xx") ||
                        (size.size() < value.size() && std::none_of(size.begin(), size.end(), is_digit) &&
                         !starts_with(value, "tpu-"));
  if (is_placeholder(value) || std::none_of(value.begin(), value.end(), is_digit) || sketched)
    return {std::nullopt, text.name, text.where, true};
  return text;
}

StatedNumber count_of(const StatedText& text) {
  const int number = text ? read_natural(*text) : not_a_number;
  return text.as<int>(number == not_a_number ? std::nullopt : std::optional{number});
}

void check_node_pool(const NodePool& pool, FileCheck& file) {
  Findings& findings = file.findings;
  const bool tpu_machine =
      pool.machine_type && (looks_like_tpu_machine(*pool.machine_type) || find_gke_name(*pool.machine_type));
  if (!tpu_machine && (pool.machine_type || !pool.topology)) {
    if (pool.machine_type.unreadable) file.inventory.created.push_back({});
    return;
  }
  SliceClaims claims;
  claims.machine_type = pool.machine_type;
  claims.topology = pool.topology;
  if (!tpu_machine) claims.hosts = pool.nodes.value;
  const Findings::Mark start = findings.mark();
  const MaybeSlice known = resolve(claims, findings);
  file.inventory.created.push_back({{}, known});
  const std::size_t statement = file.statements.add(known, pool.topology.otherwise(pool.machine_type));
  file.statements.note(statement, Aspect::topology, pool.topology);
  file.statements.note(statement, Aspect::machine_type, pool.machine_type);
  if (known && known->slice.hosts() > 1)
    file.statements.note(statement, Aspect::hosts, pool.nodes.otherwise(pool.max_nodes));
  file.statements.note(statement, Aspect::slices, pool.slices);
  if (!known) {
    if (findings.found_since(start)) return;
    if (pool.topology.absent()) return findings.judged();  // Each node is a slice of its own.
    return explain_unknown_topology(pool.topology, findings);
  }
  findings.judged();
  if (check_slice_count(pool.slices, findings) && known->slice.hosts() > 1)
    check_multislice_exists(pool.slices, *known, findings);
  if (known->slice.hosts() > 1) return check_multi_host_pool(pool, *known, findings);
  if (known->generation_known && row_of(known->slice).has(Feature::workload_policy) && !pool.open) {
    findings.warning(
        Code::node_pool, pool.topology.where, {said(pool.topology)},
        {"GKE is reported to refuse a topology on a single-host ", row_of(known->slice).name, " pool"},
        {"leave it out"});
  }
}

std::optional<Target> check_tpu_vm(const TpuVm& tpu, FileCheck& file) {
  Findings& findings = file.findings;
  if (tpu.accelerator.absent() && !tpu.topology && !file.supplied) return std::nullopt;
  SliceClaims claims = SliceClaims::named(tpu.accelerator);
  claims.topology = tpu.topology;
  const Findings::Mark start = findings.mark();
  const MaybeSlice known = resolve(claims, file.supplied, findings);
  const std::size_t statement = file.statements.add(known, tpu.accelerator.otherwise(tpu.topology));
  file.statements.note(statement, Aspect::name, tpu.accelerator);
  file.statements.note(statement, Aspect::topology, tpu.topology);
  file.statements.note(statement, Aspect::slices, tpu.slices);
  file.statements.note(statement, Aspect::runtime_version, tpu.runtime_version);
  if (!known && !findings.found_since(start)) {
    if (tpu.accelerator.unreadable) {
      findings.incomplete(tpu.accelerator.where, {tpu.accelerator.name, " is not known here"},
                          {"the check needs the slice"}, {findings.how_to_supply()});
    } else if (tpu.topology.unreadable) {
      explain_unknown_topology(tpu.topology, findings);
    }
  }
  if (!known) return std::nullopt;
  if (tpu.is_all_there_is) findings.judged();
  if (check_slice_count(tpu.slices, findings)) check_multislice_exists(tpu.slices, *known, findings);
  if (known->generation_known) check_runtime_version(tpu.runtime_version, row_of(known->slice), findings);
  return Target{*known, tpu.slices.value, statement};
}

void check_runtime_version(const StatedText& version, const GenerationRow& row, Findings& findings) {
  const char digit = version ? generation_in_image(*version) : '\0';
  if (digit != '\0' && !contains(row.name, digit)) {
    findings.warning(Code::runtime_version, version.where, {said(version)},
                     {"that image is named for another generation than ", row.name},
                     {"write ", row.runtime_version});
  }
  if (!row.has(Feature::needs_own_runtime) || version.value != generic_runtime_version) return;
  findings.warning(Code::runtime_version, version.where, {said(version)},
                   {"that image is reported to find no ", row.name, " chips"},
                   {"write ", row.runtime_version});
}

KnownSlice in_dialect(const StatedText& name, const KnownSlice& known, Dialect dialect, Findings& findings) {
  if (!name) return known;
  const Result<Slice> own = parse(*name, dialect);
  if (own) return {*own};
  const Names& nearest = own.error().nearest();
  findings.warning(
      Code::invalid_accelerator, name.where, {said(name)}, {own.error().message()},
      {nearest.empty() ? Text<191>{"choose a slice that it has"} : Text<191>{"write ", nearest[0]}});
  return known;
}

void check_platform_spelling(const StatedText& name, const std::optional<Target>& target,
                             Findings& findings) {
  if (!target || !name || !looks_like_slice_name(*name)) return;
  const GenerationRow& row = row_of(target->known.slice);
  if (row.name == row.prefix || split_name(*name).generation != row.name) return;
  findings.warning(Code::invalid_accelerator, name.where, {said(name)},
                   {"the Cloud TPU API calls this generation ", row.prefix},
                   {"write ", target->known.slice.name()});
}

void check_loose_values(const std::vector<StatedText>& values, FileCheck& file) {
  std::vector<StatedText> machines;
  std::vector<StatedText> names;
  std::vector<StatedText> topologies;
  NodePool pool;
  pool.open = true;
  TpuVm tpu;
  StatedNumber tpu_nodes;
  bool has_other_machine = false;
  for (const StatedText& value : values) {
    if (!value) continue;
    if (looks_like_tpu_machine(*value) && !has_word(value.name, "name")) machines.push_back(value);
    has_other_machine =
        has_other_machine || (has_word(value.name, "machine_type") && !looks_like_tpu_machine(*value));
    if (states_slice(value, file.defaults)) names.push_back(value);
    if (value.name == "tpu_node_count") tpu_nodes = count_of(value);
    if (looks_like_topology(*value) && has_word(value.name, "topology")) topologies.push_back(value);
    if (is_among(value.name, "static_node_count,node_count,initial_node_count")) pool.nodes = count_of(value);
    if (has_word(value.name, "runtime_version")) tpu.runtime_version = value;
  }
  // Which of several values belong together is the module's secret.
  if (has_other_machine || !tpu_nodes.absent()) pool.nodes = tpu_nodes;
  if (topologies.size() == 1 && machines.size() + names.size() == 1)
    tpu.topology = pool.topology = topologies[0];
  if (machines.size() + names.size() > 1) tpu.runtime_version = {};
  for (const StatedText& machine : machines) {
    pool.machine_type = machine;
    check_node_pool(pool, file);
  }
  for (const StatedText& name : names) {
    tpu.accelerator = name;
    check_tpu_vm(tpu, file);
  }
}

}  // namespace tputopo::detail
