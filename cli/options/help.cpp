#include "options/help.hpp"

#include <algorithm>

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

std::string help_of(const Option& option) {
  if (option.choices.empty()) return std::string{option.help};
  const Words others{option.choices.begin() + 1, option.choices.end()};
  return concat({option.help, ": ", option.choices.front(), " (the default), ", listed(others)});
}

}  // namespace

void write_help(Output& out, const Command& command) {
  constexpr std::size_t indent = 27;
  out.write(
      {"Usage: tputopo ", command.name, " [OPTION...] ", command.operands, "\n\n", command.summary, ".\n"});
  if (detail::contains(command.operands, "SLICE")) {
    out.append(
        "\nSLICE is a name such as v5e-16, which `tputopo list` shows, or `auto` for the\n"
        "slice of the TPU VM or GKE pod that this runs on.\n");
  }
  out.append("\nOptions:\n");
  Words headings{""};
  for (const Option& option : command.options) {
    if (std::find(headings.begin(), headings.end(), option.heading) == headings.end())
      headings.push_back(option.heading);
  }
  for (const std::string_view heading : headings) {
    if (!heading.empty()) out.write({"\n", heading, ":\n"});
    for (const Option& option : command.options) {
      if (option.heading == heading && !option.help.empty())
        write_help_row(out, concat({"--", option.name, " ", option.value}), help_of(option), indent);
    }
    if (heading.empty()) write_help_row(out, "-h, --help", "Show this help", indent);
  }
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
             "\n`tputopo COMMAND --help` lists the options. `tputopo --version` names the release,\n"
             "and `tputopo --notices` the libraries that it embeds.\n"
             "Exit status: 0 done, 1 a check found an error, 2 bad usage or bad input.\n"});
}

}  // namespace tputopo::cli
