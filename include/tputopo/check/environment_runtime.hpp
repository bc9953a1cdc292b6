// Rules on what libtpu refuses, or misreads in silence. tests/clients holds them to the real one.
#pragma once

#include "tputopo/check/environment_facts.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// The port that libtpu gives a host that is listed without one.
inline constexpr int bare_host_port = 8471;

/// libtpu wants a generation as the platform spells it, one dash, and anything.
constexpr bool is_runtime_name(std::string_view name, const GenerationRow& row) {
  Fields parts{name, '-'};
  const std::string_view generation = parts.next();
  const bool has_size = !parts.done();
  parts.next();
  return has_size && parts.done() &&
         (is_one_of_any_case(generation, row.name) || is_one_of_any_case(generation, row.prefix) ||
          (row.has(Feature::runtime_aliases) && is_one_of_any_case(generation, row.aliases)));
}

inline void check_runtime_name(const EnvironmentFacts& facts, Findings& findings) {
  const StatedText name = facts.find("TPU_ACCELERATOR_TYPE");
  if (!name || !facts.is_of_a_process()) return;
  const Result<Slice> named = parse(*name);
  const Result<Generation> generation = named ? named->generation() : parse_generation(*name);
  if (!generation || is_runtime_name(*name, row_of(*generation))) return;
  const GenerationRow& row = row_of(*generation);
  findings.warning(Code::invalid_accelerator, name.where, {describe(name)},
                   {"libtpu does not know that spelling, and without a word sets no wraparound, twist or "
                    "chip configuration"},
                   {"write ", facts.known ? facts.known->slice.name() : ShortText{row.prefix, "-", "SIZE"}});
}

inline void report_fatal_value(const StatedText& text, std::string_view wanted, Pieces fix,
                               Findings& findings) {
  findings.error(Code::invalid_value, text.where, {describe(text)}, {"libtpu exits unless it is ", wanted},
                 fix);
}

inline void check_switches(const EnvironmentFacts& facts, Findings& findings) {
  const bool known = facts.known && facts.known->generation_known;
  const GenerationRow& row = row_of(known ? facts.known->slice.generation() : Generation::v4);
  if (const StatedText wrap = facts.wrap();
      wrap && !read_wrap(*wrap) && (row.axes == 3 || row.ring_length != 0)) {
    report_fatal_value(
        wrap, "three of true or false, with commas and no spaces",
        {"write ", known ? facts.known->slice.wrap().text() : ShortText{"them as in true,true,true"}},
        findings);
  }
  for (const StatedText& flag : {facts.twist(), facts.find("ENABLE_ICI_RESILIENCY")}) {
    if (flag && row.axes == 3 && !read_truth(*flag))
      report_fatal_value(flag, "true or false", {"write one of those"}, findings);
  }
}

inline void check_runtime_ports(const EnvironmentFacts& facts, Findings& findings) {
  const StatedText metrics = facts.find("TPU_RUNTIME_METRICS_PORTS");
  int place = 0;
  for (Fields ports{metrics.value.value_or("0"), ','}; !ports.done(); ++place) {
    const std::string bare = bare_numbers(ports.next());
    const int port = read_natural(std::string_view{bare}.substr(starts_with(bare, "-") ? 1 : 0));
    if ((port != not_a_number && port != huge_number) || (bare.empty() && ports.done())) continue;
    // A process reads only the entry at its own place among those of its host.
    const bool is_read =
        place == 0 ||
        (facts.addresses && size_of(facts.addresses) > static_cast<int>(host_runs(facts.addresses).size()));
    findings.add(is_read ? Severity::error : Severity::warning, Code::invalid_value, metrics.where,
                 {describe(metrics)}, {"libtpu exits unless the entry of its process is a number"},
                 {"list a port for each chip, as in 8431,8432,8433,8434"});
    break;
  }
  const StatedText port = facts.find("TPU_PROCESS_PORT");
  if (port && facts.hosts && facts.addresses.absent() && !facts.local_addresses &&
      is_port(read_natural(*port)) && read_natural(*port) != bare_host_port && size_of(facts.hosts) > 1) {
    findings.warning(Code::process_port, port.where, {describe(port)},
                     {"the others call a host of ", facts.hosts.name, " on ", bare_host_port},
                     {"unset it, or give each host with its port in TPU_PROCESS_ADDRESSES"});
  }
}

inline void check_runtime_values(const EnvironmentFacts& facts, Findings& findings) {
  check_runtime_name(facts, findings);
  check_switches(facts, findings);
  check_runtime_ports(facts, findings);
}

/// For a whole environment with no metadata to ask.
inline void check_wrap_is_given(const EnvironmentFacts& facts, const StatedText& skip, Findings& findings) {
  if (!facts.known || !facts.known->generation_known || facts.within_parent || !facts.wrap().absent()) return;
  const Slice& slice = facts.known->slice;
  if (slice.wrap() == Wrap{} || facts.processes() == 1) return;
  findings.warning(Code::missing_variable, skip.where, {"TPU_SKIP_MDS_QUERY turns the metadata server off"},
                   {"nothing here gives TPU_TOPOLOGY_WRAP, so libtpu wraps no axis of ", facts.known->text(),
                    ", and collectives are slower"},
                   {"set it to ", slice.wrap().text()});
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
