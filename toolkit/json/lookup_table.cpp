// The table of spellings, for programs that only read data.
#include <algorithm>
#include <map>

#include "json/object.hpp"
#include "tputopo/toolkit/json.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

/// More than parse() takes: it decides which of them are names, and of what.
std::vector<std::string> candidate_spellings(const Slice& slice) {
  const GenerationRow& row = row_of(slice);
  const std::string shape = slice.suffixed_topology();
  std::vector<std::string> spellings{
      concat({slice.machine_type(), ":", shape}), concat({slice.gke_accelerator(), ":", shape}),
      concat({slice.gke_accelerator(), ":", shape, ":", slice.chips_per_host()})};
  const std::string stems =
      concat({row.name, ",", row.prefix, ",", row.aliases, ",", row.pathways_prefix, ",", row.compiler_prefix,
              ",", row.lone_hosts[0].pathways_prefix, ",", row.lone_hosts[1].pathways_prefix});
  for (Fields names{stems, ','}; !names.done();) {
    const std::string_view stem = names.next();
    for (const std::string_view before : {"", "tpu-"}) {
      for (const std::string& after :
           {concat({"-", slice.cores()}), concat({"-", slice.cores(), "-1"}), "-" + shape, ":" + shape}) {
        if (!stem.empty() && (before.empty() || after.front() == '-'))
          spellings.push_back(concat({before, stem, after}));
      }
    }
  }
  return spellings;
}

}  // namespace
}  // namespace detail
TPUTOPO_END_NAMESPACE

std::string tputopo::lookup_table_json() {
  std::vector<std::string> slices;
  std::vector<std::string> names;
  for (const Slice named : named_slices()) {
    for (const Slice slice : variants_of(named)) {
      std::vector<std::string> spellings = detail::candidate_spellings(slice);
      std::sort(spellings.begin(), spellings.end());
      spellings.erase(std::unique(spellings.begin(), spellings.end()), spellings.end());
      std::vector<std::string> own;
      for (const std::string& spelling : spellings) {
        const Result<Slice> found = parse(spelling);
        if (found && *found == slice)
          own.push_back(detail::concat({detail::json_string(spelling), ":", slices.size()}));
      }
      if (!own.empty()) names.push_back(detail::listed(own, ","));
      slices.emplace_back(detail::trim(to_json(slice)));
    }
  }
  // One slice to a line, so that editors open it and a diff shows what changed.
  return detail::JsonObject{}
      .text("version", version)
      .raw("names", "{\n" + detail::listed(names, ",\n") + "\n}")
      .raw("slices", "[\n" + detail::listed(slices, ",\n") + "\n]")
      .line();
}
