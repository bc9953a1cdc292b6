// Shell completion, written from the tables of the commands.
#include <algorithm>

#include "commands/commands.hpp"
#include "io/failure.hpp"
#include "tputopo/slice.hpp"

namespace tputopo::cli {
namespace {

/// What may come next: words, or "<files>". The scripts choose by "COMMAND:PREVIOUS WORD:FIRST CHARACTER".
struct CompletionCase {
  std::string pattern;
  std::string words;
};

constexpr std::string_view complete_files = "<files>";

std::string operand_words(const Command& command) {
  if (detail::starts_with(command.operands, "SLICE")) return "$slices";
  if (detail::contains(command.operands, "PATH")) return std::string{complete_files};
  if (command.name == "completion") return "bash zsh";
  Words generations;
  for (const Generation generation : all_generations) generations.push_back(name_of(generation));
  return listed(generations, " ");
}

std::vector<CompletionCase> completion_cases() {
  std::vector<CompletionCase> cases;
  Words first_words{"--help", "--version"};
  Words targets;
  const auto& commands = all_commands();
  for (const Command& command : commands) {
    const std::string_view name = command.name;
    const std::size_t space = name.find(' ');
    if (space != std::string_view::npos) targets.push_back(name.substr(space + 1));
    if (first_words.back() != name.substr(0, space)) first_words.push_back(name.substr(0, space));

    std::string flags = "--help";
    for (const Option& option : command.options) {
      if (option.help.empty()) continue;
      flags += concat({" --", option.name});
      if (option.value.empty()) continue;
      std::string words = listed(option.choices, " ");
      if (option.value == "FILE" || option.value == "DIR") words = complete_files;
      if (option.value == "SLICE") words = "$slices";
      if (option.value == "N|auto") words = "auto";
      cases.push_back({concat({"'", command.name, ":--", option.name, ":'*"}), words});
    }
    cases.push_back({concat({"'", command.name, ":'*':-'"}), flags});
    cases.push_back({concat({"'", command.name, ":'*"}), operand_words(command)});
  }
  cases.push_back({"'config :'*", listed(targets, " ")});
  cases.push_back({"':'*", listed(first_words, " ")});
  return cases;
}

/// A function that bash and zsh both run: from the words before the cursor and the one at it, it sets
/// `choices`.
void write_choices_function(Output& out) {
  std::string slices;
  for (const Slice slice : named_slices()) slices += concat({slices.empty() ? "" : " ", slice.name()});
  out.write(
      {"_tputopo_choices() {\n"
       "  local typed=$1 command=${2-} previous='' word\n"
       "  local slices='",
       slices,
       "'\n"
       "  shift\n"
       "  if [[ $command == config ]]; then command=\"config ${2-}\"; fi\n"
       "  for word in \"$@\"; do\n"
       "    if [[ $word == -- ]]; then choices='",
       complete_files,
       "'; return; fi\n"
       "    if [[ $word != '=' ]]; then previous=$word; fi\n"
       "  done\n"
       "  case \"$command:$previous:${typed:0:1}\" in\n"});
  for (const CompletionCase& entry : completion_cases()) {
    out.write({"    ", entry.pattern, ") choices=\"", entry.words, "\" ;;\n"});
  }
  out.append("    *) choices='' ;;\n  esac\n}\n\n");
}

constexpr std::string_view bash_completion = R"sh(_tputopo() {
  local choices typed=${COMP_WORDS[COMP_CWORD]}
  _tputopo_choices "$typed" "${COMP_WORDS[@]:1:COMP_CWORD-1}"
  COMPREPLY=()
  if [[ $choices == '<files>' ]]; then
    compopt -o default 2>/dev/null
  else
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$typed")
  fi
}
complete -F _tputopo tputopo
)sh";

constexpr std::string_view zsh_completion = R"sh(_tputopo() {
  local choices
  _tputopo_choices "${words[CURRENT]}" "${(@)words[2,CURRENT-1]}"
  if [[ $choices == '<files>' ]]; then _files; else compadd -- ${=choices}; fi
}
if [[ ${funcstack[1]-} == _tputopo ]]; then _tputopo "$@"; else compdef _tputopo tputopo; fi
)sh";

int run_completion(const Arguments& arguments, Output& out) {
  arguments.limit_operands(1);
  const std::string_view shell = arguments.operands().empty() ? "" : arguments.operands().front();
  if (shell != "bash" && shell != "zsh") fail({"completion needs a shell: bash or zsh"});
  out.append(shell == "bash" ? "# shellcheck shell=bash\n" : "#compdef tputopo\n");
  write_choices_function(out);
  out.append(shell == "bash" ? bash_completion : zsh_completion);
  return 0;
}

}  // namespace

Command completion_command() {
  return {"completion",
          "bash|zsh",
          "A script that completes commands, options and slice names",
          {},
          "tputopo completion bash\n"
          "tputopo completion zsh",
          run_completion};
}

}  // namespace tputopo::cli
