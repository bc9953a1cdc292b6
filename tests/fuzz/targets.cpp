// A libFuzzer target for each parser. TPUTOPO_FUZZ_TARGET picks one; its seeds are in the folder of its name.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>

#include "platform/metadata.hpp"
#include "source/source_text.hpp"
#include "tputopo/toolkit.hpp"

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

void require_explained(const Report& report) {
  for (const Finding& finding : report.findings())
    require(!finding.found.empty() && !finding.expected.empty() && !finding.fix.empty());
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
  plan_for(split_hosts(text).hosts);
  if (const auto hosts = expand_host_pattern(text, "v4-16"_tpu)) plan_for(*hosts);
  if (const auto list = read_hosts(text)) plan_for(list->hosts);
}

void fuzz_platform(std::string_view text) {
  if (const auto map = read_worker_map(text)) {
    const Result<Plan> plan = make_plan(Job{"v4-32"_tpu}.hosts("a,b,c,d").subslice("2x2x2").worker_map(*map));
    require(!plan || plan->block(3).host() == "d");
  }
  if (const auto reply = detail::parse_http_reply(text, text.size() % 2 == 0))
    require(reply->body.size() < text.size());
  // Variables, and then the value of each metadata key, with '|' between them.
  detail::Fields parts{text, '|'};
  std::vector<std::string> entries;
  for (detail::Fields lines{parts.next(), '\n'}; !lines.done();) entries.emplace_back(lines.next());
  std::vector<const char*> variables(entries.size() + 1);
  for (std::size_t i = 0; i < entries.size(); ++i) variables[i] = entries[i].c_str();
  Metadata metadata;
  for (const std::string_view key : metadata_keys) metadata[std::string{key}] = parts.next();
  const Result<Detection> found = detect_from(variables.data(), metadata);
  if (!found) return;
  const JobSpec spec = found->spec();
  const Result<Plan> plan = make_plan(spec.job());
  if (plan && found->worker)
    require(static_cast<bool>(
        plan->find_block({found->slice_id, *found->worker, found->local_rank.value_or(0)})));
}

void fuzz_meshes(std::string_view text) {
  detail::Fields fields{text, ' '};
  const Result<Slice> slice = parse(fields.next());
  const Result<AxisSizes> axes = parse_axes(fields.next());
  const Result<AxisSizes> dcn = parse_axes(fields.next());
  if (!slice || !axes) return;
  const Result<Mesh> mesh =
      make_mesh(*slice, *axes, {text.size() % 2 == 0, text.size() % 5 == 0, dcn ? *dcn : AxisSizes{}});
  if (mesh) require(*mesh->index_of(*mesh->device_at(mesh->size() / 3)) == mesh->size() / 3);
}

/// A finding on a slice's name quotes it, and must point at where it was written.
void require_span_holds_value(const Report& report, std::string_view text) {
  // With these, the text of a value may differ from its bytes in the file, or come from several places.
  const auto is_plain = [](char c) {
    return (c >= ' ' && c <= '~' && !detail::contains("\\$*&+", c)) || c == '\n';
  };
  if (!std::all_of(text.begin(), text.end(), is_plain)) return;
  for (const Finding& finding : report.findings()) {
    std::string_view value = finding.found;
    if (!detail::strip_prefix(value, "--accelerator-type is '") || !detail::strip_suffix(value, "'") ||
        value.size() > 30 ||
        !std::all_of(value.begin(), value.end(), [](char c) { return detail::is_word_char(c) || c == '-'; }))
      continue;
    const std::size_t start = detail::SourceText{text}.offset_of(finding.where);
    std::string written{text.substr(start, static_cast<std::size_t>(finding.where.length))};
    written.erase(
        std::remove_if(written.begin(), written.end(), [](char c) { return c == '"' || c == '\''; }),
        written.end());
    require(detail::contains(written, value));
  }
}

/// The name picks the reader.
void fuzz_file(std::string_view text, std::string_view name) {
  const Result<Report> report =
      check_text(text, name, {supplied_for(text), {}, /*together=*/text.size() % 3 == 0});
  if (report) require_explained(*report);
  if (report) require_span_holds_value(*report, text);
  require(report || !report.error().message().empty());
}

void fuzz_environments(std::string_view text) {
  const Dump whole = read_dump(text);
  require_explained(check(whole, supplied_for(text)));
  require(check_together({whole, read_dump(text.substr(0, text.size() / 2)), whole}).size() == 3);
  fuzz_file(text, "f");
}

using Target = void (*)(std::string_view);

Target chosen_target() {
  const char* variable = std::getenv("TPUTOPO_FUZZ_TARGET");
  const std::string_view name = variable == nullptr ? "" : variable;
  if (name == "names") return fuzz_names;
  if (name == "topologies") return fuzz_topologies;
  if (name == "hosts") return fuzz_hosts;
  if (name == "platform") return fuzz_platform;
  if (name == "meshes") return fuzz_meshes;
  if (name == "environments") return fuzz_environments;
  if (name == "snapshots") return [](std::string_view text) { fuzz_file(text, "f.jsonl"); };
  if (name == "listings" || name == "logs") return [](std::string_view text) { fuzz_file(text, "f.log"); };
  if (name == "yaml") return [](std::string_view text) { fuzz_file(text, "f.yaml"); };
  if (name == "shell") return [](std::string_view text) { fuzz_file(text, "f.sh"); };
  if (name == "terraform") return [](std::string_view text) { fuzz_file(text, "f.tf"); };
  if (name == "markdown") return [](std::string_view text) { fuzz_file(text, "f.md"); };
  if (name == "makefile") return [](std::string_view text) { fuzz_file(text, "Makefile"); };
  if (name == "notebook") return [](std::string_view text) { fuzz_file(text, "f.ipynb"); };
  static_cast<void>(
      std::fputs("set TPUTOPO_FUZZ_TARGET to the name of a folder in tests/fuzz/corpus\n", stderr));
  std::exit(2);
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const Target target = chosen_target();
  target({reinterpret_cast<const char*>(data), size});
  return 0;
}
