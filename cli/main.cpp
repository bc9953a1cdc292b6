// Finds the subcommand, runs it, and turns a failure into a message and an exit status.
#include <algorithm>
#include <new>

#include "commands/commands.hpp"
#include "io/failure.hpp"
#include "options/help.hpp"
#include "tputopo/version.hpp"

namespace tputopo::cli {
namespace {

#if __has_include("notices.hpp")
#include "notices.hpp"
#else
constexpr const char* embedded_notices =
    "This build was given no notices. It may embed libyaml and the C++ runtime.\n";
#endif

bool is_help(std::string_view word) { return word == "--help" || word == "-h" || word == "help"; }

[[noreturn]] void refuse_command(const std::vector<Command>& commands, std::string_view group,
                                 std::string_view typed) {
  Words names;
  for (const Command& command : commands) {
    std::string_view name = command.name;
    if (!detail::strip_prefix(name, group)) continue;
    name = name.substr(0, name.find(' '));
    if (names.empty() || names.back() != name) names.push_back(name);
  }
  const char* kind = group.empty() ? "command" : "target";
  const std::string choices = listed(names);
  if (typed.empty())
    fail({"tputopo ", group, "needs a ", kind, ": ", choices, "; see `tputopo ", group, "--help`"});
  names.insert(names.end(), {"--help", "--version", "--notices"});
  fail({"there is no ", kind, " ", detail::Quoted{typed}, "; choose from ", choices,
        suggestion(typed, names)});
}

int dispatch(int argc, char** argv, Output& out) {
  const auto word = [&](int index) { return std::string_view{index < argc ? argv[index] : ""}; };
  if (word(1) == "--version") {
    out.write({"tputopo ", version, "\n"});
    return 0;
  }
  if (word(1) == "--notices") {
    out.append(embedded_notices);
    return 0;
  }
  const std::vector<Command> commands = all_commands();
  const bool help_first = is_help(word(1));
  int at = help_first ? 2 : 1;
  const std::string_view group = word(at) == "config" ? "config " : "";
  if (!group.empty()) ++at;
  if (is_help(word(at)) || (help_first && word(at).empty())) {
    write_overview(out, commands, group);
    return 0;
  }
  const std::string name = concat({group, word(at)});
  const auto command = std::find_if(commands.begin(), commands.end(),
                                    [&](const Command& entry) { return entry.name == name; });
  if (command == commands.end()) refuse_command(commands, group, word(at));

  const Arguments arguments{*command, argc - at, argv + at};
  if (!help_first && !arguments.wants_help()) return command->run(arguments, out);
  write_help(out, *command);
  return 0;
}

}  // namespace
}  // namespace tputopo::cli

int main(int argc, char** argv) {
  using namespace tputopo::cli;
  try {
    hold_closed_streams(/*discard=*/argc > 1 && std::string_view{argv[1]} == "exec");
    Output out;
    const int status = dispatch(argc, argv, out);
    out.flush();
    return status;
  } catch (const Failure& failure) {
    tell("error", {failure.what()});
    return failure.status();
  } catch (const std::bad_alloc&) {
    tell("error", {"out of memory; try a smaller input"});
    return exit_bad_input;
  }
}
