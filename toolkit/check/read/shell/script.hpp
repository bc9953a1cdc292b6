// Shell scripts, and the commands inside other commands and inside containers.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "check/read/hardware.hpp"
#include "syntax/options.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

using shell::Argument;

/// Where a script runs, as far as the file around it says.
struct ScriptContext {
  Hardware hardware = {};
  /// Those that say where they are `used` are part of the environments that the script gives its programs.
  std::map<std::string, Argument, std::less<>> variables = {};
  /// In a container the platform adds variables, so what the script exports is no whole environment.
  bool in_container = false;
  /// A file or a ConfigMap adds variables, which may set a program's options.
  bool has_unseen_variables = false;
  Workers workers = {};
};

void read_script(const SourceText& script, const ScriptContext& setting, FileReading& file);

/// Reads a block of a guide, which runs in the shell that the blocks before it have left.
void read_next_script(const SourceText& script, shell::State& state, FileReading& file);

/// Reads a script that is quoted in the file.
void read_quoted_script(const MappedText& script, const ScriptContext& setting, FileReading& file);

/// The same for words that are joined into a script, as by eval and ssh.
void read_joined_words(const std::vector<Argument>& words, std::size_t first, const ScriptContext& setting,
                       FileReading& file);

/// Reads a command that no shell starts. With no words, it reads only the variables.
void read_words(std::vector<Argument> words, const ScriptContext& setting, FileReading& file);

/// One command, with what its readers need.
class Invocation {
 public:
  Invocation(const shell::Command& command, const shell::State& shell_state, FileReading& checked)
      : words(command.words),
        state(shell_state),
        file(checked),
        scanned(scan_options(words, 1, mixed_options)),
        lacks_word_by_default_(command.lacks_word_by_default) {}

  /// The same command, with the options of the program whose own words start at `first`.
  [[nodiscard]] Invocation from(std::size_t first, const OptionSyntax& syntax = mixed_options) const;

  /// The index of the word after `phrase`, or 0 if the command does not have those words in a row. Flags may
  /// stand between them.
  [[nodiscard]] std::size_t after(std::initializer_list<std::string_view> phrase) const;

  [[nodiscard]] bool has_flag(std::string_view flag) const { return !this->flag(flag).absent(); }
  /// The last value of `--flag=value` or `--flag value`. It is unknown unless all of it is known.
  [[nodiscard]] StatedText flag(std::string_view flag) const;
  /// The same with any unknown text in it, as for a script.
  [[nodiscard]] std::optional<MappedText> flag_text(std::string_view flag) const;
  /// The name of the resource that a flag refers to, without any path before it. One that is not known is the
  /// variable that stands for it, so that "$C", "${C}" and $C are one name.
  [[nodiscard]] StatedText name_in_flag(std::string_view flag) const;
  /// The same for the first operand from `index` on.
  [[nodiscard]] StatedText name_in_operand(std::size_t index) const;

  /// That operand; null if there is none.
  [[nodiscard]] const Argument* operand_from(std::size_t index) const;
  /// What follows the first `skip` bytes of a word, at the place where that was written.
  [[nodiscard]] StatedText tail(const Argument& word, std::size_t skip, std::string_view name) const;
  /// Whether no word from index `from` on could be a further flag or setting.
  [[nodiscard]] AllWordsKnown is_whole(std::size_t from) const;
  /// The value of a variable, if the command gets it.
  [[nodiscard]] StatedText variable(std::string_view name) const;

  const std::vector<Argument>& words;
  const shell::State& state;
  FileReading& file;
  ScannedOptions scanned;
  /// The text of a file that the command names; null if it cannot be read.
  std::function<const MappedText*(const MappedText& path)> read_file = [](const MappedText& /*path*/) {
    return nullptr;
  };

 private:
  [[nodiscard]] StatedText name_in(const Argument& word, std::size_t skip, std::string_view label) const;

  bool lacks_word_by_default_;
};

/// False if the command is not its tool's.
using ToolReader = bool(const Invocation& call);

ToolReader read_gcloud, read_xpk, read_gcluster;

/// The tools that order hardware.
inline constexpr ToolReader* tool_readers[] = {read_gcloud, read_gcluster, read_xpk};

/// For `docker run`, it gives what the container has in place of `host`.
std::optional<ScriptContext> read_docker(const Invocation& call, const ScriptContext& host,
                                         const Hardware& hardware);

/// Adds NAME=VALUE, as docker and xpk take it. A bare NAME hands on the shell's own value.
void add_variable(const Argument& setting, const shell::State& state, ScriptContext& to);

/// The same for each line of a file, which is null if it cannot be read.
void add_variables_of(const MappedText* file, const shell::State& state, ScriptContext& to);

/// MaxText, vLLM and torchrun.
void read_program(const Invocation& call, const Hardware& hardware, bool has_unseen_variables);

}  // namespace detail
TPUTOPO_END_NAMESPACE
