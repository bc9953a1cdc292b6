// A libFuzzer target for each parser. TPUTOPO_FUZZ_TARGET picks one; its seeds are in the folder of its name.
#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>

#include "check/checked_file.hpp"
#include "check/document.hpp"
#include "check/excerpt.hpp"
#include "check/listing_reader.hpp"
#include "io/failure.hpp"
#include "io/input.hpp"
#include "launch/host_lists.hpp"
#include "tputopo/topology.hpp"

namespace {

using namespace tputopo;

void require(bool holds) {
  if (!holds) std::abort();
}

void require_valid(const Result<Slice>& slice) {
  if (!slice) {
    require(!slice.error().message().empty());
    for (const ShortText& name : slice.error().nearest()) require(static_cast<bool>(parse(name)));
    return;
  }
  require(slice->host_bounds() * slice->chips_per_host_bounds() == slice->chip_bounds());
  require(*parse(slice->name(), {slice->topology(), slice->chips_per_host(), slice->twisted()}) == *slice);
}

void show_findings(std::string_view text, const Report& report) {
  for (const Finding& finding : report.findings()) {
    require(!finding.found.empty() && !finding.expected.empty() && !finding.fix.empty());
    require(cli::SourceCursor{text}.excerpt_at(finding.where).text.size() < 400);
  }
}

/// Half of the inputs are checked with a slice supplied.
std::optional<Slice> supplied_for(std::string_view text) {
  return text.size() % 2 == 0 ? std::nullopt : std::optional{"v5e-16"_tpu};
}

void fuzz_names(std::string_view text) {
  const Result<Slice> quick = parse(text);
  const Result<Slice> general = parse(text, {});
  require_valid(quick);
  require(quick ? general && *quick == *general : !general);
  if (const Result<Generation> generation = parse_generation(text)) require(!name_of(*generation).empty());
}

void fuzz_topologies(std::string_view text) {
  detail::Fields fields{text, ' '};
  const std::string_view name = fields.next();
  const std::string_view topology = fields.next();
  const int number = detail::read_natural(fields.next());
  require_valid(parse(name, {topology, number < 0 ? 0 : number, text.size() % 5 == 0}));
  require_valid(from_gke(name, topology));
  const ClusterReport report =
      check(Cluster{name, topology, fields.next(), number, number, number, number, number});
  require(report.ok() || !report.findings().empty());
}

void fuzz_hosts(std::string_view text) {
  const auto plan_for = [](const std::vector<std::string>& hosts) {
    const Result<Plan> plan = make_plan(Job{"v4-16"_tpu}.hosts(hosts));
    if (plan) require(check(read_dump(*to_string(plan->block(1), Format::sh))).ok());
  };
  plan_for(cli::hosts_of_list(text));
  plan_for(detail::contains(text, "{w")
               ? cli::hosts_of_pattern(text, 1, 2)
               : cli::hosts_of_file(cli::decode_text(std::string{text}, "f"), "f", "v4-16"_tpu));
}

void fuzz_environments(std::string_view text) {
  const Dump whole = read_dump(text);
  show_findings(text, check(whole, supplied_for(text)));
  require(check_together({whole, read_dump(text.substr(0, text.size() / 2)), whole}).size() == 3);
  const cli::CheckedFile file{"f", cli::decode_text(std::string{text}, "f"), supplied_for(text), {}};
  show_findings(file.text, file.findings.report());
}

void fuzz_listings(std::string_view text) {
  detail::Findings findings;
  detail::check_listing(cli::read_listing(text), text.size() % 2 == 0 ? "v2-8"_tpu : "v5e-16"_tpu, findings);
  show_findings(text, findings.report());
}

void fuzz_yaml(std::string_view text) {
  detail::Findings findings;
  cli::check_yaml(text, "f", supplied_for(text), findings);
  show_findings(text, findings.report());
}

using Target = void (*)(std::string_view);

Target chosen_target() {
  const char* variable = std::getenv("TPUTOPO_FUZZ_TARGET");
  const std::string_view name = variable == nullptr ? "" : variable;
  if (name == "names") return fuzz_names;
  if (name == "topologies") return fuzz_topologies;
  if (name == "hosts") return fuzz_hosts;
  if (name == "environments") return fuzz_environments;
  if (name == "listings") return fuzz_listings;
  if (name == "yaml") return fuzz_yaml;
  cli::fail({"set TPUTOPO_FUZZ_TARGET to the name of a folder in tests/fuzz/corpus"});
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const Target target = chosen_target();
  try {
    target({reinterpret_cast<const char*>(data), size});
  } catch (const cli::Failure& failure) {
    require(*failure.what() != '\0');
  }
  return 0;
}
