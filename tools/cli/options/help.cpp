#include "options/help.hpp"

#include "io/failure.hpp"

namespace tputopo::cli {
namespace {

/// `label`, and beside it `text` wrapped to the terminal's usual width.
void write_help_row(Output& out, std::string_view label, std::string_view text, std::size_t indent) {
  constexpr std::size_t width = 80;
  std::string line = concat({"  ", label, " "});
  for (detail::Fields words{text, ' '}; !words.done();) {
    const std::string_view word = words.next();
    if (line.size() > indent && line.size() + 1 + word.size() > width) {
      out.write({line, "\n"});
      line.clear();
    }
    if (line.size() < indent) line.resize(indent, ' ');
    line.append(" ").append(word);
  }
  out.write({line, "\n"});
}

}  // namespace

void write_help(Output& out, const Command& command) {
  constexpr std::size_t indent = 27;
  out.write({"Usage: tputopo ", command.name, " [OPTION...] ", command.operands, "\n\n", command.summary,
             ".\n\nOptions:\n"});
  for (const Option& option : command.options) {
    std::string help{option.help};
    if (!option.choices.empty()) {
      const Words others{option.choices.begin() + 1, option.choices.end()};
      help += concat({": ", option.choices.front(), " (the default), ", listed(others)});
    }
    write_help_row(out, concat({"--", option.name, " ", option.value}), help, indent);
  }
  write_help_row(out, "-h, --help", "Show this help", indent);
  out.append("\nExamples:\n");
  for (detail::Fields lines{command.examples, '\n'}; !lines.done();) out.write({"  ", lines.next(), "\n"});
}

void write_overview(Output& out, const std::vector<Command>& commands, std::string_view group) {
  out.write({"Usage: tputopo ", group, group.empty() ? "COMMAND" : "TARGET", " [OPTION...] ...\n\n",
             "Cloud TPU slices, and the exact environment of every worker.\n\nCommands:\n"});
  std::string examples;
  for (const Command& command : commands) {
    if (!detail::starts_with(command.name, group)) continue;
    write_help_row(out, command.name, command.summary, 20);
    examples += concat({"  ", detail::Fields{command.examples, '\n'}.next(), "\n"});
  }
  out.write({"\nExamples:\n", examples,
             "\n`tputopo COMMAND --help` lists the options; `tputopo --version` names the release.\n"
             "Exit status: 0 done, 1 `check` found an error, 2 bad usage or bad input.\n"});
}

}  // namespace tputopo::cli
