// The check of one environment.
#pragma once

#include <optional>

#include "tputopo/check/environment_bounds.hpp"
#include "tputopo/check/environment_peers.hpp"
#include "tputopo/check/environment_runtime.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// The rules that hold for any set of variables, however incomplete.
inline void check_stated_variables(const EnvironmentFacts& facts, Findings& findings) {
  check_bounds(facts, findings);
  check_twins(facts, findings);
  check_wrap(facts, findings);
  check_visible_chips(facts, findings);
  check_host_list(facts, findings);
  check_addresses(facts, findings);
  check_odd_hosts(facts.addresses.otherwise(facts.hosts), findings);
  check_ids(facts, findings);
  check_jax_ids(facts, findings);
  check_xrt(facts, findings);
  check_torch_ranks(facts, findings);
  check_multislice(facts, findings);
  check_runtime_values(facts, findings);

  const StatedText skip = facts.find("TPU_SKIP_MDS_QUERY");
  if (skip && (*skip == "0" || equal_ignoring_case(*skip, "false"))) {
    findings.warning(Code::skip_mds_value, skip.where, {describe(skip)},
                     {"JAX and torch_xla take any value as true"}, {"unset it to use the metadata server"});
  }
}

/// The rules for a whole environment, to which no platform will add anything.
inline void check_nothing_missing(const EnvironmentFacts& facts, Findings& findings) {
  const StatedText skip = facts.find("TPU_SKIP_MDS_QUERY");
  const bool has_id = !facts.worker.absent() || !facts.task.absent();
  const bool has_list = !facts.hosts.absent() || !facts.addresses.absent() || facts.local_addresses;
  Text<150> missing;
  const auto expect = [&missing](bool present, std::string_view name) {
    if (!present) missing.write({missing.empty() ? "" : ", ", name});
  };
  // libtpu reads none of the three under its name without TPU_.
  const auto is_read = [](const auto& stated) { return !stated.absent() && contains(stated.name, "TPU_"); };
  expect(is_read(facts.accelerator), "TPU_ACCELERATOR_TYPE");
  expect(is_read(facts.grid()), "TPU_HOST_BOUNDS");
  expect(is_read(facts.own_chips()) || facts.is_torch_tpu(), "TPU_CHIPS_PER_HOST_BOUNDS");
  expect(has_id, "TPU_WORKER_ID");
  expect(has_list, "TPU_WORKER_HOSTNAMES");
  if (!skip.absent() && !missing.empty()) {
    const bool cannot_meet = facts.processes().value_or(1) > 1 && (!has_id || !has_list);
    findings.add(cannot_meet ? Severity::error : Severity::warning, Code::missing_variable, skip.where,
                 {"TPU_SKIP_MDS_QUERY turns the metadata server off"}, {"nothing here gives ", missing},
                 {"set them, as `tputopo env` does, or unset TPU_SKIP_MDS_QUERY"});
  } else if (facts.hosts && size_of(facts.hosts) > 1 && facts.worker.absent()) {
    findings.warning(Code::missing_variable, facts.hosts.where, {facts.hosts.name, " is set"},
                     {"JAX then needs TPU_WORKER_ID too"}, {"set it to this host's index in the list"});
  }

  if (!skip.absent()) check_wrap_is_given(facts, skip, findings);

  missing = {};
  expect(!facts.slice_id.absent(), "MEGASCALE_SLICE_ID");
  expect(!facts.find("MEGASCALE_COORDINATOR_ADDRESS").absent(), "MEGASCALE_COORDINATOR_ADDRESS");
  if (facts.slices && *facts.slices > 1 && !missing.empty()) {
    findings.warning(Code::missing_variable, facts.slices.where, {describe(facts.slices)},
                     {"nothing here gives ", missing}, {"set them, unless the metadata server gives them"});
  }
}

inline EnvironmentFacts check_environment(const Dump& dump, const std::optional<Slice>& supplied,
                                          Findings& findings) {
  const Findings::Mark start = findings.mark();
  EnvironmentFacts facts = EnvironmentFacts::read(dump, supplied, Parts::allowed, findings);
  if (!facts.about_tpus()) return facts;
  check_stated_variables(facts, findings);
  check_nothing_missing(facts, findings);
  if (!findings.judged_since(start) && !findings.report().has_errors()) {
    const std::optional<Position> first = DumpAccess::first_tpu_variable(dump);
    findings.incomplete(first ? *first : facts.accelerator.where, {"there are TPU variables here"},
                        {"no two can be compared: ",
                         facts.known ? "bounds, hosts and ids" : "the slice and its bounds", " are missing"},
                        {facts.known ? "check a dump of the running process" : findings.how_to_supply()});
  }
  return facts;
}

/// For a dump that the caller gave as a TPU process's, so that having nothing to compare needs a word.
inline EnvironmentFacts check_given_dump(const Dump& dump, const std::optional<Slice>& supplied,
                                         Findings& findings) {
  EnvironmentFacts facts = check_environment(dump, supplied, findings);
  if (!facts.about_tpus()) {
    findings.incomplete({}, {"the dump has no TPU variable"}, {"the check needs some to compare"},
                        {"check that the text was read, and is a process's environment"});
  }
  return facts;
}

}  // namespace detail

/// Whether one process's variables agree with each other. `slice` stands in if they name none.
inline Report(check)(const Dump& dump, const std::optional<Slice>& slice = std::nullopt) {
  detail::Findings findings;
  detail::check_given_dump(dump, slice, findings);
  return findings.take();
}

TPUTOPO_END_NAMESPACE
