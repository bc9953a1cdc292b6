#include <algorithm>

#include "commands/commands.hpp"
#include "draw/picture.hpp"
#include "io/failure.hpp"
#include "options/slice_options.hpp"

namespace tputopo::cli {
namespace {

std::vector<Slice> slices_to_list(const Arguments& arguments) {
  arguments.limit_operands(1);
  std::vector<Slice> slices;
  const auto add = [&](const SliceRange& range) {
    for (const Slice slice : range) slices.push_back(slice);
  };
  SliceRange named = named_slices();
  bool any_hosts = true;
  if (!arguments.operands().empty()) {
    const std::string_view name = arguments.operands().front();
    const Result<Generation> generation = parse_generation(name);
    if (!generation) {
      const Result<Slice> slice = name == "auto" ? slice_named(name, arguments).slice : parse(name);
      if (!slice && slice.error().code() == ErrorCode::malformed_name) fail({generation.error().message()});
      if (!slice) fail({slice.error().message()});
      add(variants_of(*slice));
      return slices;
    }
    named = value_or_fail(named_slices(name));
    const SliceRange all = named_slices(*generation);
    any_hosts = std::equal(named.begin(), named.end(), all.begin(), all.end());
  }
  for (const Slice slice : named) {
    for (const Slice variant : variants_of(slice)) {
      if (variant == slice ||
          (arguments.has("shapes") && (any_hosts || variant.chips_per_host() == slice.chips_per_host())))
        slices.push_back(variant);
      if (variant == slice && !arguments.has("shapes")) break;
    }
  }
  return slices;
}

void write_list_row(Output& out, std::initializer_list<detail::Piece> cells) {
  // Negative widths align left.
  constexpr int widths[] = {-13, -9, 5, 5, 7, 5, 7, 0};
  const int* width = widths;
  for (const detail::Piece& cell : cells) {
    const std::string text = concat({cell});
    const std::string gap(
        static_cast<std::size_t>(std::max(0, std::abs(*width) - static_cast<int>(text.size()))), ' ');
    out.write({*width < 0 ? text + gap : gap + text, *width == 0 ? "\n" : "  "});
    ++width;
  }
}

int run_list(const Arguments& arguments, Output& out) {
  const SliceNeeds needs{arguments.number("min-chips").value_or(0),
                         arguments.number("min-devices").value_or(0),
                         arguments.number("min-hbm-gib").value_or(0)};
  const std::string_view format = arguments.choice("format");
  if (format == "lookup") {
    if (arguments.given().size() > 1 || !arguments.operands().empty())
      fail({"--format lookup writes every slice and shape; give it alone"});
    out.append(lookup_table_json());
    return 0;
  }
  std::vector<Slice> slices = slices_to_list(arguments);
  const bool smallest = arguments.has("smallest");
  if (format == "text" && smallest)
    std::stable_sort(slices.begin(), slices.end(),
                     [](const Slice& a, const Slice& b) { return a.generation() > b.generation(); });

  if (format == "csv") out.append(csv_header());
  if (format == "text")
    write_list_row(out, {"NAME", "TOPOLOGY", "CHIPS", "CORES", "DEVICES", "HOSTS", "HBM GiB", "WRAP"});
  std::optional<Slice> last;
  for (const Slice& slice : slices) {
    const int hbm = slice.chips() * slice.hbm_gib_per_chip();
    if (!needs.met_by(slice) || (smallest && !can_be_ordered(slice))) continue;
    // Slices come by size, so the first of a generation that has enough is its smallest.
    if (smallest && last && last->generation() == slice.generation() && last->name() != slice.name())
      continue;
    if (smallest && !slice.caveat().empty()) tell("note", {slice.spelling(), ": ", slice.caveat()});
    last = slice;
    if (format == "json") out.append(to_json(slice));
    if (format == "csv") out.append(to_csv(slice));
    if (format == "text") {
      write_list_row(out, {slice.name(), slice.topology(), slice.chips(), slice.cores(), slice.devices(),
                           slice.hosts(), hbm, wrapped_axes(slice)});
    }
  }
  if (!last)
    tell("note", {"no slice ", smallest ? "that can be ordered " : "",
                  "is that large; several can work together as multislice"});
  return 0;
}

}  // namespace

Command list_command() {
  return {"list",
          "[GENERATION|MACHINE-TYPE|SLICE]",
          "Every named slice, or every shape of one size",
          {
              {"min-chips", "N", "Only slices with at least N chips"},
              {"min-devices", "N", "Only slices with at least N devices"},
              {"min-hbm-gib", "N", "Only slices with at least N GiB of HBM in total"},
              {"smallest", "", "Of each generation, only the smallest such slice that can be ordered"},
              {"shapes", "", "Also the other shapes, twists and host layouts of each size"},
              {"format",
               "NAME",
               "How to write them; lookup is one JSON table of every spelling",
               {"text", "json", "csv", "lookup"}},
          },
          "tputopo list v5e\n"
          "tputopo list --min-hbm-gib 4000 --smallest\n"
          "tputopo list v4-512",
          run_list};
}

}  // namespace tputopo::cli
