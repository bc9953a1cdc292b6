#include "options/slice_options.hpp"

#include "io/failure.hpp"

namespace tputopo::cli {

Options slice_options() {
  static const std::string help = [] {
    Words names;
    for (const Dialect dialect : all_dialects) names.push_back(name_of(dialect));
    return "Read the name as that tool does: " + listed(names);
  }();
  return {
      {"topology", "AxBxC", "The grid of chips, if it is not the default for the size"},
      {"chips-per-host", "N", "The chips of a host. With 4, a v5e-8 or v6e-8 has two hosts and not one"},
      {"twisted", "", "A twisted torus (v4 and v5p)"},
      {"dialect", "NAME", help},
  };
}

SliceOptions slice_options_from(const Arguments& arguments) {
  const std::optional<int> chips_per_host = arguments.number("chips-per-host");
  if (chips_per_host == 0) fail({"--chips-per-host cannot be 0; a host has 1, 4 or 8 chips"});
  return {arguments.text("topology").value_or(""), chips_per_host.value_or(0), arguments.has("twisted")};
}

ChosenSlice slice_named(std::string_view name, const Arguments& arguments) {
  if (const auto dialect = arguments.text("dialect"); dialect && name != "auto")
    return {
        value_or_fail(parse(name, slice_options_from(arguments), value_or_fail(parse_dialect(*dialect))))};
  ChosenSlice chosen = value_or_fail(choose_slice(name, slice_options_from(arguments)));
  if (chosen.detection) tell_notices(chosen.detection->notices);
  return chosen;
}

std::string_view slice_name_from(const Arguments& arguments, std::size_t operands) {
  if (arguments.operands().empty()) {
    fail({arguments.command().name,
          " needs a slice, such as v4-32, or auto on a TPU; `tputopo list` shows them all"});
  }
  arguments.limit_operands(operands);
  return arguments.operands().front();
}

Slice slice_from(const Arguments& arguments) {
  return slice_named(slice_name_from(arguments), arguments).slice;
}

void tell_caveat(std::string_view caveat) {
  if (!caveat.empty()) tell("note", {caveat});
}

void tell_notices(const Notices& notices) {
  for (const Notice& notice : notices) tell(name_of(notice.severity), {notice.message});
}

}  // namespace tputopo::cli
