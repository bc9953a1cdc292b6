#include "options/slice_options.hpp"

#include "io/failure.hpp"

namespace tputopo::cli {

Options slice_options() {
  return {
      {"topology", "AxBxC", "The mesh of chips, if it is not the default for the size"},
      {"chips-per-host", "N", "4 makes an 8-chip v5e or v6e two hosts"},
      {"twisted", "", "A twisted torus (v4 and v5p)"},
  };
}

Slice slice_named(std::string_view name, const Arguments& arguments) {
  const std::optional<int> chips_per_host = arguments.number("chips-per-host");
  if (chips_per_host == 0) fail({"--chips-per-host cannot be 0; a host has 1, 4 or 8 chips"});
  return value_or_fail(parse(
      name, {arguments.text("topology").value_or(""), chips_per_host.value_or(0), arguments.has("twisted")}));
}

Slice slice_from(const Arguments& arguments) {
  if (arguments.operands().empty()) {
    fail({arguments.command().name, " needs a slice, such as v4-32; `tputopo list` shows them all"});
  }
  arguments.limit_operands(1);
  return slice_named(arguments.operands().front(), arguments);
}

void tell_caveat(std::string_view caveat) {
  if (!caveat.empty()) tell("note", {caveat});
}

}  // namespace tputopo::cli
