// Help text, from the tables of the commands.
#pragma once

#include <string_view>
#include <vector>

#include "options/command.hpp"

namespace tputopo::cli {

void write_help(Output& out, const Command& command);

/// The commands whose names begin with `group` ("" or "config "), each with its first example.
void write_overview(Output& out, const std::vector<Command>& commands, std::string_view group);

}  // namespace tputopo::cli
