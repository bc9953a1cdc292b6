// A shell script, as the commands that it would run.
#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "syntax/passage.hpp"
#include "syntax/shell_state.hpp"

namespace tputopo::detail {

struct ShellCommand {
  std::vector<ShellWord> words;
  /// The variables that are set for it alone, as in `A=1 python`.
  std::vector<std::pair<std::string, ShellValue>> own_variables;
  std::vector<ShellWord> here_documents;
};

/// Calls `visit` with each simple command, in the order of the text, whether or not its branch would be
/// taken. Assignments go to `state`.
void read_shell(const Passage& script, ShellState& state,
                const std::function<void(const ShellCommand&)>& visit);

}  // namespace tputopo::detail
