// Shell scripts, and the commands inside other commands and inside containers.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "check/file_check.hpp"
#include "syntax/shell.hpp"

namespace tputopo::detail {

/// Where a script runs, as far as the file around it says.
struct Setting {
  std::optional<Target> target = {};
  std::vector<std::pair<std::string, std::string>> variables = {};
  /// In a container the platform adds variables, so what the script exports is no whole environment.
  bool in_container = false;
  /// A file or a ConfigMap adds variables, which may set a program's options.
  bool has_unseen_variables = false;
};

void check_script(const Passage& script, const Setting& setting, FileCheck& file);

/// Checks a script that was quoted in the file, from `start` on.
void check_quoted_script(std::string_view text, Position start, const Setting& setting, FileCheck& file);

/// One command, with what its readers need.
class Invocation {
 public:
  Invocation(const ShellCommand& shell_command, const Passage& source, const ShellState& shell_state,
             FileCheck& checked)
      : words(shell_command.words),
        state(shell_state),
        file(checked),
        command_(shell_command),
        script_(source) {}

  /// The index of the word after `phrase`, or 0 if the command does not have those words in a row.
  [[nodiscard]] std::size_t after(std::initializer_list<std::string_view> phrase) const;
  [[nodiscard]] bool has_flag(std::string_view flag) const { return !raw_flag(flag).absent(); }
  /// The last value of `--flag=value` or `--flag value`, with any unknown text in it.
  [[nodiscard]] StatedText raw_flag(std::string_view flag) const;
  /// The same, but unreadable unless all of it is known.
  [[nodiscard]] StatedText flag(std::string_view flag) const;
  /// What follows the first `skip` bytes of a word.
  [[nodiscard]] StatedText tail(const ShellWord& word, std::size_t skip, std::string_view name) const;
  /// Whether a word that is not known, after index `from`, could be a further flag or setting.
  [[nodiscard]] bool is_open(std::size_t from) const;
  /// The value of a variable for this command, or null.
  [[nodiscard]] const ShellValue* variable(std::string_view name) const;

  const std::vector<ShellWord>& words;
  const ShellState& state;
  FileCheck& file;

 private:
  const ShellCommand& command_;
  const Passage& script_;
};

StatedText if_known(StatedText text);

// Each is false if the command is not its tool's.
bool check_gcloud(const Invocation& call);
bool check_xpk(const Invocation& call);
/// MaxText and vLLM.
void check_program(const Invocation& call, const std::optional<Target>& target, bool has_unseen_variables);

}  // namespace tputopo::detail
